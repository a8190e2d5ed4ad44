"""How the rows of a table relate to each other, whatever they hold."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from isingviz.base.errors import InputError
from isingviz.core.model import Model

MAX_TOTAL_COUNT = 2**53  # the whole numbers that float64 holds exactly
NO_GROUP = -1


class Dependence(NamedTuple):
    """What it costs that rows are a time series. The defaults describe independent rows.

    Attributes:
        inflation: the factor by which the variance of a coupling exceeds that of independent rows.
        field_inflation: the same for a field.
        block: how many rows in a run to keep together when resampling.
    """

    inflation: float = 1.0
    field_inflation: float = 1.0
    block: int = 1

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
    """

    counts: np.ndarray
    independent: bool | None = None
    group: Grouping | None = None
    dependence: Dependence | None = None

    def __post_init__(self) -> None:
        if self.independent not in (None, True, False):
            raise InputError(f"independent must be True, False or None, not {self.independent!r}.")
        self.counts.flags.writeable = False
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

    def take(self, rows: np.ndarray) -> Self:
        """These rows, given as positions or as a mask."""
        group = self.group
        if group is not None:
            group = group._replace(codes=group.codes[rows])
        # A part of a time series has a memory of its own, which is measured afresh.
        dependence = self.dependence if self.independent else None
        return replace(self, counts=self.counts[rows], group=group, dependence=dependence)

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
