"""Where the data begin among the first lines of a table, below any titles and headers.

The shares here are rules of thumb, held to the files in tests/inputs.
"""

import re
from collections import Counter
from functools import cache

from isingviz.base.errors import InputError
from isingviz.core.decoding.cells import FAMILIAR_CODINGS, meaning
from isingviz.core.variable import Level
from isingviz.io.read.splitting import Row, SplitText

_SHARE_OF_NAMES = 0.25  # of the columns that a header names at least, which a title does not
_JUDGED_COLUMNS = 256  # a limit on the work for a wide table
_FAMILIAR_VALUES = {value for coding in FAMILIAR_CODINGS for value in coding}

_Tally = Counter[Level]  # how often each value occurs in one column


def first_data_line(text: SplitText) -> int:
    """The first full row in which most cells look like data, unless it numbers the columns."""
    _, rows, width, _ = text
    meaning_of = cache(meaning)  # a binary table has few distinct cells
    values = {line: list(map(meaning_of, row[:_JUDGED_COLUMNS])) for line, row in rows.items()}
    tallies = _tallies_of_judged_columns(
        [values[line] for line in rows if len(rows[line]) == width]
    )
    is_below_header = False
    for line, row in rows.items():
        if width == 1 and re.fullmatch("[01]+", row[0]):  # a bit string
            return line
        cells = [
            (value, tallies[column])
            for column, value in enumerate(values[line])
            if value is not None and column in tallies
        ]
        is_blank_record = len(row) == width and not cells
        if is_blank_record and (is_below_header or set(values[line]) == {None}):
            return line
        n_like_data = sum(_looks_like_data(value, tally) for value, tally in cells)
        is_mostly_data = _is_full(row, width) and n_like_data > len(cells) / 2
        if is_mostly_data and (is_below_header or not _is_numeric_header(values[line], cells)):
            return line
        if could_be_header(row, width):
            is_below_header = True
    if len(rows) == 1:
        raise InputError("No rows were found below the first line. The file holds only a header.")
    raise InputError(
        "No rows of binary values were found. Each row must be a sample, and each column a "
        "variable."
    )


def _tallies_of_judged_columns(full_rows: list[list[Level | None]]) -> dict[int, _Tally]:
    """Of the columns that look binary, by position, or of all columns if none does."""
    tallies = {
        position: Counter(value for value in column if value is not None)
        for position, column in enumerate(zip(*full_rows, strict=True))
    }
    binary = {position: tally for position, tally in tallies.items() if looks_binary(tally)}
    return binary or tallies


def looks_binary(tally: _Tally) -> bool:
    """Only values that recur count, since the column's name and its typos are in the tally too."""
    n_recurring = sum(count > 1 for count in tally.values())
    return n_recurring in (1, 2)


def _looks_like_data(value: Level, tally: _Tally) -> bool:
    """Data are numbers, words that recur in their column, and familiar words such as "yes"."""
    if isinstance(value, float) or tally[value] > 1:
        return True
    # Above a column of numbers, even a familiar word such as "high" is its name.
    return value in _FAMILIAR_VALUES and not any(isinstance(other, float) for other in tally)


def _is_numeric_header(row: list[Level | None], cells: list[tuple[Level, _Tally]]) -> bool:
    """Whether a row that looks like data is a header, such as 0, 1, 2 or a list of qubits."""
    has_corner = row[0] is None  # the empty cell above an index
    labels = row[1:] if has_corner else row
    if len(labels) < 2:
        return False
    if has_corner and labels == list(range(len(labels))):
        return True
    are_distinct = len(set(labels)) == len(labels)
    has_stranger = any(
        value not in _FAMILIAR_VALUES and tally[value] == 1 for value, tally in cells
    )
    return are_distinct and has_stranger


def _is_full(row: Row, width: int) -> bool:
    """It may be one cell short, as R's header is above its row names."""
    return len(row) >= width - 1


def could_be_header(row: Row, width: int) -> bool:
    n_names = sum(1 for cell in row if cell)
    return _is_full(row, width) and n_names >= min(2, width) and n_names >= _SHARE_OF_NAMES * width
