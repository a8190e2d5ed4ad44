"""The first lines of a text, split into cells by the separator that suits them."""

import csv
from collections import Counter
from typing import NamedTuple

from isingviz.base.errors import InputError
from isingviz.io.read import limits

SPACES = " "  # as a separator, it stands for any run of spaces and tabs
_SEPARATORS = ("\t", ";", "|", ",", SPACES)  # by preference; a comma may be a decimal mark
_LEAD_OVER_PREFERRED = 1.2  # a rule of thumb: by which a separator must outvote an earlier one

Row = list[str]


class SplitText(NamedTuple):
    """Lines are counted from 0.

    Attributes:
        rows: those that are not empty, by their first line.
        width: their usual length.
        next_lines: the line after each of them. A quoted cell may span several.
    """

    separator: str
    rows: dict[int, Row]
    width: int
    next_lines: dict[int, int]


def split_text(lines: list[str]) -> SplitText:
    """The lines, split by the separator under which most rows have the same width."""
    unsplit = {line: [text.strip().strip('"')] for line, text in enumerate(lines) if text.strip()}
    if not unsplit:
        raise InputError("The file is empty: it holds only blank lines.")
    best = SplitText(",", unsplit, 1, {line: line + 1 for line in unsplit})
    best_votes = 0
    for separator in _SEPARATORS:
        rows, next_lines = _rows_split_by(separator, lines)
        if not rows:
            continue
        width, votes = _usual_width(rows)
        if width > 1 and votes > _LEAD_OVER_PREFERRED * best_votes:
            best = SplitText(separator, rows, width, next_lines)
            best_votes = votes
    limits.check(n_columns=best.width)
    return best


def _rows_split_by(separator: str, lines: list[str]) -> tuple[dict[int, Row], dict[int, int]]:
    if separator == SPACES:
        lines = [" ".join(text.split()) for text in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = {}
    next_lines = {}
    first_line = 0
    try:
        for row in reader:
            if "".join(row).strip():
                rows[first_line] = [cell.strip() for cell in row]
                next_lines[first_line] = reader.line_num
            first_line = reader.line_num
    except csv.Error:  # with the wrong separator, a long line is one huge field
        return {}, {}
    return rows, next_lines


def _usual_width(rows: dict[int, Row]) -> tuple[int, int]:
    """The commonest width, and its votes. The later half votes twice, since titles come first."""
    widths = [len(row) for row in rows.values()]
    later_half = widths[len(widths) // 2 :]
    return Counter(widths + later_half).most_common(1)[0]


def refuse_swallowed_rows(lines: list[str], first_line: int, separator: str, width: int) -> None:
    """A cell may hold line breaks, but if each line of its row is a full row, its quotes are stray.

    Args:
        first_line: the number of the first of the row's `lines`, counted from 1.
    """
    filled = [line for line in lines if line.strip()]
    if len(filled) > 1 and all(line.count(separator) >= width - 1 for line in filled):
        raise InputError(
            f"Line {first_line} has an open quote, which makes one cell of the rows down to line "
            f'{first_line + len(lines) - 1}. Remove that ", or close it on its line.'
        )
