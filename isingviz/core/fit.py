"""The result of an inverse method."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from isingviz.base.errors import InputError
from isingviz.base.wording import LeadingCaveat, TermCaveat, counted, term_names
from isingviz.core import display
from isingviz.core.model import Model
from isingviz.core.network import Z_95, Network
from isingviz.core.shifts import Shifts
from isingviz.core.terms import Term
from isingviz.core.variable import Variables

if TYPE_CHECKING:
    import pandas as pd
    from scipy import sparse

CUT_BY_THRESHOLD = LeadingCaveat(
    "The threshold removed couplings that the model needs, and the rest was not fitted again, so "
    "the model can miss the data's means and correlations by far. To simulate or predict, fit "
    "without a `threshold`."
)
_ON_ABSENT_PAIRS = "without an edge"  # a note with these words is untrue once edges are removed


@dataclass(frozen=True, eq=False)
class Fit:
    """A learned model, with all that is needed to judge it and to repeat it.

    Attributes:
        method: its key in `METHODS`.
        n_samples: how many the method used.
        options: the method's, including the threshold.
        stderr: standard errors on the same terms as `model`, where the method gives them. A term
            that the model lacks has no error, and reads as 0.
        caveats: sentences to read before trusting the result.
        nodewise: for node-wise methods, row i is spin i's own fit, with its field on the diagonal,
            before averaging and thresholding.
        entropy: of `model`, in nats, where the method gives it and no threshold dropped a term.
        inverse_fisher: n_samples times the covariance of the parameters that `model.ties` numbers.
        unreliable: the terms whose intervals cannot be trusted; a caveat says why.
        structure: the terms that the method was told to fit, if it was told any.
        variables: those of the samples, which say what +1 stands for.
        notes: sentences on how the method went about these data.
        established: for each term, whether the data establish it, if the model holds weaker ones
            too. None if every term that is not zero is claimed.
        smallest_cells: for each term that is a pair, the samples in the rarest of its four states,
            and -1 for other terms. Only fits with errors have them.
        shifts: how groups and covariates shift the fields, if the fit allowed for any. `model` then
            has the fields of an average row. `effects` is their table; see also `model_for`.
    """

    model: Model
    method: str
    n_samples: int
    options: dict[str, Any] = field(default_factory=dict)
    stderr: Model | None = None
    caveats: list[str] = field(default_factory=list)
    nodewise: np.ndarray | None = None
    entropy: float | None = None
    inverse_fisher: "sparse.csr_array | None" = None
    unreliable: list[Term] = field(default_factory=list)
    structure: Model | None = None
    variables: Variables = ()
    notes: list[str] = field(default_factory=list)
    established: np.ndarray | None = None
    smallest_cells: np.ndarray | None = None
    shifts: Shifts | None = None

    def __post_init__(self) -> None:
        if not self.variables:
            object.__setattr__(self, "variables", self.model.variables)

    @classmethod
    def of(cls, result: "Fit | Model") -> "Fit":
        """A fit as it is, or a given model as a fit of no samples."""
        return result if isinstance(result, Fit) else cls(result, "given", n_samples=0)

    @cached_property
    def network(self) -> Network:
        """The couplings with their errors and flags, as tables and plots take them."""
        network = self.model.network()
        is_coupling = self.model.orders > 1
        stderr = None if self.stderr is None else self.stderr.values[is_coupling]
        reliable = network.reliable
        if self.unreliable:
            unreliable = set(self.unreliable)
            reliable = np.array([term not in unreliable for term in network.terms], bool)
        return replace(
            network,
            variables=self.variables,
            stderr=stderr,
            established=self.is_claimed[is_coupling],
            reliable=reliable,
            smallest_cells=_taken(self.smallest_cells, is_coupling),
        )

    @property
    def effects(self) -> "pd.DataFrame | None":
        """What each group and covariate adds to each field, or None if the fit has none.

        The columns are `variable`, `covariate`, `level`, `effect`, `stderr` and `reliable`. A
        level's effect is against the first level. A numeric covariate's is for one unit, and its
        level is empty. An effect that the data cannot measure is not `reliable`.
        """
        return None if self.shifts is None else self.shifts.table(self.model.names)

    def model_for(self, row: Mapping[str, Any]) -> Model:
        """The model of rows with this group and these covariates, as `{"site": "a", "age": 40}`.

        Those that are not given stay at their average, as they all do in `model`.
        """
        if self.shifts is None:
            raise InputError("This fit has one model for all rows, which is its `model`.")
        model = self.model
        fields = model.h + self.shifts.of_row(row)
        return Model.from_arrays(model.J, fields, names=model.names)

    @property
    def is_claimed(self) -> np.ndarray:
        """For each term, whether it is a coupling that the fit claims."""
        is_present = (self.model.orders > 1) & (self.model.values != 0)
        return is_present if self.established is None else is_present & self.established

    @property
    def claimed_model(self) -> Model:
        """The model without the couplings that the data do not establish."""
        return self.model if self.established is None else self.model.with_terms(self.established)

    @property
    def edges(self) -> list[tuple[int, int]]:
        """The pairs i < j that the fit claims, in order."""
        return self.network.edges

    def thresholded(self, threshold: float) -> "Fit":
        """The fit without the couplings of size `threshold` or less. Fields always stay."""
        if not threshold >= 0:
            raise InputError(f"threshold must be a number of at least 0, not {threshold!r}.")
        if not threshold:
            return self
        kept = (self.model.orders == 1) | (np.abs(self.model.values) > threshold)
        fit = self if kept.all() else self.with_terms(kept)
        if self._needs_any(~kept):
            others = [caveat for caveat in fit.caveats if caveat != CUT_BY_THRESHOLD]
            notes = [note for note in fit.notes if _ON_ABSENT_PAIRS not in note]
            fit = replace(fit, caveats=[CUT_BY_THRESHOLD, *others], notes=notes)
        strictest = max(threshold, self.options.get("threshold", 0))
        return replace(fit, options={**self.options, "threshold": strictest})

    def _needs_any(self, marked: np.ndarray) -> bool:
        """Whether the marked terms are more than noise. Without errors, that is not known."""
        sizes = np.abs(self.model.values[marked])
        if self.established is not None:
            return bool(sizes.any())  # its weak couplings add up
        if self.stderr is None:
            return False
        return bool((sizes > Z_95 * self.stderr.values[marked]).any())

    def with_terms(self, kept: np.ndarray) -> "Fit":
        """Only the terms that `kept` marks, in every part that has or names terms."""
        model = self.model.with_terms(kept)
        inverse_fisher = self.inverse_fisher
        if inverse_fisher is not None:
            parameters, ties = np.unique(model.ties, return_inverse=True)
            model = model.with_ties(ties)
            inverse_fisher = inverse_fisher[parameters][:, parameters]
        return replace(
            self,
            model=model,
            stderr=None if self.stderr is None else model.with_values(self.stderr.values[kept]),
            caveats=_caveats_about(model, self.caveats),
            entropy=None,
            established=_taken(self.established, kept),
            smallest_cells=_taken(self.smallest_cells, kept),
            inverse_fisher=inverse_fisher,
            unreliable=[term for term in self.unreliable if term in model.terms],
        )

    def of_variables(self, variables: Variables) -> "Fit":
        """The fit with these variables, whose names its model and its errors then have too."""
        names = tuple(variable.name for variable in variables)
        if names == self.model.names:
            return replace(self, variables=variables)
        model = self.model.with_names(names)
        stderr = None if self.stderr is None else model.with_values(self.stderr.values)
        return replace(self, model=model, stderr=stderr, variables=variables)

    def with_caveat(self, caveat: str) -> "Fit":
        return replace(self, caveats=[*self.caveats, caveat])

    def describe(self) -> str:
        text = (
            f"Fit by {self.method}: {self.model.n_spins:,} spins, {self.n_samples:,} samples, "
            f"{counted(len(self.edges), 'edge')}"
        )
        n_larger = np.count_nonzero(self.network.larger().established)
        return f"{text}, {n_larger:,} larger terms" if n_larger else text

    def __repr__(self) -> str:
        return "\n".join([f"<{self.describe()}>", *self.notes, *self.caveats])

    def _repr_html_(self) -> str:
        terms = display.strongest_terms(self.model, self.stderr)
        return display.summary(self.describe(), terms, [*self.notes, *self.caveats])


def _taken(by_term: np.ndarray | None, kept: np.ndarray) -> np.ndarray | None:
    return None if by_term is None else by_term[kept]


def _caveats_about(model: Model, caveats: list[str]) -> list[str]:
    """The caveats without the terms that the model lacks, and without those that then list none."""
    if not any(isinstance(caveat, TermCaveat) for caveat in caveats):
        return caveats
    present = {term_names(term, model.names) for term in model.terms}
    remaining: list[str] = []
    for caveat in caveats:
        if not isinstance(caveat, TermCaveat):
            remaining.append(caveat)
        elif not present.isdisjoint(caveat.terms):
            remaining.append(caveat.about(present))
    return remaining
