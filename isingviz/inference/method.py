"""What every inverse method is, and the one verb that runs them."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np
import param

from isingviz.base.blas import serial_blas
from isingviz.base.errors import InputError
from isingviz.base.job import Job, Progress
from isingviz.base.options import Options
from isingviz.base.wording import LeadingCaveat, listing
from isingviz.core.counts import Counts
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.core.subsets import find_terms
from isingviz.core.terms import MAX_MODEL_SPINS
from isingviz.inference.effects import with_unmeasured_effects
from isingviz.inference.reliability import with_smallest_cells
from isingviz.inference.structure import as_structure

DEFAULT_METHOD = "auto"
_FEW_CLUSTERS = 30  # the usual rule of thumb for cluster-robust errors
METHODS: dict[str, type["Method"]] = {}


@dataclass(frozen=True)
class Task:
    """What a method is given. `structure` and `warm_start` number the spins as the samples do."""

    samples: Samples
    structure: Model | None
    warm_start: Fit | None
    job: Job

    def allowed_pairs(self) -> np.ndarray:
        """`[i, j]`: whether that pair may be coupled. Without a structure, all may."""
        if self.structure is not None:
            return self.structure.adjacency()
        return ~np.eye(self.samples.n_spins, dtype=bool)


class Stage(NamedTuple):
    """A fit, and whether a better one is to follow."""

    fit: Fit
    is_draft: bool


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

    Its `param` parameters are its options: widgets, flags and URL keys derive from them.

    Attributes:
        key: its name in `learn`.
        title, summary, fails_when, citation: what menus, pages and reports say of it.
        needs_structure: it cannot run unless it is told which terms to fit.
        finds_structure: finding the terms is its purpose, so studies do not tell it the true ones.
        needs_threshold: its small couplings are noise until a threshold drops them.
        takes_counts: `Task.samples` may be `Counts`.
        takes_gaps: it uses rows with missing cells. Otherwise it is given only the complete rows.
        max_spins: the most that it can fit.
        max_adjusted_spins: the most for which it allows for groups, covariates, weights and
            clusters. Beyond that it pools the groups, and refuses the rest.
    """

    key: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str] = "A method that has no summary."
    fails_when: ClassVar[str] = "Where it fails is not documented."
    citation: ClassVar[str] = "no citation"
    needs_structure: ClassVar[bool] = False
    finds_structure: ClassVar[bool] = False
    needs_threshold: ClassVar[bool] = True
    takes_counts: ClassVar[bool] = False
    takes_gaps: ClassVar[bool] = False
    max_spins: ClassVar[int] = MAX_MODEL_SPINS
    max_adjusted_spins: ClassVar[int] = 0

    threshold = param.Number(
        0.0,
        bounds=(0, None),
        softbounds=(0, 1),
        step=0.01,
        precedence=2,
        doc="Keep only couplings larger than this. Half the weakest true coupling is the usual "
        "choice.",
    )

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "key" not in vars(cls):
            return
        cls.key = cls.key.lower()
        if "title" not in vars(cls):
            cls.title = cls.key
        METHODS[cls.key] = cls

    @classmethod
    def accepts(cls, data: Any) -> bool:
        """Whether the method takes these data, as `learn` takes them. Menus ask this."""
        return cls.refusal(_as_data(data)) is None

    @classmethod
    def refusal(cls, data: Samples | Counts) -> str | None:
        """Why the method cannot take these data, in words for the user, or None if it can."""
        if isinstance(data, Counts) and not cls.takes_counts:
            return f"{cls.title} needs whole samples; count tables serve the closed-form method."
        n_spins = len(data.variables)
        if n_spins > cls.max_spins:
            return (
                f"{cls.title} is limited to {cls.max_spins:,} spins, and the samples have "
                f"{n_spins:,}. If the rows are the variables, transpose the table."
            )
        if isinstance(data, Samples) and data.n_missing and not data.spins.any(axis=0).all():
            unseen = (data.names[spin] for spin in np.flatnonzero(~data.spins.any(axis=0)))
            return (
                f"Missing in every row: {listing(unseen)}. Nothing can be learned of such a "
                "variable, so leave it out."
            )
        roles = data.rows.demanding_roles if isinstance(data, Samples) else []
        if roles and n_spins > cls.max_adjusted_spins:
            options = listing(f"`{role}`" for role in roles)
            if not cls.max_adjusted_spins:
                return f"The method cannot allow for {options}. Use auto."
            return (
                f"{cls.title} allows for {options} with up to {cls.max_adjusted_spins:,} "
                f"variables, and the samples have {n_spins:,}."
            )
        if isinstance(data, Samples) and not cls.takes_gaps and not data.n_complete:
            return (
                f"Every row has a missing cell. Use one of the methods {_gap_methods()}, or "
                "exclude the columns with the most gaps."
            )
        return None

    @classmethod
    def usable(cls, samples: Samples) -> Samples:
        """The rows that the method fits, with their groups pooled unless it allows for them."""
        if samples.n_spins > cls.max_adjusted_spins:
            samples = samples.pooled()
        return samples if cls.takes_gaps else samples.complete()

    @classmethod
    def suits(cls, model: Model) -> bool:
        """Whether the method can learn a model with these terms."""
        return model.order <= 2

    @classmethod
    def options_to_repeat(cls, fit: Fit, *, edges_only: bool) -> dict[str, Any]:
        """The options that fit a resample as `fit` was fitted. A bootstrap reads `edges_only`."""
        return fit.options

    def fit(self, task: Task) -> Fit:
        """The fit before any threshold, with no pair that `task.allowed_pairs()` rules out."""
        raise NotImplementedError

    def stages(self, task: Task) -> Iterator[Stage]:
        """For a page: any quick drafts, and then what `fit` gives."""
        yield Stage(self.fit(task), is_draft=False)

    def fit_of(
        self, model: Model, task: Task, *, stderr: Model | None = None, caveats: Iterable[str] = ()
    ) -> Fit:
        """The model as this method's result for the task."""
        samples = task.samples
        return Fit(
            model,
            self.key,
            samples.n_samples,
            options=self.values(),
            stderr=stderr,
            caveats=list(caveats),
            variables=samples.variables,
        )


