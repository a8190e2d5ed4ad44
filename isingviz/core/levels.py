"""The distinct values of a column that describes the rows, and how many a fit can allow for."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from isingviz.base.errors import InputError
from isingviz.core.decoding.cells import meaning
from isingviz.core.decoding.columns import cell_address
from isingviz.core.rows import NO_GROUP
from isingviz.core.variable import Level, shown_level

MOST_LEVELS = 200  # a limit on the work, which grows as their square; docs/data.md has the times
# Fields that are fitted to few rows inflate the couplings (Neyman and Scott 1948). On simulated
# sites of 5 rows that was by a third, which is still far better than the false edges of pooling.
FEWEST_ROWS_PER_LEVEL = 5
FEW_LEVELS = 20  # which any table may have. More, of few rows each, may be ids chosen by mistake

Gaps = Collection[Level | None]


class Levels(NamedTuple):
    """What a column's cells mean, whatever their letter case or padding.

    Attributes:
        values: the distinct meanings, in order.
        labels: how each is shown.
        codes: each row's place among them, or NO_GROUP for a gap.
    """

    values: list[Level]
    labels: tuple[str, ...]
    codes: np.ndarray

    @classmethod
    def of(cls, column: pd.Series, gaps: Gaps = ()) -> "Levels":
        spelling_of_row, spellings = pd.factorize(column, use_na_sentinel=False)
        meant = [meaning(spelling, gaps) for spelling in spellings]
        labels: dict[Level, str] = {}
        for value, spelling in zip(meant, spellings, strict=True):
            if value is not None and value not in labels:
                is_word = isinstance(value, str)
                labels[value] = str(spelling).strip() if is_word else shown_level(value)
        values = sorted(labels, key=lambda value: (isinstance(value, str), value))
        places = {value: place for place, value in enumerate(values)}
        codes = np.array([NO_GROUP if value is None else places[value] for value in meant])
        return cls(values, tuple(labels[value] for value in values), codes[spelling_of_row])

    @property
    def is_numeric(self) -> bool:
        return not any(isinstance(value, str) for value in self.values)

    def numbers(self) -> np.ndarray:
        """Of each row, with NaN for a gap or a word."""
        numbers = [np.nan if isinstance(value, str) else value for value in self.values]
        return np.array([*numbers, np.nan])[self.codes]


def can_have_own_fields(n_levels: int, n_samples: int) -> bool:
    """Whether each of so many groups, or categories of a covariate, can."""
    return n_levels <= FEW_LEVELS or n_levels <= min(MOST_LEVELS, n_samples / FEWEST_ROWS_PER_LEVEL)


def require_own_fields(column: pd.Series, n_levels: int, n_samples: int) -> None:
    if not can_have_own_fields(n_levels, n_samples):
        raise InputError(
            f"The column {column.name} has {n_levels:,} values in {n_samples:,} rows. A `group` or "
            f"a covariate's categories can have {FEW_LEVELS}, or up to {MOST_LEVELS} with "
            f"{FEWEST_ROWS_PER_LEVEL} rows each on average. Merge some, or name it as the "
            "`cluster`, which corrects the errors but leaves their differences in the edges."
        )


def require_all(is_valid: np.ndarray, column: pd.Series, rule: str) -> None:
    if not is_valid.all():
        address = cell_address(column.name, column.index, int(np.argmin(is_valid)))
        raise InputError(f"{address}: {rule}.")
