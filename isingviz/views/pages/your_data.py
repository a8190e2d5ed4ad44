"""The Your data page: from a file to a result fit to publish."""

import tempfile
import threading
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import panel as pn
import param

from isingviz import plots
from isingviz.base.errors import InputError
from isingviz.base.options import Options
from isingviz.core.fit import Fit
from isingviz.core.samples import Samples
from isingviz.inference.method import DEFAULT_METHOD, METHODS, learn
from isingviz.io.files import atomic, written
from isingviz.io.read.samples import read_samples
from isingviz.io.write.formats import write_model, write_table
from isingviz.models.layouts import MAX_LAID_OUT
from isingviz.plots import style
from isingviz.report import methods_paragraph, report_html, tables
from isingviz.studies.examples import EXAMPLES, example_table
from isingviz.validation.analysis import Analysis, analysis_steps
from isingviz.views.framework import markup
from isingviz.views.framework.page import Page
from isingviz.views.framework.runner import LastResult
from isingviz.views.framework.state import MethodSection, Section
from isingviz.views.framework.uploads import Uploads
from isingviz.views.pages.reading_controls import ReadingControls

_EXAMPLE_READING: dict[str, dict[str, Any]] = {"symptoms": {"group": "wave"}}
_FILES = {
    "All terms": ("terms.csv", "table"),
    "Whole fit": ("fit.json", "json"),
    "GraphML": ("network.graphml", "graphml"),
    "LANL matrix": ("matrix.csv", "lanl"),
    "dimod BQM": ("bqm.json", "bqm"),
}


class Source(Options):
    example = param.Selector(
        objects=EXAMPLES, label="Simulated example", doc="Shown until you give a file of your own."
    )


class Trust(Options):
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


