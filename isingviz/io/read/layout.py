"""From the first lines of a table: its separator, its header, and where its data begin."""

import csv
import re
from collections import Counter
from typing import NamedTuple

from isingviz.base.errors import InputError
from isingviz.core.decoding.cells import CODINGS, Value, meaning
from isingviz.io.read import limits

_SEPARATORS = ("\t", ";", ",", "|", " ")
_FAMILIAR = {value for coding in CODINGS for value in coding}
_JUDGED_COLUMNS = 256

Row = list[str]


class Layout(NamedTuple):
    separator: str
    width: int
    first_line: int  # of the data, counted from 0
    header: Row | None
    header_line: int = 0
    has_bits: bool = False  # a column of bit strings, beside their counts


def find_layout(head: list[str], has_header: bool | None, first: int | None = None) -> Layout:
    """`has_header` and `first` override the guesses about the header and the first line of data."""
    separator, rows, width = split_rows(head)
    bits = [line for line, row in rows.items() if width == 2 and re.fullmatch("[01]{2,}", row[0])]
    if len(bits) > 0.6 * len(rows) and len({len(rows[line][0]) for line in bits}) == 1:
        above = [line for line in rows if line < bits[0] and len(rows[line]) == 2]
        return Layout(separator, width, bits[0], rows[above[-1]] if above else None, 0, True)
    first = _first_data_line(rows, width) if first is None else first
    above = [line for line in rows if line < first and _could_name(rows[line], width)]
    if has_header is False:
        return Layout(separator, width, above[0] if above else first, None)
    if has_header and not above:
        above = [first]
    if not above:
        return Layout(separator, width, first, None)
    below = next((line for line in rows if line > above[-1]), len(head))
    return Layout(
        separator,
        width,
        below,
        _names(rows[above[-1]], rows.get(below, [""]), width, above[-1]),
        above[-1],
    )


def split_rows(head: list[str]) -> tuple[str, dict[int, Row], int]:
    """The separator on which most rows agree, the rows that are not empty by first line, and their usual width."""
    best = (
        0,
        ",",
        {line: [text.strip().strip('"')] for line, text in enumerate(head) if text.strip()},
        1,
    )
    if not best[2]:
        raise InputError("The file is empty.")
    for separator in _SEPARATORS:
        lines = [" ".join(text.split()) for text in head] if separator == " " else head
        reader, rows, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), {}, 0
        try:
            for row in reader:
                if "".join(row).strip():
                    rows[line] = [cell.strip() for cell in row]
                line = reader.line_num
        except csv.Error:  # with the wrong separator, a long line is one huge field
            continue
        widths = list(map(len, rows.values()))
        # Later lines weigh more, since titles come first.
        for width, agreeing in Counter(widths + widths[len(widths) // 2 :]).most_common(1):
            if width > 1 and agreeing > 1.2 * best[0]:
                best = (agreeing, separator, rows, width)
    limits.check(n_columns=best[3])
    return best[1:]


def _first_data_line(rows: dict[int, Row], width: int) -> int:
    """Data are numbers, familiar words, or words that recur further down their column."""
    values = {line: [meaning(cell) for cell in row[:_JUDGED_COLUMNS]] for line, row in rows.items()}
    full = [values[line] for line in rows if len(rows[line]) == width]
    tallies = [
        Counter(value for value in column if value is not None)
        for column in zip(*full, strict=True)
    ]
    binary = [
        k for k, tally in enumerate(tallies) if 0 < sum(count > 1 for count in tally.values()) <= 2
    ]
    judged, may_be_header = binary or range(len(tallies)), True
    for line, row in values.items():
        if width == 1 and re.fullmatch("[01]+", rows[line][0]):
            return line
        cells = [
            (value, tallies[k]) for k in judged if k < len(row) and (value := row[k]) is not None
        ]
        known = sum(
            isinstance(value, float) or _is_familiar(value, tally) or tally[value] > 1
            for value, tally in cells
        )
        if (
            len(rows[line]) >= width - 1
            and 2 * known > len(cells)
            and not (may_be_header and _numbers_columns(row, cells))
        ):
            return line
        may_be_header &= not _could_name(rows[line], width)
    raise InputError(
        "No rows of binary values were found. Each row must be a sample, and each column a variable."
    )


def _is_familiar(value: Value, tally: Counter[Value]) -> bool:
    """Above a column of numbers, a word such as "high" is its name."""
    return value in _FAMILIAR and not any(isinstance(other, float) for other in tally)


def _numbers_columns(row: list[Value | None], cells: list[tuple[Value, Counter[Value]]]) -> bool:
    """Whether a row of numbers is a header, such as 0, 1, 2 or a list of qubits."""
    labels = row[1:] if row[0] is None else row
    if row[0] is None and len(labels) > 1 and labels == list(range(len(labels))):
        return True
    strange = any(value not in _FAMILIAR and tally[value] == 1 for value, tally in cells)
    return strange and len(set(labels)) == len(labels) > 1


def _could_name(row: Row, width: int) -> bool:
    return len(row) >= width - 1 and sum(map(bool, row)) >= max(min(2, width), width / 4)


def _names(header: Row, below: Row, width: int, line: int) -> Row:
    names = list(header)
    if names[0].startswith("#"):  # numpy.savetxt writes its header as a comment
        names = ([names[0][1:].strip()] if names[0] != "#" or len(names) == width else []) + names[
            1:
        ]
    while len(names) > width and not names[-1]:
        names.pop()
    if len(names) > width:
        raise InputError(
            f"Line {line + 1} names {len(names)} columns, but the rows below it have {width}."
        )
    if len(names) < width:  # rows end in a separator, or begin with R's row names
        return ["", *names] if below[-1] else [*names, ""]
    return names
