"""From the user's covariates to numbers and categories that a fit can rely on."""

import re
from typing import Any

import numpy as np
import pandas as pd

from isingviz.base.errors import InputError
from isingviz.base.wording import MixingCaveat, counted
from isingviz.core.decoding.cells import as_coding
from isingviz.core.decoding.columns import cell_address
from isingviz.core.levels import Gaps, Levels, require_all, require_own_fields
from isingviz.core.names import checked_names
from isingviz.core.rows import NO_GROUP

_GAP_CODES = (-9999, -999, -99, -9, 99, 999, 9999)  # as surveys write them
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")  # other ways to write a date are ambiguous
_EPOCH = pd.Timestamp(0, tz="UTC")
_DAY = pd.Timedelta(days=1)

# Values are wild if they are few, lie far beyond all others, and hold much of the leverage.
_MOST_WILD_SHARE = 0.05  # of the samples; more are a part of the population
# More may be wild if they lie close together, as placeholders do, or years of birth among ages.
# An effect of their own then loses next to nothing, even if they are real.
_MOST_CLUMPED_SHARE = 1 / 3
_FEWEST_OTHER_VALUES = 10  # beside such a clump; fewer are a design, as doses of 0, 1, 10 and 100
# Times as far from the median as any other. The largest of 1,000 log-normal incomes, with a
# standard deviation of 1 in the logarithm, is so far out in about 1% of tables.
_WILD_DISTANCE = 5
_WILD_LEVERAGE = 0.25  # from which one row can move a slope by a standard error


class Covariates:
    """Reads a table of covariates, for rows with these counts.

    Attributes:
        table: a column of floats for each numeric covariate, and a categorical one for each other.
        notes: sentences on the units of dates and durations.
        caveats: sentences on the wild values, which became gaps.
    """

    def __init__(self, given: Any, counts: np.ndarray, gaps: Gaps) -> None:
        self._counts = counts
        self._gaps = gaps
        self.notes: list[str] = []
        self.caveats: list[str] = []
        columns = _as_table(given, len(counts)).items()
        self.table = pd.DataFrame({str(name): self._read(column) for name, column in columns})

    def _read(self, column: pd.Series) -> np.ndarray | pd.Categorical:
        is_time = column.dtype.kind in "mM"
        levels = Levels.of(column, [*self._gaps, "nat"] if is_time else self._gaps)
        n_levels = len(levels.values)
        if n_levels < 2:
            raise InputError(f"The covariate {column.name} never varies, so it can have no effect.")
        if n_levels > 2 and not isinstance(column.dtype, pd.CategoricalDtype):
            numbers = self._numbers(levels, column)
            if numbers is not None:
                return self._without_wild_values(numbers, column)
            _refuse_stray_words(levels, column)
        require_own_fields(column, n_levels, int(self._counts.sum()))
        categories = pd.Categorical.from_codes(levels.codes, pd.Index(levels.labels))
        if n_levels == 2 and as_coding(*levels.values)[0] != levels.values[0]:
            return categories.reorder_categories(list(levels.labels[::-1]))
        return categories

    def _numbers(self, levels: Levels, column: pd.Series) -> np.ndarray | None:
        """None if the cells are no numbers, dates or durations."""
        if levels.is_numeric:
            numbers = levels.numbers()
            _refuse_gap_codes(numbers, column)
            return numbers
        if column.dtype.kind == "m":
            self.notes.append(f"The covariate {column.name} is counted in days.")
            return (column / _DAY).to_numpy(float)
        if not all(map(_ISO_DATE.match, levels.labels)):
            return None
        dates = pd.to_datetime(list(levels.labels), format="ISO8601", utc=True, errors="coerce")
        days = np.append((dates - _EPOCH) / _DAY, np.nan)[levels.codes]
        require_all(~np.isnan(days) | (levels.codes == NO_GROUP), column, "there is no such date")
        self.notes.append(f"The covariate {column.name} is counted in days since 1970.")
        return days

    def _without_wild_values(self, numbers: np.ndarray, column: pd.Series) -> np.ndarray:
        """A gap has an effect of its own, which suits a typing error and a true extreme alike."""
        is_wild = _is_wild(numbers, self._counts)
        if not is_wild.any():
            return numbers
        first = int(is_wild.argmax())
        address = cell_address(column.name, column.index, first)
        n_others = int(is_wild.sum()) - 1
        others = f", along with {counted(n_others, 'other such value')}" if n_others else ""
        caveat = (
            f"{address}: {column.iloc[first]} lies so far from the other values that it would "
            f"decide the covariate's effect, so it was taken as missing{others}. Correct it if it "
            "is a mistake, or take the covariate's logarithm if that is very skewed."
        )
        # So many rows that are not adjusted can make edges of their own.
        are_many = self._counts @ is_wild > _MOST_WILD_SHARE * self._counts.sum()
        self.caveats.append(MixingCaveat(caveat) if are_many else caveat)
        return np.where(is_wild, np.nan, numbers)


