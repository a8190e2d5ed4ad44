"""The column that splits the rows into groups."""

import numpy as np
import pandas as pd

from isingviz.base.errors import InputError
from isingviz.core.decoding.cells import meaning, meanings
from isingviz.core.rows import NO_GROUP, Grouping
from isingviz.core.variable import Level, shown_level
from isingviz.io.read.options import ReadOptions
from isingviz.io.read.table import RawTable

_ROLE = "group"
_MOST_GROUPS = 20  # a limit, which also catches a column of ids chosen by mistake


def set_group_aside(table: RawTable, options: ReadOptions) -> RawTable:
    if options.group is None:
        return table
    return table.set_aside(_ROLE, table.column_named(options.group))


def grouping_of(table: RawTable, options: ReadOptions) -> Grouping | None:
    """A group for each value of the column set aside, whatever its letter case or padding."""
    column = table.column_for(_ROLE)
    if column is None:
        return None
    spelling_of_row, spellings = pd.factorize(column, use_na_sentinel=False)
    gaps = meanings(options.missing)
    values = [meaning(spelling, gaps) for spelling in spellings]
    groups = sorted({value for value in values if value is not None}, key=str)
    if not 2 <= len(groups) <= _MOST_GROUPS:
        raise InputError(
            f"A `group` needs 2 to {_MOST_GROUPS} values, and {column.name} has {len(groups):,}."
        )
    labels = tuple(_label(group, spellings[values.index(group)]) for group in groups)
    code_of_spelling = [NO_GROUP if value is None else groups.index(value) for value in values]
    return Grouping(str(column.name), labels, np.array(code_of_spelling)[spelling_of_row])


def _label(value: Level, first_spelling: object) -> str:
    return str(first_spelling).strip() if isinstance(value, str) else shown_level(value)