def method_named(key: str) -> type[Method]:
    if not isinstance(key, str) or key.lower() not in METHODS:
        known = listing(METHODS, most=len(METHODS))
        raise InputError(f"There is no method {key!r}; the methods are {known}.")
    return METHODS[key.lower()]


def _gap_methods() -> str:
    """Those that use rows with missing cells, as a list in a sentence."""
    return listing(key for key, method in METHODS.items() if method.takes_gaps)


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
        structure: the terms to fit, as a Model, a networkx graph or pairs of spins. Their values
            are ignored.
        warm_start: an earlier fit of the same spins to start from. It changes only the time taken.
        threads: how many to use; all cores by default. The answer does not depend on it.
        progress: called with the share done, from 0 to 1, possibly on another thread.
        cancel: once set, the call raises `Cancelled`.
        options: the method's own, such as `penalty` and `threshold`.
    """
    chosen = method_named(method)(**options)
    data = _as_data(samples)
    task = _posed(chosen, data, structure, warm_start, job=Job(threads, progress, cancel))
    fit = _finished(chosen.fit(task), chosen, data, task)
    task.job.finish()
    return fit


def learn_in_stages(
    samples: Samples, method: Method, *, structure: Any, job: Job
) -> Iterator[Stage]:
    """The method's drafts, and then what `learn` gives. No work is done until it is asked for."""
    task = _posed(method, samples, structure, None, job=job)
    stages = method.stages(task)
    is_draft = True
    while is_draft:
        with serial_blas():
            fit, is_draft = next(stages)
            fit = _finished(fit, method, samples, task)
        yield Stage(fit, is_draft)


def _posed(
    method: Method, data: Samples | Counts, structure: Any, warm_start: Any, *, job: Job
) -> Task:
    if structure is None and isinstance(data, Counts):
        structure = data.structure
    _check_arguments(method, data, structure, warm_start)
    structure = as_structure(structure, data.names)
    _check_order(method, structure)
    used: Any = data if isinstance(data, Counts) else method.usable(data)
    return Task(used, structure, warm_start, job)