class YourData(Page):
    """Fits an upload, an example or the given `samples`. `samples`, `fit` and `analysis` are current."""

    slug = "your_data"
    title = "Your data"
    summary = "From your file to a figure and a report."

    def __init__(self, samples: Any = None, **settings: Any) -> None:
        super().__init__()
        self.samples = self._own = None if samples is None else Samples(samples)
        self.fit: Fit | None = None
        self.analysis: Analysis | None = None
        self._reading, self._uploads = (
            ReadingControls(self._changed),
            Uploads("Drop or choose a file", self._new_file),
        )
        self._read, self._fits, self._plots = LastResult(), LastResult(), plots.ResultPlots()
        self._source = Source()
        self._source.param.watch(self._new_example, "example", precedence=0)
        self._reading.reset(**_EXAMPLE_READING["symptoms"])
        self.score = markup.live_text(min_height=32)
        self._preview, self._findings, self._edges, self._groups, self._methods = (
            markup.live_text(margin=0) for _ in range(5)
        )

        source, reading = Section("Data", self._source), Section("Reading", Options())
        source.extras, reading.extras = [self._uploads.widget], list(self._reading.widgets.values())
        methods = MethodSection(
            [key for key, method in METHODS.items() if not method.needs_structure], DEFAULT_METHOD
        )
        sections = [
            *([source, reading] if samples is None else []),
            methods,
            Section("Can I trust it?", Trust()),
        ]
        self.start(sections, self._content(), settings)

    def copy(self) -> "YourData":
        return YourData(self._own, **self.state.values())

    def _content(self) -> list[Any]:
        self._pair_files = [
            markup.download(label, name, partial(self._file, name, format))
            for label, (name, format) in _FILES.items()
        ]
        downloads = [
            markup.download("Report", "report.html", self._report),
            markup.download(
                "Edge table",
                "edges.csv",
                lambda: written(partial(write_table, self._current().edges), "edges.csv"),
            ),
            *self._pair_files,
        ]
        self._check_cards = markup.grid(
            (markup.card(*figure) for figure in self._plots.checks), 4, narrowest=200, hideable=True
        )
        self._group_card = markup.card(
            "The groups compared", "Each pair's coupling in each group.", self._groups
        )
        self._fitted = pn.Column(
            markup.grid((markup.card(*figure) for figure in self._plots.main), 2),
            markup.grid([markup.card("Can I trust it?", "", self._findings)], 1),
            self._check_cards,
            markup.grid(
                [markup.card("Every edge", "Strongest first.", self._edges), self._group_card], 1
            ),
            markup.grid(
                [markup.card("Take it away", "", pn.FlexBox(*downloads), self._methods)], 1
            ),
            sizing_mode="stretch_width",
            margin=0,
        )
        explanation = "Give a table with a row for each sample: text, xlsx, Parquet, numpy, MATLAB or dimod. Only you see it."
        title = markup.introduction("Who interacts with whom in your data?", explanation)
        return [
            title,
            self.score,
            markup.grid([markup.card("What was understood", "", self._preview)], 1),
            self._fitted,
        ]

    def _new_file(self) -> None:
        self._reading.reset()
        self._changed()

    def _new_example(self, _: object) -> None:
        self._uploads.clear()
        self._reading.reset(**_EXAMPLE_READING.get(self._source.example, {}))

    def _current(self) -> Analysis:
        if self.analysis is None:
            raise InputError("There is no fit to save yet.")
        return self.analysis

    def _file(self, name: str, format: str) -> bytes:
        return written(lambda path: write_model(self._current().fit, path, format), name)

    def _report(self) -> bytes:
        return report_html(self._current(), title=self._name(), code=self.python()).encode()

    def _name(self) -> str:
        if self._own is not None:
            return "Your samples"
        return (
            self._uploads.paths[0].name
            if self._uploads.paths
            else f"Simulated {self._source.example}"
        )

    def python(self) -> str:
        if self.analysis is None:
            return ""
        state, fit = self.state.values(), self.analysis.fit
        reading, options = (
            "".join(f", {name}={value!r}" for name, value in given.items())
            for given in (self._options, fit.options)
        )
        lines = ["import isingviz as iv\n"]
        if self._own is None and not self._uploads.paths:
            lines.append(
                f"iv.studies.example_table({state['example']!r}).to_csv('example.csv', index=False)"
            )
        if self._own is None:
            lines.append(
                f"samples = iv.read_samples({self._name() if self._uploads.paths else 'example.csv'!r}{reading})"
            )
        lines.append(f"fit = iv.learn(samples, {fit.method!r}{options})")
        lines.append(
            f"analysis = iv.studies.analyse(fit, samples, repeats={state['resamples']}, check={state['check']})"
        )
        return "\n".join([*lines, "iv.report.write_report(analysis, 'report.html')"])

    def compute(
        self, state: dict[str, Any], cancel: threading.Event, progress: Callable[[float], None]
    ) -> Iterator[Samples | Analysis]:
        samples, self._options = self._own, self._reading.values()
        if samples is None:
            path = next(iter(self._uploads.paths), None) or _example_file(state["example"])
            samples = self._read.get(
                (path, repr(self._options)), lambda: read_samples(path, **self._options)
            )
        if samples is not self.samples:
            yield samples  # type: ignore[misc]
        assert samples is not None
        if samples.n_spins > MAX_LAID_OUT:
            raise InputError(
                f"This page draws at most {MAX_LAID_OUT:,} variables; the command isingviz fit takes more."
            )
        options = {name: state[name] for name in METHODS[state["method"]].described()}
        key = (samples, state["method"], *options.values())
        fit = self._fits.get(
            key,
            lambda: learn(samples, state["method"], cancel=cancel, progress=progress, **options),
        )
        steps = analysis_steps(
            fit,
            samples,
            repeats=state["resamples"] * (state["resamples"] > 1),
            check=state["check"],
            progress=progress,
            cancel=cancel,
        )
        yield next(steps)
        if not self.is_superseded(cancel):
            yield from steps

    def explain(self, error: Exception) -> str:
        self._reading.point_at(error)
        self.samples = self.fit = self.analysis = None
        self._fitted.visible, self._preview.text, self.score.text = False, "", ""
        return self._reading.worded(super().explain(error))

    def draw(self, result: Samples | Analysis) -> None:
        self.samples = samples = result if isinstance(result, Samples) else result.samples
        self.analysis = analysis = None if isinstance(result, Samples) else result
        self.fit = analysis.fit if analysis else None
        self._reading.point_at(None)
        if self._own is None and all(isinstance(name, str) for name in samples.names):
            self._reading.offer("group", samples.names)
        said = [
            ("", self._reading.worded(sentence)) for sentence in (*samples.notes, *samples.caveats)
        ]
        self._preview.text = markup.notes(
            [("Source:", self._name()), *said], inline=True
        ) + tables.preview(samples)
        items = [
            markup.tile(f"{samples.n_samples:,}", "samples"),
            markup.tile(f"{samples.n_spins:,}", "variables"),
        ]
        self._fitted.visible = analysis is not None
        if analysis is not None:
            fit = analysis.fit
            items.append(markup.tile(f"{len(analysis.edges):,}", "edges", style.FOUND))
            self._plots.show(analysis)
            caveats = [
                ("Caveat.", self._reading.worded(caveat))
                for caveat in fit.caveats
                if caveat not in samples.caveats
            ]
            self._findings.text = markup.notes(
                [*(("", finding) for finding in analysis.findings), *caveats]
            )
            self._edges.text, self._groups.text = (
                tables.edges(analysis),
                tables.comparison(analysis),
            )
            self._methods.text = markup.notes([("Methods.", methods_paragraph(analysis))])
            self._check_cards.visible, self._group_card.visible = (
                bool(analysis.check),
                bool(analysis.comparison),
            )
            for button in self._pair_files[2:]:
                button.disabled = fit.model.order > 2
        self.score.text = markup.tiles(items)


@cache
def _example_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="isingviz-")


@cache
def _example_file(name: str) -> Path:
    """Examples are read as any other file is."""
    with atomic(path := Path(_example_folder().name, f"{name}.csv")) as temporary:
        example_table(name).to_csv(temporary, index=False)
    return path
