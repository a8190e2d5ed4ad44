"""The rows of delimited text, parsed by pandas in blocks on all cores.

Only the blocks in hand take eight bytes a cell. Warning filters belong to the whole process, and
other threads may be reading too, so pandas is given nothing that it would warn about.
"""

import csv
import io
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import IO, NamedTuple

import pandas as pd

from isingviz.base.errors import InputError
from isingviz.base.job import Job
from isingviz.io.read.formats.narrowing import narrowed_frame
from isingviz.io.read.formats.unpacking import count_byte
from isingviz.io.read.layout import TextLayout
from isingviz.io.read.splitting import SPACES, refuse_swallowed_rows
from isingviz.io.read.table import LINE

# A small block keeps the parser's buffers small, but each block takes some time for every column.
# Tuned on tables of 10, 100 and 1,000 columns.
_BLOCK_CHARACTERS = 2**22
_MOST_NARROW_COLUMNS = 256  # a table that is no wider is read in blocks of half the size
_CHARACTERS_PER_COLUMN = 512  # at least, in a block of a very wide table
_BLOCKS_PER_THREAD = 4  # a limit on the text that is held at once
BYTE_ORDER_MARK = "\ufeff"


class _Record(NamedTuple):
    """A row as the csv module reads it, which is slowly, but with the lines that it lies on."""

    first_line: int
    lines: list[str]
    cells: list[str]


class _Block(NamedTuple):
    """Whole lines, as UTF-8, that do not end within quotes."""

    text: bytes
    lines_before: int


def parse_rows(text: IO[str], layout: TextLayout, text_columns: list[int]) -> pd.DataFrame:
    """Every row of the data, empty ones too, indexed by its first line. Columns are numbered.

    Args:
        text_columns: those whose cells stay text, even if they look like numbers.
    """
    job = Job()
    blocks = _blocks(text, layout)
    frames = []
    while batch := list(islice(blocks, _BLOCKS_PER_THREAD * job.threads)):
        frames += job.map(partial(_parse_block, layout, text_columns), batch)
    if not frames:
        raise InputError("The table has no rows below its header.")
    return pd.concat(frames).rename_axis(LINE)


def _blocks(text: IO[str], layout: TextLayout) -> Iterator[_Block]:
    text.seek(0)
    if text.read(1) != BYTE_ORDER_MARK:
        text.seek(0)
    for _ in range(layout.data_line):
        text.readline()
    lines_before = layout.data_line
    size = _block_size(layout.width)
    while lines := _whole_lines(text, size):
        while lines.endswith(b"\n\n") or (b'"' in lines and count_byte(lines, '"') % 2):
            more = _whole_lines(text, len(lines))
            if not more:
                lines = lines.rstrip(b"\n") + b"\n"  # blank lines at the end are no rows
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


def _parse_block(layout: TextLayout, text_columns: list[int], block: _Block) -> pd.DataFrame:
    if b"\0" in block.text:  # at which pandas would end the cell
        line = block.lines_before + block.text.partition(b"\0")[0].count(b"\n") + 1
        raise InputError(f"The file is damaged: line {line} holds NUL bytes, which no text does.")
    # pandas refuses a row that is too long, except the first, which it would cut with a warning.
    n_columns = max(layout.width, len(next(_records(block, layout)).cells))
    try:
        cells = _read_csv(block.text, layout, n_columns, text_columns)
    except pd.errors.ParserError:
        raise _fault_in(block, layout) from None
    if n_columns > layout.width:
        ends_in_separator = n_columns == layout.width + 1 and cells[layout.width].isna().all()
        if not ends_in_separator:
            raise _fault_in(block, layout)
        cells = cells.iloc[:, : layout.width]
    cells.index = _first_lines(block, layout, len(cells))
    if layout.separator == SPACES:
        _refuse_short_rows(cells)
    return narrowed_frame(cells)


def _records(block: _Block, layout: TextLayout) -> Iterator[_Record]:
    lines: list[str] = []

    def noted_lines() -> Iterator[str]:
        for line in map(bytes.decode, io.BytesIO(block.text)):
            lines.append(" ".join(line.split()) if layout.separator == SPACES else line)
            yield lines[-1]

    first_line = block.lines_before + 1
    try:
        for cells in csv.reader(noted_lines(), delimiter=layout.separator, skipinitialspace=True):
            yield _Record(first_line, lines.copy(), cells)
            first_line += len(lines)
            lines.clear()
    except csv.Error:  # a cell of over 128 KiB
        raise _open_quote(first_line) from None


def _first_lines(block: _Block, layout: TextLayout, n_rows: int) -> pd.Index:
    """The line on which each row begins."""
    n_lines = count_byte(block.text, "\n") + (not block.text.endswith(b"\n"))
    if n_rows == n_lines:
        return pd.RangeIndex(n_rows) + block.lines_before + 1
    first_lines = []
    for record in _records(block, layout):
        _refuse_swallowed_rows(record, layout)
        first_lines.append(record.first_line)
    if len(first_lines) != n_rows:
        raise _fault_in(block, layout)
    return pd.Index(first_lines)


def _refuse_swallowed_rows(record: _Record, layout: TextLayout) -> None:
    refuse_swallowed_rows(record.lines, record.first_line, layout.separator, layout.width)


def _read_csv(
    text: bytes, layout: TextLayout, n_columns: int, text_columns: list[int]
) -> pd.DataFrame:
    is_spaced = layout.separator == SPACES
    # pandas would take the answer "None" for a gap. Between spaces, only the end of a short row
    # may be NaN, so that it can be told from NA.
    holds_none = b"N" in text and b"None" in text  # one letter is much quicker to search for
    keeps_words = is_spaced or holds_none
    return pd.read_csv(
        io.BytesIO(text),
        sep=r"\s+" if is_spaced else layout.separator,
        header=None,
        names=range(n_columns),
        index_col=False,
        dtype=dict.fromkeys(text_columns, str) or None,
        skip_blank_lines=False,
        skipinitialspace=b" " in text,
        keep_default_na=not keeps_words,
        na_values=[""] if keeps_words else None,
        low_memory=False,  # or pandas would parse in parts, and warn where their types differ
    )


def _fault_in(block: _Block, layout: TextLayout) -> InputError:
    """Of a block that pandas cannot parse: a row that is too long, or else an open quote."""
    for record in _records(block, layout):
        _refuse_swallowed_rows(record, layout)
        if len(record.cells) > layout.width:
            return InputError(
                f"Line {record.first_line} has {len(record.cells)} cells, where the table has "
                f"{layout.width} columns. Remove the extra cells, or put quotes around a text "
                "that holds the separator."
            )
    return _open_quote(record.first_line)


def _open_quote(line: int) -> InputError:
    return InputError(f'Line {line} has an open quote. Remove that ", or close it on its line.')


def _refuse_short_rows(cells: pd.DataFrame) -> None:
    """Between spaces, an empty cell would shift the rest of its row into the wrong columns."""
    is_short = (cells.iloc[:, 0].notna() & cells.iloc[:, -1].isna()).to_numpy()
    if is_short.any():
        line = cells.index[is_short.argmax()]
        raise InputError(
            f"Line {line} has fewer than {cells.shape[1]} cells. Write NA for a missing one."
        )
