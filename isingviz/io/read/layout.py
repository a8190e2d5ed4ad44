"""From the first lines of a table: its header, and where its data begin.

Lines are counted from 0.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from isingviz.base.errors import InputError
from isingviz.core.decoding.cells import meaning, meanings
from isingviz.io.read.first_row import could_be_header, first_data_line, looks_binary
from isingviz.io.read.splitting import Row, SplitText, refuse_swallowed_rows, split_text

_SHARE_OF_BIT_STRINGS = 0.6  # of the rows, beside their counts; a rule of thumb
_SHARE_OF_RECORD = 0.25  # of the binary columns, whose values no heading holds; another such rule


class TextLayout(NamedTuple):
    """Where a table lies in its text.

    Attributes:
        width: the number of columns.
        data_line: the first line of the data.
        header: a name for each column, empty for some, or None if there is no header.
        has_bit_strings: whether the columns are one of bit strings and one of their counts.
        subheadings: the rows between the header and the data, by their line.
        title_lines: those above the table that are not empty.
        first_rows: the full rows of data among the first lines.
    """

    separator: str
    width: int
    data_line: int
    header: Row | None = None
    header_line: int = 0
    has_bit_strings: bool = False
    subheadings: Mapping[int, Row] = {}
    title_lines: Sequence[int] = ()
    first_rows: Sequence[Row] = ()


def find_layout(
    head: list[str], has_header: bool | None, data_line: int | None = None
) -> TextLayout:
    """The layout of a text that begins with the lines `head`.

    Args:
        has_header: overrides the guess of whether there is a header.
        data_line: overrides the guess of where the data begin.
    """
    text = split_text(head)
    bit_strings = _layout_of_bit_strings(text)
    if bit_strings is not None:
        return bit_strings
    if data_line is None:
        data_line = first_data_line(text)
    above = [line for line in text.rows if line < data_line]
    for line in above:
        lines = head[line : text.next_lines[line]]
        refuse_swallowed_rows(lines, line + 1, text.separator, text.width)
    # Rows above the data that are too full to be titles.
    candidates = [line for line in above if could_be_header(text.rows[line], text.width)]
    if has_header is None:
        candidates = [line for line in candidates if not _is_title(text, line, data_line)]
    if has_header is False or (has_header is None and not candidates):
        data_line = min(candidates, default=data_line)
        return _layout_from(text, data_line, top_line=data_line)

    header_line, *subheadings = _heading_lines(text, candidates or [data_line], data_line)
    data_line = text.next_lines[max([header_line, *subheadings])]
    return _layout_from(text, data_line, top_line=header_line)._replace(
        header=_column_names(text, header_line, data_line),
        header_line=header_line,
        subheadings={line: text.rows[line] for line in subheadings},
    )


def _layout_from(text: SplitText, data_line: int, top_line: int) -> TextLayout:
    data = [row for line, row in text.rows.items() if line >= data_line]
    return TextLayout(
        text.separator,
        text.width,
        data_line,
        title_lines=[line for line in text.rows if line < top_line],
        first_rows=[row for row in data if len(row) == text.width],
    )


def _heading_lines(text: SplitText, candidates: list[int], data_line: int) -> list[int]:
    """The line of the names, and then those that describe the columns, as a survey's questions do.

    Of the rows that stand together above the data, the names are the most distinct and shortest.
    A row that shares values with the binary columns is a record with a mistake, and no heading.
    """
    together = [candidates[-1]]
    for line in reversed(candidates[:-1]):
        is_far = text.next_lines[line] != together[0]
        if is_far and len(text.rows[line]) != text.width:
            break
        together.insert(0, line)
    if len(together) == 1:
        return together
    data = [row for line, row in text.rows.items() if line >= data_line and len(row) == text.width]
    columns = [meanings(set(column)) - {None} for column in zip(*data, strict=True)]
    n_binary = sum(len(values) in (1, 2) for values in columns)

    def values_in(line: int) -> list[str]:
        pairs = zip(text.rows[line], columns, strict=False)
        return [cell for cell, values in pairs if len(values) <= 2 and meaning(cell) in values]

    def fitness(line: int) -> tuple[int, int]:
        row = text.rows[line]
        return len(set(row) - {"", *values_in(line)}), -len("".join(row))

    header_line = max(together, key=fitness)
    lines = [header_line]
    for line in together[together.index(header_line) + 1 :]:
        is_record = len(values_in(line)) > _SHARE_OF_RECORD * n_binary
        if is_record or len(text.rows[line]) != text.width:
            break
        lines.append(line)
    return lines


def _layout_of_bit_strings(text: SplitText) -> TextLayout | None:
    """For rows such as "0110,37", if that is what the text holds."""
    separator, rows, width, _ = text
    if width != 2:
        return None
    strings = {line: row[0] for line, row in rows.items() if re.fullmatch("[01]{2,}", row[0])}
    lengths = {len(string) for string in strings.values()}
    if len(strings) <= _SHARE_OF_BIT_STRINGS * len(rows) or len(lengths) != 1:
        return None
    data_line = min(strings)
    above = [row for line, row in rows.items() if line < data_line and len(row) == width]
    header = above[-1] if above else None
    return TextLayout(separator, width, data_line, header, has_bit_strings=True)


def _is_title(text: SplitText, line: int, data_line: int) -> bool:
    """Whether a row that is one cell short only looks like R's header, above its row names.

    A title has an empty line below it, and the first column of the data is a variable.
    """
    _, rows, width, _ = text
    if len(rows[line]) >= width or line + 1 in rows:
        return False
    data = [row for number, row in rows.items() if number >= data_line]
    first_column = Counter(value for row in data if (value := meaning(row[0])) is not None)
    has_row_names = not looks_binary(first_column)
    ends_in_separator = not any(row[-1] for row in data)
    names_every_column = ends_in_separator and all(rows[line])
    return not has_row_names and not names_every_column


def _column_names(text: SplitText, header_line: int, data_line: int) -> Row:
    """The header, made as wide as the table."""
    width = text.width
    names = _without_comment_sign(text.rows[header_line], width)
    while len(names) > width and not names[-1]:
        names.pop()
    if len(names) > width:
        raise InputError(
            f"Line {header_line + 1} names {len(names)} columns, but the rows below it have "
            f"{width}."
        )
    # Names are lacking if the rows end in a separator, or begin with R's row names.
    padding = [""] * (width - len(names))
    data = (row for line, row in text.rows.items() if line >= data_line)
    rows_end_in_separator = not any(row[-1] for row in data)
    return names + padding if rows_end_in_separator else padding + names


def _without_comment_sign(header: Row, width: int) -> Row:
    """numpy.savetxt writes its header as a comment."""
    first, *others = header
    if first == "#" and len(header) != width:  # a space has made the sign a cell of its own
        return others
    return [first.removeprefix("#").strip(), *others]