def _as_table(given: Any, n_rows: int) -> pd.DataFrame:
    try:
        table = pd.DataFrame(given)
    except ValueError:
        table = pd.DataFrame()
    if len(table) != n_rows or table.empty:
        raise InputError(
            f"`covariates` must be a table of {n_rows:,} rows. Only read_samples takes the names "
            "of columns."
        )
    checked_names(table.columns, table.shape[1])
    return table


def _is_wild(numbers: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """For each row. Wild values would flatten the covariate's effect, and undo the adjustment."""
    counts = np.where(np.isnan(numbers), 0, counts)
    occurs = counts > 0
    if not occurs.any():
        return occurs
    median = np.quantile(numbers[occurs], 0.5, weights=counts[occurs], method="inverted_cdf")
    distances = np.where(occurs, np.abs(numbers - median), 0)
    farthest_first = np.argsort(-distances)
    ranked = distances[farthest_first]
    following = np.append(ranked[1:], 0)
    n_so_far = counts[farthest_first].cumsum()
    squares = counts[farthest_first] * ranked**2

    is_few = n_so_far <= _MOST_WILD_SHARE * counts.sum()
    is_clump = ranked[0] - ranked <= ranked / _WILD_DISTANCE
    is_clump &= n_so_far <= _MOST_CLUMPED_SHARE * counts.sum()
    is_clump &= len(np.unique(numbers[farthest_first[~is_clump]])) >= _FEWEST_OTHER_VALUES
    # What remains must vary, as a count that is nearly always 0 would not.
    is_apart = (ranked > _WILD_DISTANCE * following) & (following > 0)
    is_wild = np.zeros(len(numbers), bool)
    start = 0
    for end in np.flatnonzero((is_few | is_clump) & is_apart) + 1:
        if squares[start:end].sum() > _WILD_LEVERAGE * squares[start:].sum():
            is_wild[farthest_first[:end]] = True
            start = int(end)
    return is_wild


def _refuse_stray_words(levels: Levels, column: pd.Series) -> None:
    """A word among numbers would make each number a category of its own."""
    n_words = sum(isinstance(value, str) for value in levels.values)
    n_numbers = len(levels.values) - n_words
    is_number = ~np.isnan(levels.numbers())
    is_word = ~is_number & (levels.codes != NO_GROUP)
    is_mostly_numbers = n_numbers > n_words or is_number.sum() > is_word.sum()
    if n_numbers > 1 and is_mostly_numbers:
        word = levels.labels[levels.codes[is_word.argmax()]]
        rule = (
            f"'{word}' stands among the numbers of this covariate. If it marks a gap, name it in "
            "`missing`. If the values are categories, write them all as words"
        )
        require_all(~is_word, column, rule)


def _refuse_gap_codes(numbers: np.ndarray, column: pd.Series) -> None:
    """A code such as -99, far from all other values, would flatten the covariate's effect."""
    for code in np.intersect1d(numbers, _GAP_CODES):
        others = numbers[~np.isnan(numbers) & ~np.isin(numbers, _GAP_CODES)]
        if len(others) and np.abs(others - code).min() > np.ptp(others):
            rule = (
                f"{code:g} lies far from the other values. If it marks a gap, name it in `missing` "
                "or make it NaN. If it is real, rescale the covariate"
            )
            require_all(numbers != code, column, rule)
