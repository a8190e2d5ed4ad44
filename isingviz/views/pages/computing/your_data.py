"""For the Your data page: samples from a file, their fit, and its analysis step by step."""

import tempfile
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import param

from isingviz.base.errors import InputError, Question
from isingviz.base.options import Options
from isingviz.base.wording import counted
from isingviz.core.fit import Fit
from isingviz.core.samples import Samples
from isingviz.io.files import atomic
from isingviz.io.read.options import ReadOptions
from isingviz.io.read.overview import (
    LEFT_OUT,
    ROLE_OF_OPTION,
    Overview,
    describe_samples,
    describe_table,
    table_to_describe,
)
from isingviz.io.read.samples import read_samples
from isingviz.models.layouts import MAX_LAID_OUT
from isingviz.studies.examples import EXAMPLES, example_table
from isingviz.validation.analysis import Analysis, analysis_steps
from isingviz.views.framework.request import Request, Worker
from isingviz.views.pages.computing.drafts import attempts

_FEWEST_RESAMPLES = 2  # that have a spread
_MERE_ROLES = ROLE_OF_OPTION.keys() - {"counts"}  # options that leave the table as it is


class ExampleSettings(Options):
    example = param.Selector(
        objects=EXAMPLES, label="Simulated example", doc="Shown until you give a file of your own."
    )
    # It has no widget. It is in the address so that a reload can tell that a file has gone.
    own_file = param.Boolean(False, precedence=-1, doc="Whether a file takes the example's place.")


class TrustSettings(Options):
    resamples = param.Integer(
        100,
        bounds=(0, 5000),
        softbounds=(0, 1000),
        step=50,
        doc="Bootstrap fits, which show how stable each edge is.",
    )
    check = param.Boolean(
        True, label="Check the model", doc="Compare simulations of the fit with the data."
    )


class Upload(NamedTuple):
    """`name` is the user's for the file, and may not be that of its `path`."""

    name: str
    path: Path


@dataclass(frozen=True)
class DataInputs:
    """Where the samples come from: those `given`, or else the `upload`, or else the example.

    Attributes:
        reading: the arguments of `read_samples`.
        wanted_variables: the columns that the user has made variables.
        previewed: the samples that the page shows already, which need no preview before their fit.
    """

    given: Samples | None
    upload: Upload | None
    reading: Mapping[str, Any]
    wanted_variables: tuple[Hashable, ...]
    previewed: Samples | None


@dataclass(frozen=True)
class DataResult:
    """The samples alone, for a preview, or with their analysis so far.

    Attributes:
        source: what to call the samples.
        overview: the columns of their file.
        samples: None if the file could not be read, in which case an error follows.
        code: Python that repeats the analysis, if there is one.
        is_draft: whether a better fit is to follow.
    """

    source: str
    overview: Overview
    samples: Samples | None = None
    analysis: Analysis | None = None
    code: str = ""
    is_draft: bool = False


def compute(request: Request[DataInputs], worker: Worker) -> Iterator[DataResult]:
    source = _source_name(request)
    try:
        samples = _samples(request, worker)
    except InputError:
        yield DataResult(source, _overview(request, worker, None))
        raise
    overview = worker.cache.get("overview", samples, lambda: _overview(request, worker, samples))
    preview = DataResult(source, overview, samples)
    if samples is not request.inputs.previewed:
        yield preview
    _require_variables(request.inputs, overview)
    if samples.n_spins > MAX_LAID_OUT:
        raise InputError(
            f"This page draws at most {MAX_LAID_OUT:,} variables; the command isingviz fit takes "
            "more."
        )
    code = _code(request)
    for fit, is_draft in attempts(request, worker, samples, request.method_options):
        steps = _steps(request, worker, samples, fit)
        yield replace(preview, analysis=next(steps), code=code, is_draft=is_draft)
        if not is_draft and worker.wait_until_settled(request):
            for analysis in steps:
                yield replace(preview, analysis=analysis, code=code)


