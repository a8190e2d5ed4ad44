"""One column of a table: the values that it holds, and which of them are -1 and +1."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from isingviz.base.errors import InputError
from isingviz.core.decoding.cells import Coding, as_coding, meaning
from isingviz.core.variable import Level, shown_level

# Rules of thumb. Two values can be spelt in many ways, but hardly in more than this.
_MOST_SPELLINGS = 50
# A column is binary but for a mistake if two values fill more than this share of it.
_SHARE_OF_KNOWN_CODING = 0.5
_SHARE_OF_ANY_TWO = 0.98


class Column:
    """A column as a small code for each cell, and what each code means.

    Args:
        missing: the meanings of further values that mark a gap.

    Attributes:
        values: the distinct meanings other than a gap, in an order that depends only on the cells.
            There are none if the column has too many to be a variable.
    """

    def __init__(self, cells: pd.Series, missing: Collection[Level | None]) -> None:
        self.name = cells.name
        self._index = cells.index
        self._codes, spellings = _factorised(cells)
        meant = {code: meaning(cell, missing) for code, cell in spellings.items()}
        self._meanings = {code: value for code, value in meant.items() if value is not None}
        self.values = list(dict.fromkeys(self._meanings.values()))

    def coding(self, known: Sequence[Coding]) -> Coding | None:
        """The values for -1 and +1, or None if the column is no variable.

        Args:
            known: likely codings, the likeliest first. They also place a column of one value.
        """
        if not self.values:
            return None
        if len(self.values) > 2:
            self._refuse_stray_value(known)
            return None
        for coding in known:
            if all(value in coding for value in self.values):
                return coding
        return as_coding(*self.values) if len(self.values) == 2 else None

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

    def _refuse_stray_value(self, known: Sequence[Coding]) -> None:
        """A column that is mostly binary holds a mistake, and leaving it out would hide that."""
        coding = self._prevailing_coding(known)
        if coding is None:
            return
        strays = [value for value in self.values if value not in coding]
        row = int(np.argmax(self._holds(*strays)))
        stray = self._meanings[int(self._codes[row])]
        down, up = map(shown_level, coding)
        raise InputError(
            f"{cell_address(self.name, self._index, row)}: the value {shown_level(stray)} is "
            f"neither {down} nor {up}. Correct it, or use the option `missing` if it marks a gap, "
            "or `exclude` to leave the column out."
        )

    def _prevailing_coding(self, known: Sequence[Coding]) -> Coding | None:
        """The two values that nearly all cells hold, if any. A tie goes to the earlier value."""
        tally = Counter({value: np.count_nonzero(self._holds(value)) for value in self.values})

        def share(coding: Coding) -> float:
            return sum(tally[value] for value in coding) / tally.total()

        present = [coding for coding in known if all(value in tally for value in coding)]
        likeliest = max(present, key=share, default=None)
        if likeliest is not None and share(likeliest) > _SHARE_OF_KNOWN_CODING:
            return likeliest
        commonest = as_coding(*(value for value, _ in tally.most_common(2)))
        return commonest if share(commonest) > _SHARE_OF_ANY_TWO else None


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
