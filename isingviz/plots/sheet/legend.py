"""The legend and the key, in rows below the network. Lengths are in points."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from isingviz.plots.fonts import text_width
from isingviz.plots.sheet.marks import NOTE_SIZE, Line, Shape, Sheet, Text

SAMPLE_REACH = 9.0  # of an entry's marks, to each side of the origin
MARGIN = 5.0  # around all that is drawn
_ROW = 1.45 * NOTE_SIZE
_BEFORE_BLOCK = 4.0
_BEFORE_TEXT = 4.0
_BETWEEN_ENTRIES = 8.0


class Entry(NamedTuple):
    """What some marks mean. They are drawn around the origin."""

    meaning: str
    marks: Sequence[Line | Shape] = ()


def add_entries(sheet: Sheet, entries: Sequence[Entry]) -> None:
    """Lengthen the sheet by as many rows as these need."""
    if entries:
        sheet.bottom -= _BEFORE_BLOCK
    x = np.inf
    for meaning, marks in entries:
        indent = 2 * SAMPLE_REACH + _BEFORE_TEXT if marks else 0
        first_line, *further_lines = _wrapped(meaning, sheet.width - 2 * MARGIN - indent)
        width = indent + text_width(first_line, NOTE_SIZE)
        if further_lines or x + width > sheet.right - MARGIN:
            x = sheet.left + MARGIN
            sheet.bottom -= _ROW
        y = _last_row(sheet)
        for mark in marks:
            moved = mark.points + np.array([x + SAMPLE_REACH, y])
            if isinstance(mark, Line):
                sheet.lines.append(mark._replace(points=moved))
            else:
                sheet.symbols.append(mark._replace(points=moved))
        sheet.notes.append(Text(x + indent, y, first_line))
        for line in further_lines:
            sheet.bottom -= _ROW
            sheet.notes.append(Text(x + indent, _last_row(sheet), line))
        x = np.inf if further_lines else x + width + _BETWEEN_ENTRIES


def add_key(sheet: Sheet, key: Mapping[str, str]) -> None:
    """Lengthen the sheet by a list of each label and its full name, in as many columns as fit."""
    if not key:
        return
    room = sheet.width - 2 * MARGIN
    indent = max(text_width(label, NOTE_SIZE) for label in key) + _BEFORE_TEXT
    longest = max(text_width(name, NOTE_SIZE) for name in key.values())
    n_columns = int(np.clip(room // (indent + longest + _BETWEEN_ENTRIES), 1, len(key)))
    column_width = room / n_columns
    indent = min(indent, column_width / 2)
    labels = sorted(key, key=str.casefold)

    top = _last_row(sheet) - _BEFORE_BLOCK - _ROW
    for column, members in enumerate(np.array_split(np.arange(len(labels)), n_columns)):
        x = sheet.left + MARGIN + column * column_width
        y = top
        for label in (labels[member] for member in members):
            cells = {x: _wrapped(label, indent), x + indent: _wrapped(key[label], room - indent)}
            for left, lines in cells.items():
                sheet.notes += [Text(left, y - row * _ROW, line) for row, line in enumerate(lines)]
            y -= _ROW * max(map(len, cells.values()))
        sheet.bottom = min(sheet.bottom, y + _ROW / 2 - MARGIN)


def _last_row(sheet: Sheet) -> float:
    return sheet.bottom + MARGIN + _ROW / 2


def _wrapped(text: str, width: float) -> list[str]:
    """Lines that are no wider than `width`."""
    n_letters = len(text)
    lines = [text]
    while (widest := max(text_width(line, NOTE_SIZE) for line in lines)) > width and n_letters > 1:
        n_letters = max(int(n_letters * width / widest), 1)
        lines = textwrap.wrap(text, n_letters)
    return lines