def _finished(fit: Fit, method: Method, data: Samples | Counts, task: Task) -> Fit:
    """The method's fit of the task, with the data's caveats and the threshold."""
    if isinstance(task.samples, Samples):
        fit = with_smallest_cells(fit, task.samples)
        fit = with_unmeasured_effects(fit, task.samples)
    caveats = [*data.caveats, *_caveats_on_rows(method, data, task.samples), *fit.caveats]
    if isinstance(data, Samples):
        caveats += _caveats_on_unlike_rows(data, fit)
    caveats.sort(key=lambda caveat: not isinstance(caveat, LeadingCaveat))
    fit = replace(fit, caveats=caveats, structure=task.structure)
    fit = _checked_against_structure(fit.of_variables(data.variables), method)
    return fit.thresholded(method.threshold)


def _as_data(data: Any) -> Samples | Counts:
    return data if isinstance(data, Counts) else Samples.of(data)


def _check_order(method: Method, structure: Model | None) -> None:
    """A method that needs a structure says for itself which ones it cannot take."""
    if structure is None or structure.order <= 2 or method.needs_structure:
        return
    if not method.suits(structure):
        raise InputError(
            f"{method.title} fits pairs, and the structure has terms of {structure.order} spins."
        )


def _checked_against_structure(fit: Fit, method: Method) -> Fit:
    """A user's method may pay no heed to the structure, and the fit must not claim that it did."""
    if fit.structure is None or method.needs_structure:
        return fit
    couplings = fit.model.members[(fit.model.orders > 1) & (fit.model.values != 0)]
    if (find_terms(couplings, fit.structure.members) >= 0).all():
        return fit
    caveat = f"{method.title} did not keep to the structure, and fitted other couplings too."
    return replace(fit.with_caveat(caveat), structure=None)


def _check_arguments(
    method: Method, data: Samples | Counts, structure: Any, warm_start: Any
) -> None:
    refusal = method.refusal(data)
    if refusal is not None:
        raise InputError(refusal)
    if method.needs_structure and structure is None:
        raise InputError(
            f"{method.title} needs the `structure` to fit. To find an unknown tree, use chow-liu."
        )
    if warm_start is None:
        return
    if not isinstance(warm_start, Fit) or warm_start.model.names != data.names:
        raise InputError("warm_start must be an earlier Fit of the same spins.")


def _caveats_on_rows(method: Method, given: Samples | Counts, used: Samples | Counts) -> list[str]:
    caveats = []
    if used.n_samples < given.n_samples:
        caveats.append(
            f"{method.title} cannot use rows with a missing cell, so it used only "
            f"{used.n_samples:,} of the {given.n_samples:,}. The methods {_gap_methods()} use "
            "them all."
        )
    if used.dependence.is_series:
        n_effective = used.n_samples / used.dependence.inflation
        slowest = " for the slowest pair" if used.dependence.is_uneven else ""
        caveat = (
            f"The rows are taken as a time series, worth about {n_effective:,.0f} independent "
            f"samples{slowest}, and thresholds and errors allow for that."
        )
        if isinstance(used, Counts) or used.rows.series is None:
            caveat += (
                " If their order means nothing, set the option `independent` when reading them."
            )
        caveats.append(caveat)
    return caveats


def _caveats_on_unlike_rows(samples: Samples, fit: Fit) -> list[str]:
    rows = samples.rows
    caveats = list(samples.drift_caveats)
    if rows.group is not None and fit.shifts is None and len(rows.group_sizes()) > 1:
        caveats.append(
            f"The groups of {rows.group.column} are pooled, so a difference in their means can "
            "make false edges. The method auto gives each its own fields, when it fits pairs among "
            f"up to {METHODS[DEFAULT_METHOD].max_adjusted_spins:,} variables."
        )
    n_clusters = np.inf if rows.cluster is None else len(np.unique(rows.cluster))
    if n_clusters < _FEW_CLUSTERS:
        caveats.append(
            f"With only {n_clusters} clusters, the errors are themselves uncertain. They are "
            "widened for that, so only strong edges can show."
        )
    return caveats
