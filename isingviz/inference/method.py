"""What every inverse method is, and the list of them. `learning.py` runs them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
import param

from isingviz.base.errors import InputError
from isingviz.base.job import Job
from isingviz.base.options import Options
from isingviz.base.wording import listing
from isingviz.core.counts import Counts
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.core.terms import MAX_MODEL_SPINS

DEFAULT_METHOD = "auto"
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
        return cls.refusal(as_data(data)) is None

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
                f"Every row has a missing cell. Use one of the methods {gap_methods()}, or "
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


def gap_methods() -> str:
    """Those that use rows with missing cells, as a list in a sentence."""
    return listing(key for key, method in METHODS.items() if method.takes_gaps)


def as_data(data: Any) -> Samples | Counts:
    return data if isinstance(data, Counts) else Samples.of(data)
