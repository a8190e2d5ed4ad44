"""Columns in which an empty cell may mean no, for the option `blank`."""

from dataclasses import replace

import numpy as np
import pandas as pd

from isingviz.base.errors import Question
from isingviz.base.wording import listing
from isingviz.io.read import limits
from isingviz.io.read.options import ReadOptions
from isingviz.io.read.table import LINE, RawTable

_SHARE_UNTICKED = 0.02  # at least; with fewer empty cells, a column is a constant with gaps


def fill_tick_boxes(table: RawTable, options: ReadOptions) -> RawTable:
    """Make tick boxes "yes" and "no" if the option says so, and ask if it says nothing."""
    if options.blank == "missing":
        return table
    boxes = [name for name, column in table.cells.items() if _is_tick_box(column)]
    if not boxes:
        return table
    n_columns = table.cells.shape[1]
    if options.blank is None:
        if len(boxes) == 1 and n_columns > 2:  # one among many is no pattern
            return table
        limits.ask_orientation(table.cells.shape, options.variables)
        raise Question(
            f"The columns {listing(boxes)} hold one value or nothing, as tick boxes do. Set the "
            "option `blank` to no, or to missing.",
            "blank",
            ["no", "missing"],
        )

    # A sample without a tick leaves an empty line, unless it has a count or a group to show.
    if table.has_lines and len(boxes) == n_columns and not table.aside:
        cells = table.cells.reindex(table.cells.index.union(table.empty_lines).rename(LINE))
        table = replace(table, empty_lines=())
    else:
        cells = table.cells.copy(deep=False)
    for name in boxes:
        cells[name] = np.where(cells[name].isna(), "no", "yes")
    n_empty = len(cells) - len(table.cells)
    on_lines = f"; {n_empty:,} empty lines are samples too" if n_empty else ""
    note = f"Empty cells are no in {listing(boxes)}{on_lines}."
    return table.with_cells(cells).with_note(note)


def _is_tick_box(column: pd.Series) -> bool:
    return column.hasnans and column.nunique() == 1 and column.isna().mean() > _SHARE_UNTICKED
