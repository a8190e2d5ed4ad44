"""Spreadsheets. They go through text, so that titles and headers are found as in any table."""

import csv
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from isingviz.io.read import limits
from isingviz.io.read.formats.parts import chosen_part
from isingviz.io.read.formats.text import HEAD_LINES, read_text
from isingviz.io.read.options import ReadOptions
from isingviz.io.read.table import RawTable

_XML_BYTES_OF_CELL = 30  # about, as in <c r="B12" t="n"><v>1</v></c>


def read_sheet(path: Path, options: ReadOptions) -> RawTable:
    import openpyxl

    with zipfile.ZipFile(path) as archive:
        n_bytes = sum(member.file_size for member in archive.infolist())
    limits.check(sheet_cells=n_bytes // _XML_BYTES_OF_CELL)
    with (
        closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book,
        tempfile.TemporaryDirectory() as folder,
    ):
        filled = _filled_sheets(book)
        tables = {name: sheet for name, sheet in filled.items() if _may_be_table(sheet)}
        offered = tables if tables and options.array is None else filled
        sheet = chosen_part(offered, options.array, "sheet")
        text_path = Path(folder, "sheet.tsv")
        _write_as_text(sheet, text_path)
        table = read_text(text_path, ReadOptions(header=options.header, counts=options.counts))
    return table.with_note(f"Read the sheet {sheet.title}.") if len(filled) > 1 else table


def _filled_sheets(book: Any) -> dict[str, Any]:
    filled = {}
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # the size that a file states may be wrong
        if any(any(row) for row in _first_rows(sheet)):
            filled[sheet.title] = sheet
    return filled


def _may_be_table(sheet: Any) -> bool:
    """Samples hold numbers, or words that recur. A sheet of remarks holds neither."""
    cells = [cell for row in _first_rows(sheet) for cell in row if cell is not None]
    return len(set(cells)) < len(cells) or any(isinstance(cell, int | float) for cell in cells)


def _first_rows(sheet: Any) -> Iterator[tuple[Any, ...]]:
    return sheet.iter_rows(max_row=HEAD_LINES, values_only=True)


def _write_as_text(sheet: Any, path: Path) -> None:
    """Every row gets the width of the first ones. A filled cell beyond that makes it too long."""
    width = max(len(row) for row in _first_rows(sheet))
    n_cells = 0
    with path.open("w", encoding="utf-8", newline="") as text:
        writer = csv.writer(text, delimiter="\t")
        for row in sheet.iter_rows(values_only=True):
            n_cells += max(len(row), width)
            limits.check(sheet_cells=n_cells)
            padding = [None] * (width - len(row))
            beyond = [cell for cell in row[width:] if cell is not None]
            writer.writerow([*row[:width], *padding, *beyond])
