"""The rows of delimited text, parsed by pandas in blocks on all cores.

Only the blocks in hand take eight bytes a cell. Warning filters belong to the whole process, and
other threads may be reading too, so pandas is given nothing that it would warn about.
"""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import IO, NamedTuple

import pandas as pd

from isingviz.base.errors import InputError
from isingviz.base.job import Job
from isingviz.io.read.formats.narrowing import narrowed_frame
from isingviz.io.read.formats.unpacking import count_byte
from isingviz.io.read.layout import SPACES, TextLayout
from isingviz.io.read.table import LINE

# A small block keeps the parser's buffers small, but each block takes some time for every column.
# Tuned on tables of 10, 100 and 1,000 columns.
_BLOCK_CHARACTERS = 2**22
_MOST_NARROW_COLUMNS = 256  # a table that is no wider is read in blocks of half the size
_CHARACTERS_PER_COLUMN = 512  # at least, in a block of a very wide table
_BLOCKS_PER_THREAD = 4  # a limit on the text that is held at once
_UNLOCATED_FAULT = "A line has an open quote or extra cells"


class _Block(NamedTuple):
    """Whole lines, as UTF-8, that do not end within quotes."""

    text: bytes
    lines_before: int


def parse_rows(text: IO[str], layout: TextLayout) -> pd.DataFrame:
    """Every line of the data, empty ones too, indexed by its number. Columns are numbered."""
    job = Job()
    blocks = _blocks(text, layout)
    frames = []
    while batch := list(islice(blocks, _BLOCKS_PER_THREAD * job.threads)):
        frames += job.map(partial(_parse_block, layout), batch)
    if not frames:
        raise InputError("The table has no rows below its header.")
    cells = pd.concat(frames)
    first_line = layout.data_line + 1
    cells.index = pd.RangeIndex(first_line, first_line + len(cells), name=LINE)
    return cells


def _blocks(text: IO[str], layout: TextLayout) -> Iterator[_Block]:
    text.seek(0)
    for _ in range(layout.data_line):
        text.readline()
    lines_before = layout.data_line
    size = _block_size(layout.width)
    while lines := _whole_lines(text, size):
        while b'"' in lines and count_byte(lines, '"') % 2:
            more = _whole_lines(text, len(lines))
            if not more:
                break
            lines += more
        yield _Block(lines, lines_before)
        lines_before += count_byte(lines, "\n")


def _block_size(width: int) -> int:
    if width <= _MOST_NARROW_COLUMNS:
        return _BLOCK_CHARACTERS // 2
    return max(_BLOCK_CHARACTERS, _CHARACTERS_PER_COLUMN * width)


def _whole_lines(text: IO[str], size: int) -> bytes:
    return (text.read(size) + text.readline()).encode()


def _parse_block(layout: TextLayout, block: _Block) -> pd.DataFrame:
    # pandas refuses a row that is too long, except the first, which it would cut with a warning.
    n_columns = max(layout.width, _length_of_first_row(block.text, layout.separator))
    try:
        cells = _read_csv(block.text, layout, n_columns)
    except pd.errors.ParserError as error:
        raise _ragged(_fault_in(error, block), layout) from None
    if n_columns > layout.width:
        ends_in_separator = n_columns == layout.width + 1 and cells[layout.width].isna().all()
        if not ends_in_separator:
            raise _ragged(_UNLOCATED_FAULT, layout)
        cells = cells.iloc[:, : layout.width]
    if layout.separator == SPACES:
        _refuse_short_rows(cells, block)
    return narrowed_frame(cells)


def _length_of_first_row(text: bytes, separator: str) -> int:
    lines = (line.decode() for line in io.BytesIO(text))
    if separator == SPACES:
        lines = (line.replace("\t", " ").strip(" \n") for line in lines)
    try:
        return len(next(csv.reader(lines, delimiter=separator, skipinitialspace=True)))
    except csv.Error:  # a huge cell, as after a quote that never closes, which pandas reports
        return 0


def _read_csv(text: bytes, layout: TextLayout, n_columns: int) -> pd.DataFrame:
    is_spaced = layout.separator == SPACES
    # pandas would take the answer "None" for a gap. Between spaces, only the end of a short row
    # may be NaN, so that it can be told from NA.
    holds_none = b"N" in text and b"None" in text  # one letter is much quicker to search for
    keeps_words = is_spaced or holds_none
    may_hold_bits = layout.width == 1 or layout.has_bit_strings
    return pd.read_csv(
        io.BytesIO(text),
        sep=r"\s+" if is_spaced else layout.separator,
        header=None,
        names=range(n_columns),
        index_col=False,
        dtype={0: str} if may_hold_bits else None,  # bit strings keep their leading zeros
        skip_blank_lines=False,
        skipinitialspace=b" " in text,
        keep_default_na=not keeps_words,
        na_values=[""] if keeps_words else None,
        low_memory=False,  # or pandas would parse in parts, and warn where their types differ
    )


def _fault_in(error: pd.errors.ParserError, block: _Block) -> str:
    found = re.search(r"line (?P<line>\d+), saw (?P<n_cells>\d+)", str(error))
    if found is None:
        return _UNLOCATED_FAULT
    return f"Line {block.lines_before + int(found['line'])} has {found['n_cells']} cells"


def _ragged(fault: str, layout: TextLayout) -> InputError:
    return InputError(f"{fault}, where the table has {layout.width} columns.")


def _refuse_short_rows(cells: pd.DataFrame, block: _Block) -> None:
    """Between spaces, an empty cell would shift the rest of its row into the wrong columns."""
    is_short = (cells.iloc[:, 0].notna() & cells.iloc[:, -1].isna()).to_numpy()
    if is_short.any():
        line = block.lines_before + int(is_short.argmax()) + 1
        raise InputError(
            f"Line {line} has fewer than {cells.shape[1]} cells. Write NA for a missing one."
        )