def _steps(
    request: Request[DataInputs], worker: Worker, samples: Samples, fit: Fit
) -> Iterator[Analysis]:
    steps = analysis_steps(
        fit,
        samples,
        repeats=_n_resamples(request),
        check=request.settings["check"],
        progress=worker.progress,
        cancel=worker.cancel,
    )
    for analysis in steps:
        _ = analysis.centrality  # worked out and kept here, so that drawing holds up no visitor
        yield analysis


def _source_name(request: Request[DataInputs]) -> str:
    if request.inputs.given is not None:
        return "Your samples"
    if request.inputs.upload is not None:
        return request.inputs.upload.name
    return f"Simulated {request.settings['example']}"


def _samples(request: Request[DataInputs], worker: Worker) -> Samples:
    inputs = request.inputs
    if inputs.given is not None:
        return inputs.given
    path = _path(request)
    key = (path, repr(inputs.reading))  # as text, in which True is not 1
    return worker.cache.get("samples", key, lambda: read_samples(path, **inputs.reading))


def _path(request: Request[DataInputs]) -> Path:
    upload = request.inputs.upload
    return _example_file(request.settings["example"]) if upload is None else upload.path


def _overview(request: Request[DataInputs], worker: Worker, samples: Samples | None) -> Overview:
    inputs = request.inputs
    if inputs.given is not None:
        return describe_samples(inputs.given)
    path = _path(request)
    options = ReadOptions(**inputs.reading)
    shaping = {name: value for name, value in inputs.reading.items() if name not in _MERE_ROLES}
    table = worker.cache.get(
        "table", (path, repr(shaping)), lambda: table_to_describe(path, options)
    )
    return describe_table(table, options, samples)


def _require_variables(inputs: DataInputs, overview: Overview) -> None:
    """Reading leaves out what cannot be a variable, which must not overrule the user in silence."""
    for column in overview.columns:
        if column.role != LEFT_OUT or column.name not in inputs.wanted_variables:
            continue
        if column.n_values == 2:
            raise InputError(f"The file marks {column.name} as no variable. Give it another role.")
        finding = (
            f"Column {column.name} has {counted(column.n_values, 'value')}, and a variable needs 2."
        )
        is_numeric = all(isinstance(value, float) for value in column.values)
        if is_numeric and column.n_values > 2 and "binarise" not in inputs.reading:
            advice = "Cut it in two, which cuts every such column, or give it another role."
            raise Question(f"{finding} {advice}", "binarise", ["median", "mean"])
        raise InputError(f"{finding} Give it another role, or name a gap's value in `missing`.")


def _n_resamples(request: Request[DataInputs]) -> int:
    wanted = request.settings["resamples"]
    return wanted if wanted >= _FEWEST_RESAMPLES else 0


def _code(request: Request[DataInputs]) -> str:
    settings = request.settings
    trust = {"repeats": _n_resamples(request), "check": settings["check"]}
    lines = [
        "import isingviz as iv",
        "",
        *_code_that_reads(request),
        f"fit = iv.learn(samples, {settings['method']!r}{_keywords(request.method_options)})",
        f"analysis = iv.studies.analyse(fit, samples{_keywords(trust)})",
    ]
    return "\n".join(lines)


def _code_that_reads(request: Request[DataInputs]) -> list[str]:
    inputs = request.inputs
    if inputs.given is not None:
        return []
    reading = _keywords(inputs.reading)
    if inputs.upload is not None:
        return [f"samples = iv.read_samples({inputs.upload.name!r}{reading})"]
    example = request.settings["example"]
    return [
        f"iv.studies.example_table({example!r}).to_csv('example.csv', index=False)",
        f"samples = iv.read_samples('example.csv'{reading})",
    ]


def _keywords(arguments: Mapping[str, Any]) -> str:
    """As they follow a call's other arguments."""
    return "".join(f", {name}={value!r}" for name, value in arguments.items())


@cache
def _example_folder() -> tempfile.TemporaryDirectory[str]:
    """The cache keeps it until the process ends."""
    return tempfile.TemporaryDirectory(prefix="isingviz-")


@cache
def _example_file(name: str) -> Path:
    """Examples are read as any other file is."""
    path = Path(_example_folder().name, f"{name}.csv")
    with atomic(path) as temporary:
        example_table(name).to_csv(temporary, index=False)
    return path
