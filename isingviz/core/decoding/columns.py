"""One column of a table: the values that it holds, and which of them are -1 and +1."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from isingviz.core.decoding.cells import Coding, as_coding, conventional_coding, meaning
from isingviz.core.variable import Level

# A rule of thumb. Two values can be spelt in many ways, but hardly in more than this.
_MOST_SPELLINGS = 50


class Column:
    """A column as a small code for each cell, and what each code means.

    Args:
        missing: the meanings of further values that mark a gap.

    Attributes:
        values: the distinct meanings other than a gap, in an order that depends only on the cells.
            There are none if the column has too many to be a variable.
        own_coding: the values for -1 and +1, if the column itself shows or stores two.
    """

    def __init__(self, cells: pd.Series, missing: Collection[Level | None]) -> None:
        self.name = cells.name
        self._index = cells.index
        self._codes, spellings = _factorised(cells)
        meant = {code: meaning(cell, missing) for code, cell in spellings.items()}
        self._meanings = {code: value for code, value in meant.items() if value is not None}
        self.values = list(dict.fromkeys(self._meanings.values()))
        self.own_coding = self._own_coding(cells.dtype, missing)

    def _own_coding(self, dtype: Any, missing: Collection[Level | None]) -> Coding | None:
        """Stored categories keep their order, but yes stays +1 unless they are declared ordered."""
        if not isinstance(dtype, pd.CategoricalDtype):
            return as_coding(*self.values) if len(self.values) == 2 else None
        meant = dict.fromkeys(meaning(category, missing) for category in dtype.categories)
        stored = [value for value in meant if value is not None]
        if len(stored) > 2:
            stored = [value for value in stored if value in self.values]
        if len(stored) != 2 or not self.values:
            return None
        first, second = stored
        if dtype.ordered:
            return first, second
        is_sorted_as_text = str(first) < str(second)  # as R and pandas do unless they are told
        if is_sorted_as_text:
            return as_coding(first, second)
        return conventional_coding(first, second) or (first, second)

    def coding(self, known: Sequence[Coding]) -> Coding | None:
        """The values for -1 and +1, or None if the column is no variable.

        Args:
            known: the codings that place a column of one value, the likeliest first.
        """
        if self.own_coding is not None or len(self.values) != 1:
            return self.own_coding
        return next((coding for coding in known if self.values[0] in coding), None)

    def tally(self) -> Counter[Level]:
        """How many cells hold each value."""
        return Counter({value: int(np.count_nonzero(self._holds(value))) for value in self.values})

    def first_of(self, values: Collection[Level]) -> tuple[str, Level]:
        """The address and the value of the first cell that holds one of these."""
        row = int(np.argmax(self._holds(*values)))
        return cell_address(self.name, self._index, row), self._meanings[int(self._codes[row])]

    def spins(self, coding: Coding) -> np.ndarray:
        """With 0 for a gap."""
        down, up = coding
        return self._holds(up).view(np.int8) - self._holds(down).view(np.int8)

    def _holds(self, *values: Level) -> np.ndarray:
        """Which cells mean one of these values."""
        marked = np.zeros(len(self._codes), bool)
        for code, value in self._meanings.items():
            if value in values:
                marked |= self._codes == code
        return marked


def cell_address(column: object, index: pd.Index, row: int) -> str:
    """Such as "Column mood, line 7". The name of the index says what a row is in the source."""
    return f"Column {column}, {index.name or 'row'} {index[row]}"


def _factorised(cells: pd.Series) -> tuple[np.ndarray, dict[int, Any]]:
    """An int8 code for each cell, -1 for NaN, and the cell that each code stands for."""
    if cells.dtype == np.int8:
        numbers = cells.to_numpy()
        lowest = numbers.min()
        span = range(lowest, int(numbers.max()) + 1)
        if len(span) <= 3:  # as in 0/1, 1/2 and +-1, the usual cases, which need no hashing
            codes = numbers - lowest
            return codes, {code: cell for code, cell in enumerate(span) if (codes == code).any()}
    codes, distinct = cells.array.factorize()
    spellings = dict(enumerate(distinct)) if len(distinct) <= _MOST_SPELLINGS else {}
    return codes.astype(np.int8), spellings
