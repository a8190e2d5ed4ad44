"""What every inverse method is, and the one verb that runs them."""

import threading
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import param

from isingviz.base.blas import serial_blas
from isingviz.base.errors import InputError, listing
from isingviz.base.job import Job, Progress
from isingviz.base.options import Options
from isingviz.core.counts import Counts
from isingviz.core.fit import Fit
from isingviz.core.model import MAX_MODEL_SPINS, Model
from isingviz.core.samples import Samples
from isingviz.inference.structure import as_structure

DEFAULT_METHOD = "auto"
METHODS: dict[str, type["Method"]] = {}


@dataclass(frozen=True)
class Task:
    """What a method is given. The spins of `structure` and `warm_start` are in the samples' order."""

    samples: Samples
    structure: Model | None
    warm_start: Fit | None
    job: Job


def order_option() -> param.Integer:
    return param.Integer(
        2,
        bounds=(2, 6),
        softbounds=(2, 4),
        precedence=1.5,
        label="Order",
        doc="The most spins in one term: 2 for pairs alone, 3 to look for three-body terms too.",
    )


class Method(Options):
    """An inverse method. A subclass with a `key` appears in `learn`, the command and the app.

    Its parameters are its options: widgets, flags and URL keys derive from them.
    """

    key: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    fails_when: ClassVar[str]
    citation: ClassVar[str]
    needs_structure: ClassVar[bool] = False
    finds_structure: ClassVar[bool] = False  # its purpose, so studies do not give it the true one
    needs_threshold: ClassVar[bool] = True  # to tell edges from noise
    takes_counts: ClassVar[bool] = False  # if so, `Task.samples` may be `Counts`
    takes_gaps: ClassVar[bool] = False  # if not, it is given only the complete rows
    max_spins: ClassVar[int] = MAX_MODEL_SPINS

    threshold = param.Number(
        0.0,
        bounds=(0, None),
        softbounds=(0, 1),
        step=0.01,
        precedence=2,
        doc="Keep only couplings larger than this. Half the weakest true coupling is the usual choice.",
    )

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "key" in vars(cls):
            METHODS[cls.key] = cls

    @classmethod
    def suits(cls, model: Model) -> bool:
        """Whether the method can learn a model with these terms."""
        return model.order <= 2

    def fit(self, task: Task) -> Fit:
        """The fit before any threshold."""
        raise NotImplementedError


def method_named(key: str) -> type[Method]:
    if not isinstance(key, str) or key.lower() not in METHODS:
        raise InputError(
            f"There is no method {key!r}; the methods are {listing(METHODS, most=99)}."
        )
    return METHODS[key.lower()]


@serial_blas()
def learn(
    samples: Any,
    method: str = DEFAULT_METHOD,
    *,
    structure: Any = None,
    warm_start: Fit | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
    **options: Any,
) -> Fit:
    """Learn a model from samples: `Samples`, an array, a DataFrame or a dimod SampleSet.

    Args:
        method: a key of `METHODS`.
        structure: the terms to fit, as a Model, a networkx graph or pairs of spins; values are ignored.
        warm_start: an earlier fit of the same spins to start from. It changes the time, not the answer.
        threads: how many to use; all cores by default. The answer does not depend on it.
        progress: called with the share done, from 0 to 1, possibly on another thread.
        cancel: once set, the call raises `Cancelled`.
        options: the method's own, such as `penalty` and `threshold`.
    """
    chosen = method_named(method)(**options)
    if not isinstance(samples, Counts):
        samples = samples if isinstance(samples, Samples) else Samples(samples)
    elif not chosen.takes_counts:
        raise InputError(
            f"{chosen.title} needs whole samples; count tables serve the closed-form method."
        )
    elif structure is None:
        structure = samples.structure
    if chosen.needs_structure and structure is None:
        raise InputError(
            f"{chosen.title} needs the `structure` to fit. To find an unknown tree, use chow-liu."
        )
    if len(samples.names) > chosen.max_spins:
        raise InputError(
            f"{chosen.title} is limited to {chosen.max_spins:,} spins, and the samples have {len(samples.names):,}. "
            "If the rows are the variables, transpose the table."
        )
    if warm_start is not None and not (
        isinstance(warm_start, Fit) and warm_start.model.names == samples.names
    ):
        raise InputError("warm_start must be an earlier Fit of the same spins.")
    job, caveats = Job(threads, progress, cancel), list(samples.caveats)
    if isinstance(samples, Samples) and not chosen.takes_gaps and samples.n_missing:
        n_rows, samples = samples.n_samples, samples.complete()
        caveats.append(
            f"{chosen.title} cannot use rows with a missing cell, so it used only {samples.n_samples:,} of the "
            f"{n_rows:,}. The method auto uses them all."
        )
    fit = chosen.fit(Task(samples, as_structure(structure, samples.names), warm_start, job))
    job.finish()
    if samples.dependence.block > 1:
        caveats.append(
            f"The rows are taken as a time series, worth about {samples.n_samples / samples.dependence.inflation:,.0f} "
            "independent samples, and thresholds and errors allow for that. If their order means nothing, set the "
            "option `independent` when reading them."
        )
    return replace(fit, caveats=caveats + fit.caveats).thresholded(chosen.threshold)
