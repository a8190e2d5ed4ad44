"""A column that says how often each row occurred."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from isingviz.base.errors import InputError
from isingviz.core.decoding.cells import meaning
from isingviz.core.decoding.columns import cell_address
from isingviz.core.rows import MAX_TOTAL_COUNT

COUNT_NAMES = ("count", "counts", "num_occurrences")


def find_count_column(frame: pd.DataFrame) -> Hashable | None:
    """The first column named as counts that is not plainly a 0/1 or +-1 variable."""
    for name in frame.columns:
        if str(name).casefold() in COUNT_NAMES:
            first_values = set(frame[name].dropna().unique()[:3])  # a third one settles it
            if first_values not in ({0, 1}, {-1, 1}):
                return name
    return None


def count_column_note(name: Hashable) -> str:
    return f"Counts are in the column {name}."


def counts_in(cells: pd.Series) -> np.ndarray:
    """The column as integers. The first cell that is no count is refused, with its place."""
    counts = counts_or_nan(cells)
    is_bad = np.isnan(counts)
    if is_bad.any():
        row = int(is_bad.argmax())
        raise InputError(
            f"{cell_address(cells.name, cells.index, row)}: a count must be a whole number, "
            f"not '{cells.iloc[row]}'."
        )
    return counts.astype(np.int64)


def counts_or_nan(cells: pd.Series) -> np.ndarray:
    """The column as floats, with NaN where a cell is no whole number of at least 0."""
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    if not pd.api.types.is_numeric_dtype(distinct):
        values = map(meaning, distinct)
        distinct = [value if isinstance(value, float) else np.nan for value in values]
    numbers = np.asarray(distinct, float)
    is_count = (numbers >= 0) & (numbers <= MAX_TOTAL_COUNT) & (numbers == np.floor(numbers))
    return np.where(is_count, numbers, np.nan)[codes]
