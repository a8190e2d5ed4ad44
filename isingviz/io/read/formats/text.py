"""Delimited text, plain or compressed: its layout from the first lines, and then its rows."""

import io
from dataclasses import replace
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from isingviz.base.errors import InputError, Question
from isingviz.core.decoding.cells import meaning, meanings
from isingviz.core.decoding.count_column import COUNT_NAMES
from isingviz.core.decoding.numerals import is_grouped
from isingviz.core.names import unnamed_column
from isingviz.io.read.formats.blocks import BYTE_ORDER_MARK, parse_rows
from isingviz.io.read.formats.encodings import encoding_of
from isingviz.io.read.formats.unpacking import UNPACKING_ERRORS, check_unpacked_size, open_unpacked
from isingviz.io.read.headings import with_headings
from isingviz.io.read.layout import TextLayout, find_layout
from isingviz.io.read.options import ENCODINGS, ReadOptions
from isingviz.io.read.splitting import Row
from isingviz.io.read.table import RawTable

HEAD_LINES = 200  # from which the layout is found
_LONGEST_HEAD_LINE = 2**24  # characters; a limit on memory for a file without line ends
_HOLDS_NUL = "a NUL byte"
_SPELLINGS_COMPARED = 9  # a limit on the work of seeing whether a column is binary


def read_text(path: Path, options: ReadOptions) -> RawTable:
    """The cells as they were saved, indexed by line."""
    try:
        check_unpacked_size(path, spare_lines=HEAD_LINES)
        try:
            return _read_as(options.encoding or "utf-8", path, options)
        except UnicodeDecodeError as error:
            # The error holds the piece that is not UTF-8, however far into the file it lies.
            encoding = None if options.encoding else encoding_of(error.object)
            if encoding is None:
                raise
        table = _read_as(encoding, path, options)
    except UnicodeError as error:
        if getattr(error, "reason", None) == _HOLDS_NUL:
            raise InputError(
                f"{path.name} is damaged, or is no text: it holds NUL bytes. If it is a table in "
                "another format, give it that format's ending, or save it as CSV."
            ) from None
        tried = options.encoding or "UTF-8, UTF-16 or Western European"
        raise Question(
            f"{path.name} is not {tried} text. If it is a table, save it as CSV in UTF-8, or name "
            "its `encoding`, such as cp1251 for Cyrillic or cp932 for Japanese.",
            "encoding",
            ENCODINGS.values(),
        ) from None
    except UNPACKING_ERRORS as error:
        raise InputError(f"The file is damaged or cannot be unpacked: {error}") from None
    if encoding != "cp1252":
        return table
    return table.with_note(
        "The text was read as Western European (cp1252). If names look wrong, set `encoding`."
    )


def _read_as(encoding: str, path: Path, options: ReadOptions) -> RawTable:
    with open_unpacked(path) as stream, _as_text(stream, encoding) as text:
        layout, cells = _layout_and_cells(text, options)
    filled = _without_blanks(cells, layout.header)
    if filled.empty:
        raise InputError("The table has no rows below its header.")
    empty_lines = cells.index.difference(filled.index)
    table = RawTable(_named(filled, layout.header), has_header=layout.header is not None)
    return with_headings(replace(table, empty_lines=empty_lines), layout)


def _as_text(stream: IO[bytes], encoding: str) -> IO[str]:
    try:
        return io.TextIOWrapper(stream, encoding)
    except LookupError:
        raise InputError(f"There is no encoding {encoding!r}.") from None


def _layout_and_cells(text: IO[str], options: ReadOptions) -> tuple[TextLayout, pd.DataFrame]:
    head = _read_head(text)
    layout = find_layout(head, options.header)
    cells = parse_rows(text, layout, _columns_kept_as_text(layout, options))
    # The first lines may mislead, and only the whole table shows it.
    while (line := _heading_that_is_data(layout, cells, options)) is not None:
        layout = find_layout(head, options.header, data_line=line)
        cells = parse_rows(text, layout, _columns_kept_as_text(layout, options))
    return layout, cells


def _read_head(text: IO[str]) -> list[str]:
    head = []
    for _ in range(HEAD_LINES):
        line = text.readline(_LONGEST_HEAD_LINE)
        if not line:
            break
        head.append(line.removeprefix(BYTE_ORDER_MARK))
    if any("\0" in line for line in head):  # UTF-16 without its mark passes for UTF-8 otherwise
        text.seek(0)
        start = text.buffer.read(io.DEFAULT_BUFFER_SIZE)  # type: ignore[attr-defined]
        raise UnicodeDecodeError("utf-8", start, 0, 1, _HOLDS_NUL)
    return head


def _columns_kept_as_text(layout: TextLayout, options: ReadOptions) -> list[int]:
    """Those that pandas would misread: bit strings, and numbers that may be 12.000 for 12,000."""
    if layout.width == 1 or layout.has_bit_strings:
        return list(range(layout.width))
    count_names = {*COUNT_NAMES, str(options.counts).casefold()}
    names = layout.header or map(str, range(layout.width))
    positions = {place for place, name in enumerate(names) if name.casefold() in count_names}
    for position, column in enumerate(zip(*layout.first_rows, strict=True)):
        spellings = set(column)
        dotted = [cell for cell in spellings if "." in cell]
        if len(spellings) > 2 and dotted and all(is_grouped(cell, ".") for cell in dotted):
            positions.add(position)
    return sorted(positions)


def _heading_that_is_data(
    layout: TextLayout, cells: pd.DataFrame, options: ReadOptions
) -> int | None:
    """The line of the last row above the data, if it is one of them after all."""
    if layout.subheadings:
        line, row = list(layout.subheadings.items())[-1]
    elif layout.header and options.header is None and not layout.has_bit_strings:
        line, row = layout.header_line, layout.header
    else:
        return None
    return line if _recurs(row, cells) else None


def _recurs(names: Row, cells: pd.DataFrame) -> bool:
    """Whether the supposed names recur in their binary columns, as far down a sorted table."""
    if not all(names):
        return False
    has_binary_column = False
    for name, (_, column) in zip(names, cells.items(), strict=True):
        values = meanings(column.unique()[:_SPELLINGS_COMPARED]) - {None}
        if len(values) in (1, 2):
            if meaning(name) not in values:
                return False
            has_binary_column = True
    return has_binary_column


def _without_blanks(cells: pd.DataFrame, header: Row | None) -> pd.DataFrame:
    """Drop the empty rows, and the columns that have neither a name nor any content."""
    if not any(column.hasnans for _, column in cells.items()):
        return cells
    is_filled = cells.notna().to_numpy()
    is_kept_column = is_filled.any(axis=0)
    if header:
        is_kept_column |= np.array([bool(name) for name in header])
    return cells.loc[is_filled.any(axis=1), is_kept_column]


def _named(cells: pd.DataFrame, header: Row | None) -> pd.DataFrame:
    if not header:
        return cells.set_axis(range(cells.shape[1]), axis=1)
    names = [header[position] or unnamed_column(position) for position in cells.columns]
    return cells.set_axis(names, axis=1)
