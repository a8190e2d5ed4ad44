"""What samples hold and say of themselves. `Samples` adds the ways of making them."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from isingviz.core import display
from isingviz.core.dependence import dependence_of
from isingviz.core.names import Names
from isingviz.core.rows import Dependence, Rows
from isingviz.core.unlike import Means
from isingviz.core.variable import Variables, coding_notes

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, init=False, repr=False)
class SampleFacts:
    """The sizes, dependence, notes and caveats of `Samples`, which describes the attributes."""

    spins: np.ndarray
    variables: Variables
    rows: Rows
    # Sentences on the source, which stay true of any part of it. The rest are written on demand.
    _source_notes: tuple[str, ...]
    _source_caveats: tuple[str, ...]

    @cached_property
    def names(self) -> Names:
        return tuple(variable.name for variable in self.variables)

    @property
    def counts(self) -> np.ndarray:
        return self.rows.counts

    @property
    def covariates(self) -> "pd.DataFrame | None":
        """A numeric or categorical column for each covariate, if there are any."""
        covariates = self.rows.covariates
        return None if covariates is None else covariates.reset_index(drop=True).copy()

    @property
    def n_spins(self) -> int:
        return len(self.variables)

    @cached_property
    def n_samples(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def n_missing(self) -> int:
        """The number of missing cells."""
        if np.count_nonzero(self.spins) == self.spins.size:
            return 0
        return int(self.counts @ np.count_nonzero(self.spins == 0, axis=1))

    @cached_property
    def n_complete(self) -> int:
        """The number of samples without a missing cell."""
        if not self.n_missing:
            return self.n_samples
        return int(self.counts @ self.spins.all(axis=1))

    @cached_property
    def dependence(self) -> Dependence:
        """How much the rows depend on each other. Errors, thresholds and resamples allow for it."""
        if self.rows.dependence is not None:
            return self.rows.dependence
        return dependence_of(self.spins, self.rows)

    @property
    def n_effective(self) -> float:
        """The number of independent samples that would tell as much about the couplings."""
        return self.n_samples / self.dependence.inflation / self.rows.weighting_inflation

    @cached_property
    def drift_caveats(self) -> list[str]:
        """On means that drift along the table, unless its order is known to mean nothing."""
        return [] if self.rows.independent else self._means().caveats_on_drift()

    @cached_property
    def cluster_caveats(self) -> list[str]:
        """On clusters that differ in their means, beyond the groups and covariates."""
        rows = self.rows
        if rows.cluster is None:
            return []
        name = rows.column_names.get("cluster", "cluster")
        return self._means().caveats_on_clusters(rows.cluster, name)

    def _means(self) -> Means:
        return Means(self.spins, self.variables, self.rows, lambda: self.dependence)

    @property
    def notes(self) -> list[str]:
        """Sentences on how the data were understood, such as the value taken as +1."""
        return [*self._source_notes, *coding_notes(self.variables), *self.rows.notes()]

    @property
    def caveats(self) -> list[str]:
        """Sentences on what is missing or was left out. Every fit repeats them."""
        caveats = list(self._source_caveats)
        if self.n_missing:
            caveats.append(
                f"Missing cells: {self.n_missing:,}, in {self.n_samples - self.n_complete:,} of "
                f"the {self.n_samples:,} rows."
            )
        return caveats + self.rows.caveats()

    def describe(self) -> str:
        return f"Samples: {self.n_samples:,} of {self.n_spins:,} spins, in {len(self.rows):,} rows"

    def __repr__(self) -> str:
        return "\n".join([f"<{self.describe()}>", *self.notes, *self.caveats])

    def _repr_html_(self) -> str:
        sentences = [*self.notes, *self.caveats]
        return display.summary(self.describe(), display.first_rows(self), sentences)
