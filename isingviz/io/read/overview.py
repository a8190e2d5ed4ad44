"""What each column of a file holds, and what reading made of it."""

from collections.abc import Collection, Hashable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from isingviz.base.errors import InputError
from isingviz.core.decoding.cells import meaning, meanings
from isingviz.core.decoding.count_column import counts_or_nan
from isingviz.core.decoding.table import decode_table
from isingviz.core.samples import Samples
from isingviz.core.variable import Level, Variable
from isingviz.io.read.formats import read_table
from isingviz.io.read.options import ReadOptions
from isingviz.io.read.stages.measurements import cut_measurements
from isingviz.io.read.stages.numbers import read_decimals
from isingviz.io.read.stages.shape import orient, split_bit_strings
from isingviz.io.read.stages.tick_boxes import fill_tick_boxes
from isingviz.io.read.table import RawTable

VARIABLE = "variable"
COUNTS = "counts"
LEFT_OUT = "left out"
SPIKE_TIMES = "spike times"
# The options of `read_samples` that name columns, with the role that each gives them.
ROLE_OF_OPTION = {
    "group": "group",
    "covariates": "covariate",
    "weights": "weight",
    "cluster": "cluster",
    "series": "series",
    "counts": COUNTS,
    "exclude": LEFT_OUT,
}
ROLE_SEPARATOR = " and "  # between the roles of a column that has several
MOST_COLUMNS = 3000  # a limit on the work, since a table on its side has one for each sample
_MOST_VALUES = 4  # that are kept of a column


class Column(NamedTuple):
    """One column of a file, or a variable that reading made from several.

    Attributes:
        role: `VARIABLE`, `SPIKE_TIMES` or one of `ROLE_OF_OPTION`. It is None where only reading
            could tell, and the file could not be read.
        values: all its distinct values, or else the lowest few and the highest. Gaps are none.
        variable: what it is in the samples, where a column without a header has another number.
        is_in_file: whether the options of reading can name it.
        label: what the file says of it beside its name, such as the text of a question.
    """

    name: Hashable
    role: str | None
    values: tuple[Level, ...]
    n_values: int
    n_missing: int
    variable: Variable | None = None
    is_in_file: bool = True
    label: str = ""


class Overview(NamedTuple):
    """`n_unlisted` counts the columns beyond `MOST_COLUMNS`."""

    columns: tuple[Column, ...] = ()
    n_unlisted: int = 0


def describe_samples(samples: Samples) -> Overview:
    """Their variables, for samples whose file is not at hand."""
    return _cut_short(_variables_of(samples))


def table_to_describe(path: Path, options: ReadOptions) -> RawTable | None:
    """The file's columns, before any has a role. None if the file gives none with these options."""
    try:
        table = split_bit_strings(read_table(path, options), options)
        return read_decimals(orient(table, options), options)
    except InputError:
        return None


def describe_table(
    table: RawTable | None, options: ReadOptions, samples: Samples | None
) -> Overview:
    """`samples` are what `read_samples` gave with these options, or None if it refused."""
    if table is None:
        return Overview()
    roles = _given_roles(table, options)
    gaps = meanings(options.missing)
    listed = table.cells.iloc[:, :MOST_COLUMNS]
    columns = [
        _summary(name, cells, gaps)._replace(label=table.labels.get(name, ""))
        for name, cells in listed.items()
    ]
    if samples is None:
        columns = [_unread(column, roles, options) for column in columns]
    else:
        columns = _as_read(columns, table, roles=roles, options=options, samples=samples)
    return _cut_short(columns, n_skipped=table.cells.shape[1] - listed.shape[1])


def _cut_short(columns: list[Column], n_skipped: int = 0) -> Overview:
    listed = tuple(columns[:MOST_COLUMNS])
    return Overview(listed, max(n_skipped, len(columns) - len(listed)))


def _variables_of(samples: Samples) -> list[Column]:
    columns = []
    for variable, spins in zip(samples.variables, samples.spins.T, strict=True):
        n_missing = int(samples.counts[spins == 0].sum()) if samples.n_missing else 0
        levels = variable.levels
        columns.append(
            Column(
                variable.name,
                VARIABLE,
                levels,
                len(levels),
                n_missing,
                variable,
                is_in_file=False,
                label=variable.label,
            )
        )
    return columns


