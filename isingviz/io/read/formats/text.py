"""Delimited text, plain or compressed: its layout from the first lines, and then its rows."""

import io
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from isingviz.base.errors import InputError, Question
from isingviz.core.decoding.cells import meaning, meanings
from isingviz.io.read.formats.blocks import parse_rows
from isingviz.io.read.formats.unpacking import UNPACKING_ERRORS, check_unpacked_size, open_unpacked
from isingviz.io.read.layout import Row, TextLayout, find_layout
from isingviz.io.read.options import ReadOptions
from isingviz.io.read.table import RawTable, unnamed_column

HEAD_LINES = 200  # from which the layout is found
_LONGEST_HEAD_LINE = 2**24  # characters; a limit on memory for a file without line ends
_SPELLINGS_COMPARED = 9  # a limit on the work of seeing whether a column is binary
_BYTE_ORDER_MARK = "\ufeff"


def read_text(path: Path, options: ReadOptions) -> RawTable:
    """The cells as they were saved, indexed by line."""
    encoding = options.encoding
    try:
        check_unpacked_size(path, spare_lines=HEAD_LINES)
        with open_unpacked(path) as stream, io.TextIOWrapper(stream, encoding) as text:
            layout, cells = _layout_and_cells(text, options.header)
    except UnicodeError:
        raise Question(
            f"This is not {encoding.removesuffix('-sig')} text. Save the table as CSV in UTF-8, "
            "or name its `encoding`, such as cp1252 or utf-16.",
            "encoding",
            ["cp1252", "utf-16"],
        ) from None
    except LookupError:
        raise InputError(f"There is no encoding {encoding!r}.") from None
    except UNPACKING_ERRORS as error:
        raise InputError(f"The file is damaged or cannot be unpacked: {error}") from None
    cells = _without_blanks(cells, layout.header)
    return RawTable(_named(cells, layout.header), has_header=layout.header is not None)


def _layout_and_cells(text: IO[str], has_header: bool | None) -> tuple[TextLayout, pd.DataFrame]:
    head = _read_head(text)
    layout = find_layout(head, has_header)
    cells = parse_rows(text, layout)
    # The first lines may mislead, and only the whole table shows it.
    while has_header is None and _header_is_data(layout, cells):
        layout = find_layout(head, None, data_line=layout.header_line)
        cells = parse_rows(text, layout)
    return layout, cells


def _read_head(text: IO[str]) -> list[str]:
    head = []
    for _ in range(HEAD_LINES):
        line = text.readline(_LONGEST_HEAD_LINE)
        if not line:
            break
        if "\0" in line:  # as in UTF-16, which may pass for UTF-8 otherwise
            raise UnicodeError
        head.append(line.removeprefix(_BYTE_ORDER_MARK))
    return head


def _header_is_data(layout: TextLayout, cells: pd.DataFrame) -> bool:
    """Whether the supposed names recur in their binary columns, as far down a sorted table."""
    if not layout.header or layout.has_bit_strings or not all(layout.header):
        return False
    has_binary_column = False
    for name, (_, column) in zip(layout.header, cells.items(), strict=True):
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
