"""A column that says how often each row occurred."""

from collections.abc import Hashable
from contextlib import suppress

import numpy as np
import pandas as pd

from isingviz.base.errors import InputError, Question
from isingviz.core.decoding.cells import FAMILIAR_CODINGS, meaning, meanings
from isingviz.core.decoding.columns import cell_address
from isingviz.core.decoding.numerals import without_thousands_marks
from isingviz.core.rows import MAX_TOTAL_COUNT

COUNT_NAMES = ("count", "counts", "num_occurrences")
_VARIABLE_VALUES = [set(coding) for coding in FAMILIAR_CODINGS]


def find_count_column(frame: pd.DataFrame) -> Hashable | None:
    """The first column named as counts that is not plainly a variable, as one of 0 and 1 is."""
    for name in frame.columns:
        if str(name).casefold() in COUNT_NAMES:
            first_values = meanings(frame[name].dropna().unique()[:3]) - {None}  # 3 settle it
            if first_values and first_values not in _VARIABLE_VALUES:
                return name
    return None


def count_column_note(name: Hashable) -> str:
    return f"Counts are in the column {name}."


def counts_in(cells: pd.Series) -> np.ndarray:
    """The column as integers. The first cell that is no count is refused, with its place."""
    counts = counts_or_nan(without_thousands_marks(cells, are_whole=True))
    is_bad = np.isnan(counts)
    if is_bad.any():
        row = int(is_bad.argmax())
        cell = cells.iloc[row]
        found = "a gap" if meaning(cell) is None else f"'{cell}'"
        raise InputError(
            f"{cell_address(cells.name, cells.index, row)}: a count must be a whole number, "
            f"not {found}."
        )
    return counts.astype(np.int64)


def counts_or_nan(cells: pd.Series) -> np.ndarray:
    """The column as floats, with NaN where a cell is no whole number of at least 0."""
    with suppress(Question):  # only a column that is known to hold counts is asked about
        cells = without_thousands_marks(cells, are_whole=True)
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    if not pd.api.types.is_numeric_dtype(distinct):
        values = map(meaning, distinct)
        distinct = [value if isinstance(value, float) else np.nan for value in values]
    numbers = np.asarray(distinct, float)
    is_count = (numbers >= 0) & (numbers <= MAX_TOTAL_COUNT) & (numbers == np.floor(numbers))
    return np.where(is_count, numbers, np.nan)[codes]