def _given_roles(table: RawTable, options: ReadOptions) -> dict[Hashable, str]:
    wanted: dict[str, Iterable[object]] = {
        option: [column] for option, column in options.role_columns.items()
    }
    wanted |= {"covariates": options.covariates, "exclude": options.exclude}
    if options.names_count_column:
        wanted["counts"] = [options.counts]
    roles: dict[Hashable, list[str]] = {}
    for option, role in ROLE_OF_OPTION.items():
        with suppress(InputError):  # reading has said which column is not there
            for name in table.columns_named(wanted.get(option, ())):
                roles.setdefault(name, []).append(role)
    return {name: ROLE_SEPARATOR.join(each) for name, each in roles.items()}


def _summary(name: Hashable, cells: pd.Series, gaps: Collection[Level | None]) -> Column:
    """The column's values and gaps, without a role."""
    codes, spellings = pd.factorize(cells)
    if spellings.dtype.kind in "iuf":  # measurements have too many values to take one by one
        numbers = np.asarray(spellings, float)
        is_value = ~np.isin(numbers, [gap for gap in gaps if isinstance(gap, float)])
        values = np.sort(numbers[is_value]).tolist()
    else:
        meant = [meaning(spelling, gaps) for spelling in spellings]
        is_value = np.array([value is not None for value in meant], bool)
        values = sorted(set(meant) - {None}, key=lambda value: (isinstance(value, str), value))
    n_present = np.count_nonzero(is_value[codes[codes >= 0]])
    kept = values if len(values) <= _MOST_VALUES else [*values[: _MOST_VALUES - 1], values[-1]]
    return Column(name, None, tuple(kept), len(values), len(cells) - int(n_present))


def _unread(column: Column, roles: dict[Hashable, str], options: ReadOptions) -> Column:
    if column.name in roles:
        return column._replace(role=roles[column.name])
    is_variable = column.n_values == 2 and options.bin_width is None
    return column._replace(role=VARIABLE if is_variable else None)


def _as_read(
    columns: list[Column],
    table: RawTable,
    *,
    roles: dict[Hashable, str],
    options: ReadOptions,
    samples: Samples,
) -> list[Column]:
    """The columns with their roles, and then the variables that are no column."""
    variables = {each.name: each for each in _variables_of(samples)}
    if options.bin_width is None:
        roles = _found_counts(table, options, samples) | roles
        sources = _sources_of_variables(table, roles=roles, options=options, samples=samples)
    else:
        sources = list(variables) if _has_column_for_each_unit(columns, samples) else []
    made = {
        source: variables.pop(name) for source, name in zip(sources, samples.names, strict=False)
    }

    unused = SPIKE_TIMES if options.bin_width is not None and not sources else LEFT_OUT
    described = []
    for column in columns:
        if column.name in made:
            read = made[column.name]
            column = column._replace(
                role=VARIABLE, n_missing=read.n_missing, variable=read.variable
            )
        else:
            column = column._replace(role=roles.get(column.name, unused))
        described.append(column)
    return [*described, *variables.values()]


def _has_column_for_each_unit(columns: list[Column], samples: Samples) -> bool:
    """Otherwise the units are the values of one column, which may be numbered as columns are."""
    units = set(samples.names)
    is_listed = any(set(column.values) == units for column in columns)
    return not is_listed and units <= {column.name for column in columns}


def _found_counts(table: RawTable, options: ReadOptions, samples: Samples) -> dict[Hashable, str]:
    """The column that reading took for the counts without being told: it sums to the samples."""
    if options.counts is not None or table.cells.shape[1] == samples.n_spins:
        return {}
    if table.has_header:
        variables = set(samples.names)
        suspects = [name for name in table.cells.columns if name not in variables]
    else:
        suspects = list(table.cells.columns[[0, -1]])  # of a histogram, and beside bit strings
    if not samples.rows.is_counted:
        suspects = [] if table.has_header else suspects[:1]  # a histogram's may all be 1
    for name in suspects:
        if counts_or_nan(table.cells[name]).sum() == samples.n_samples:
            return {name: COUNTS}
    return {}


def _sources_of_variables(
    table: RawTable, *, roles: dict[Hashable, str], options: ReadOptions, samples: Samples
) -> list[Hashable]:
    """The column of each variable. Without a header, reading may have numbered them afresh."""
    if table.has_header or options.exclude or options.describes_rows:
        return list(samples.names)
    table = table.with_cells(table.cells.drop(columns=list(roles)))
    if table.cells.shape[1] == samples.n_spins:
        return list(table.cells.columns)
    table = cut_measurements(fill_tick_boxes(table, options), options)
    return decode_table(table.cells, missing=options.missing, find_counts=False).names
