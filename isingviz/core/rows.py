"""How the rows of a table relate to each other, whatever they hold."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from isingviz.base.errors import InputError
from isingviz.base.wording import listing
from isingviz.core.model import Model

if TYPE_CHECKING:
    import pandas as pd

MAX_TOTAL_COUNT = 2**53  # the whole numbers that float64 holds exactly
NO_GROUP = -1


class Dependence(NamedTuple):
    """What it costs that rows are a time series, or in clusters. The defaults cost nothing.

    Attributes:
        inflation: the factor by which the variance of a coupling exceeds that of independent rows.
        field_inflation: the same for a field.
        block: how many rows in a run to keep together when resampling.
        is_uneven: whether a few pairs are far slower than the rest, whose cost `inflation` then
            overstates.
    """

    inflation: float = 1.0
    field_inflation: float = 1.0
    block: int = 1
    is_uneven: bool = False

    @property
    def is_series(self) -> bool:
        """Whether the order of the rows matters."""
        return self.block > 1

    def widen(self, stderr: Model) -> Model:
        """Standard errors that assumed independent rows, corrected."""
        if not self.is_series:
            return stderr
        factors = np.where(stderr.orders == 1, self.field_inflation, self.inflation)
        return stderr.with_values(stderr.values * np.sqrt(factors))


class Grouping(NamedTuple):
    """The groups that one column makes. `codes` has each row's place in `labels`, or NO_GROUP."""

    column: str
    labels: tuple[str, ...]
    codes: np.ndarray


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows never change.

    Attributes:
        counts: how many samples each row stands for.
        independent: True or False where that is known, and None to tell it from the values.
            Counted rows are always independent.
        group: the group of each row, if there are groups.
        dependence: where it is handed down from other samples. With None, `Samples.dependence`
            measures it when it is first needed.
        weights: how much each of a row's samples weighs, as in a survey. Only their ratios matter.
        cluster: a number for each row. Rows with the same one may depend on each other in any way.
        series: a number for each row. Rows with the same one are a time series, in their order.
        covariates: a numeric or categorical column for each thing that shifts the fields.
        column_names: what the user calls the weights, the cluster and so on, by the attribute.
        covariate_notes, covariate_caveats: sentences on how the covariates were read.
    """

    counts: np.ndarray
    independent: bool | None = None
    group: Grouping | None = None
    dependence: Dependence | None = None
    weights: np.ndarray | None = None
    cluster: np.ndarray | None = None
    series: np.ndarray | None = None
    covariates: "pd.DataFrame | None" = None
    column_names: Mapping[str, str] = field(default_factory=dict)
    covariate_notes: tuple[str, ...] = ()
    covariate_caveats: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.independent not in (None, True, False):
            raise InputError(f"independent must be True, False or None, not {self.independent!r}.")
        for array in (self.counts, self.weights, self.cluster, self.series):
            if array is not None:
                array.flags.writeable = False
        if self.group is not None:
            self.group.codes.flags.writeable = False
        if self.independent or not self.is_counted:
            return
        if self.independent is not None:
            raise InputError("Counted rows have no order in time, so they cannot be a time series.")
        object.__setattr__(self, "independent", True)

    @classmethod
    def single(cls, n_rows: int, independent: bool | None = True) -> Self:
        """Rows that each stand for one sample."""
        return cls(np.ones(n_rows, np.int64), independent)

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def is_counted(self) -> bool:
        """Whether any row stands for several samples."""
        return bool(self.counts.max(initial=0) > 1)

    @cached_property
    def masses(self) -> np.ndarray:
        """Each row's count times its weight, scaled to add up to the number of samples."""
        if self.weights is None:
            return self.counts
        masses = self.counts * (self.weights / self.weights.max())
        return masses * (self.counts.sum() / masses.sum())

    @property
    def weighting_inflation(self) -> float:
        """The factor by which unequal weights typically raise a variance (Kish 1965)."""
        if self.weights is None:
            return 1.0
        return float(self.masses**2 @ (1 / self.counts) / self.counts.sum())

    @property
    def has_predictors(self) -> bool:
        """Whether the fields differ from row to row."""
        return self.group is not None or self.covariates is not None

    @property
    def roles(self) -> list[str]:
        """Those of the attributes that the rows have, and that say how they are not alike."""
        roles = ("group", "covariates", "weights", "cluster", "series")
        return [role for role in roles if getattr(self, role) is not None]

    @property
    def demanding_roles(self) -> list[str]:
        """Those of the attributes that the rows have, and that a fit must allow for or refuse."""
        roles = ("weights", "cluster", "covariates")
        return [role for role in roles if getattr(self, role) is not None]

    def kinds(self) -> np.ndarray | None:
        """A number for each row, shared by those that differ in count alone; None if all do."""
        columns = [own for own in (self.weights, self.cluster, self.series) if own is not None]
        if self.group is not None:
            columns.append(self.group.codes)
        if self.covariates is not None:
            columns += [column.factorize()[0] for _, column in self.covariates.items()]
        return np.unique(columns, axis=1, return_inverse=True)[1].ravel() if columns else None

    def take(self, rows: np.ndarray) -> Self:
        """These rows, given as positions or as a mask."""
        group = self.group
        if group is not None:
            group = group._replace(codes=group.codes[rows])
        # A part of a time series has a memory of its own, which is measured afresh.
        dependence = self.dependence if self.independent else None
        return replace(
            self,
            counts=self.counts[rows],
            group=group,
            dependence=dependence,
            weights=None if self.weights is None else self.weights[rows],
            cluster=None if self.cluster is None else self.cluster[rows],
            series=None if self.series is None else self.series[rows],
            covariates=None if self.covariates is None else self.covariates.iloc[rows],
        )

    def notes(self) -> list[str]:
        """A sentence on each way in which the rows are not alike."""
        notes = []
        if self.group is not None:
            sizes = (f"{label} ({size:,})" for label, size in self.group_sizes().items())
            notes.append(f"The column {self.group.column} makes the groups {listing(sizes)}.")
        if self.covariates is not None:
            kinds = (
                f"{name} (against {column.cat.categories[0]})"
                if hasattr(column, "cat")
                else f"{name} (numeric)"
                for name, column in self.covariates.items()
            )
            notes.append(f"The covariates are {listing(kinds)}.")
            notes += self.covariate_notes
        if self.weights is not None:
            worth = self.counts.sum() / self.weighting_inflation
            notes.append(f"The rows are weighted, and worth about {worth:,.0f} of equal weight.")
        if self.cluster is not None:
            notes.append(f"The rows come in {len(np.unique(self.cluster)):,} clusters.")
        if self.series is not None:
            notes.append(f"The rows form {len(np.unique(self.series)):,} series.")
        return notes

    def caveats(self) -> list[str]:
        """On the rows whose group or covariates are missing."""
        caveats = list(self.covariate_caveats)
        n_ungrouped = self.counts.sum() - sum(self.group_sizes().values())
        if self.group is not None and n_ungrouped:
            caveats.append(
                f"{n_ungrouped:,} rows have an empty or NA {self.group.column}: they are "
                "fitted, but in no group."
                if n_ungrouped > 1
                else f"1 row has an empty or NA {self.group.column}: it is fitted, but in no group."
            )
        for name, n_lacking in self.n_lacking_covariates().items():
            caveats.append(
                f"{n_lacking:,} rows lack the covariate {name}. They share an effect of their own, "
                "which allows for it only roughly."
                if n_lacking > 1
                else f"1 row lacks the covariate {name}, and has an effect of its own."
            )
        return caveats

    def n_lacking_covariates(self) -> dict[str, int]:
        """The number of samples that lack each covariate, for those that any lack."""
        columns = () if self.covariates is None else self.covariates.items()
        return {
            str(name): int(self.counts @ column.isna().to_numpy())
            for name, column in columns
            if column.hasnans
        }

    def group_sizes(self) -> dict[str, int]:
        """The number of samples in each group that has any."""
        if self.group is None:
            return {}
        sizes = {
            label: int(self.counts[self.group.codes == code].sum())
            for code, label in enumerate(self.group.labels)
        }
        return {label: size for label, size in sizes.items() if size}


def checked_counts(counts: ArrayLike, n_rows: int) -> np.ndarray:
    """A copy of the user's counts, as integers."""
    values = np.asarray(counts)
    if values.shape != (n_rows,):
        raise InputError(
            f"counts must hold one number for each of the {n_rows:,} rows, not shape "
            f"{values.shape}."
        )
    is_numeric = values.dtype.kind in "iuf"
    if not is_numeric or not ((values >= 0) & (values == np.floor(values))).all():
        raise InputError("counts must be whole numbers, none negative or missing.")
    if values.sum(dtype=float) > MAX_TOTAL_COUNT:
        raise InputError(f"The counts may add up to at most {MAX_TOTAL_COUNT:,}.")
    return values.astype(np.int64)
