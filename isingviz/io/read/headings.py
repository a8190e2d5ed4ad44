"""What the rows between a text's header and its data say, as in the export of a survey."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace

from isingviz.base.wording import listing
from isingviz.io.read.layout import TextLayout
from isingviz.io.read.splitting import Row
from isingviz.io.read.table import RawTable

# Qualtrics writes a third row of such cells. These ids, in lower case, are its own records.
_IMPORT_ID = re.compile(r'\{"ImportId":"([^"]*)"')
_OWN_RECORDS = re.compile(
    "(start|end|recorded)date|status|ipaddress|progress|duration|finished|_?re(cord|sponse)id"
    "|recipient.*|externaldatareference|location.*|distributionchannel|userlanguage"
)


def with_headings(table: RawTable, layout: TextLayout) -> RawTable:
    """With the columns' labels, and a note on the lines that were taken for no data."""
    if layout.title_lines:
        table = table.with_note(f"Skipped {_lines(layout.title_lines)}, above the table.")
    if not layout.header or not layout.subheadings:
        return table
    labels: dict[Hashable, str] = {}
    bookkeeping = []
    for row in layout.subheadings.values():
        for name, cell in _by_name(layout.header, row):
            found = _IMPORT_ID.match(cell)
            if found is None:
                labels.setdefault(name, cell)
            elif _OWN_RECORDS.fullmatch(found[1].casefold()):
                bookkeeping.append(name)
    table = replace(table, labels=labels, bookkeeping=tuple(bookkeeping))
    return table.with_note(
        f"The names are in line {layout.header_line + 1}. What is in "
        f"{_lines(list(layout.subheadings))} describes the columns, and is no data."
    )


def _by_name(header: Row, row: Row) -> list[tuple[str, str]]:
    return [(name, cell) for name, cell in zip(header, row, strict=True) if name and cell]


def _lines(lines: Sequence[int]) -> str:
    numbers = listing(line + 1 for line in lines)
    return f"line {numbers}" if len(lines) == 1 else f"lines {numbers}"
