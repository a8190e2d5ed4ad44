"""A column as numbers, for the stages that read measurements and times."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from isingviz.base.errors import InputError
from isingviz.core.decoding.cells import meaning
from isingviz.core.decoding.columns import cell_address
from isingviz.core.decoding.numerals import with_decimal_mark, without_thousands_marks
from isingviz.core.variable import Level
from isingviz.io.read.options import ReadOptions
from isingviz.io.read.table import RawTable

LONGEST_CHANCE_RUN = 8  # rows in which numbers may run like an index without being one


def read_decimals(table: RawTable, options: ReadOptions) -> RawTable:
    """With the option `decimal`, no numeral is in doubt."""
    if options.decimal is None:
        return table
    columns = [with_decimal_mark(column, options.decimal) for _, column in table.cells.items()]
    return table.with_cells(pd.concat(columns, axis=1))


def numbers_in(cells: pd.Series, gaps: Collection[Level | None] = ()) -> np.ndarray | None:
    """The column as floats with NaN for a gap, or None if it is mostly words.

    Args:
        gaps: the meanings of further values that mark a gap.
    """
    if pd.api.types.is_numeric_dtype(cells):
        numbers = cells.to_numpy(float, na_value=np.nan)
        is_gap = np.isin(numbers, [value for value in gaps if isinstance(value, float)])
        return np.where(is_gap, np.nan, numbers)
    cells = without_thousands_marks(cells)
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    values = [meaning(cell, gaps) for cell in distinct]
    is_word = np.array([isinstance(value, str) for value in values], bool)[codes]
    if np.count_nonzero(is_word) > len(cells) / 2:
        return None
    if is_word.any():
        row = int(is_word.argmax())
        raise InputError(
            f"{cell_address(cells.name, cells.index, row)}: '{cells.iloc[row]}' is no number. "
            "If it marks a gap, use `missing`."
        )
    return np.array(values, float)[codes]
