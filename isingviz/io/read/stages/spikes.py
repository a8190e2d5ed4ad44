"""Spike times in bins, for the option `bin_width`."""

import re
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
import pandas as pd

from isingviz.base.errors import InputError, Question
from isingviz.base.wording import listing
from isingviz.core.decoding.cells import FAMILIAR_CODINGS, meanings
from isingviz.core.names import checked_names
from isingviz.core.rows import Rows
from isingviz.core.samples import Samples
from isingviz.core.variable import binary_variables
from isingviz.io.read import limits
from isingviz.io.read.options import ReadOptions
from isingviz.io.read.stages.numbers import LONGEST_CHANCE_RUN, numbers_in
from isingviz.io.read.table import SPIKE, RawTable

_ROWS_COMPARED = 1000  # a limit on the work of seeing whether a table holds times
_NUDGE = 1e-9  # of a bin, so that a time on its edge is not rounded into the one before

NumericColumns = dict[Hashable, np.ndarray]


class _Spikes(NamedTuple):
    """The unit and the time of each spike, and words on how the table held them."""

    units: np.ndarray
    times: np.ndarray
    arrangement: str


def ask_about_spike_times(table: RawTable, options: ReadOptions) -> None:
    """Raise a `Question` if the table holds times, and the options say nothing of numbers."""
    if table.cells.index.name == SPIKE:
        finding = "The file holds spike times"
    elif not options.expects_numbers and _looks_like_times(table.cells.head(_ROWS_COMPARED)):
        finding = "The table seems to hold spike times"
    else:
        return
    raise Question(
        f"{finding}, which must be put into bins. Set the option `bin_width` to the length of a "
        "bin, in the unit of those times: 20 ms is usual, which is 0.02 if they are seconds.",
        "bin_width",
    )


def _looks_like_times(cells: pd.DataFrame) -> bool:
    """A column of rising times for each unit, or one of units beside one of their rising times."""
    times = []
    others = []
    for name, column in cells.items():
        numbers = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
        known = numbers[np.isfinite(numbers)]
        if column.count() <= 2 or (len(known) and _is_row_number(name, known)):
            continue
        if len(np.unique(known)) > max(2, len(known) / 2):
            times.append(numbers)
        else:
            others.append(column)
        if len(others) > 1:  # as in any table of samples
            return False
    if len(times) == 1 and len(others) == 1:
        values = meanings(others[0].dropna())
        if _are_whole(times[0]) and any(values == set(coding) for coding in FAMILIAR_CODINGS):
            return False  # an id beside a variable
        units = pd.factorize(others[0])[0]
        return all(_never_falls(times[0][units == unit]) for unit in np.unique(units))
    return len(times) > 1 and not others and all(map(_is_rising, times))


def _are_whole(numbers: np.ndarray) -> bool:
    return bool((numbers == np.floor(numbers)).all())


def _never_falls(numbers: np.ndarray) -> bool:
    return not (numbers[1:] < numbers[:-1]).any()


def bin_spikes(table: RawTable, options: ReadOptions) -> Samples:
    """A unit is +1 in each bin in which it fires. Bins lie on multiples of their width."""
    if options.describes_rows or options.counts is not None or options.binarise is not None:
        raise InputError(
            "Spike times, read with `bin_width`, take no `group`, `counts` or `binarise`, and no "
            "`covariates`, `weights`, `cluster` or `series`."
        )
    table.check_names()
    spikes = _find_spikes(_without_gaps(table.cells, options.missing))
    if table.cells.index.name == SPIKE:
        names = table.cells["unit"].cat.categories
        column_of_spike = spikes.units
    else:
        column_of_spike, names = pd.factorize(spikes.units, sort=True)
    bins = np.floor(spikes.times / options.bin_width + _NUDGE)
    first_bin = _first_bin(bins)
    n_rows = bins.max() - first_bin + 1
    limits.check(n_rows=n_rows, n_variables=len(names), n_bytes=n_rows * len(names))

    row_of_spike = (bins - first_bin).astype(np.int64)
    spins = np.full((int(n_rows), len(names)), -1, np.int8)
    spins[row_of_spike, column_of_spike] = 1
    variables = binary_variables(checked_names(names, len(names)))
    note = (
        f"{len(spikes.times):,} spikes, {spikes.arrangement}, in bins of {options.bin_width:g}; "
        "a bin with a spike is +1."
    )
    rows = Rows.single(len(spins), options.independent)
    return Samples.trusted(spins, variables, rows, notes=[note])


def _first_bin(bins: np.ndarray) -> float:
    """That of time 0, unless the silence before the first spike is longer than any later one."""
    occupied = np.unique(bins)
    is_from_zero = 0 <= occupied[0] < np.diff(occupied).max(initial=0)
    return 0.0 if is_from_zero else float(occupied[0])


def _without_gaps(cells: pd.DataFrame, missing: tuple[object, ...]) -> pd.DataFrame:
    """In a pair of columns, a gap takes its whole row with it."""
    is_gap = cells.isin([*missing, *meanings(missing)])
    if cells.shape[1] == 2:
        return cells[~is_gap.any(axis=1)]
    return cells.mask(is_gap)


def _find_spikes(cells: pd.DataFrame) -> _Spikes:
    """From a column of rising times for each unit, or from a column of units and one of times."""
    if cells.isna().all(axis=None):
        raise InputError("The table holds no spike times.")
    if cells.index.name == SPIKE:
        return _Spikes(cells["unit"].to_numpy(), cells["time"].to_numpy(), "listed for each unit")
    numeric: NumericColumns = {}
    for name, column in cells.items():
        numbers = numbers_in(column)
        if numbers is None:
            continue
        if _is_row_number(name, numbers):
            cells = cells.drop(columns=name)
        else:
            numeric[name] = numbers
    n_rising = sum(_is_rising(numbers) for numbers in numeric.values())
    if numeric and n_rising == cells.shape[1]:
        return _spikes_by_column(cells, numeric)
    return _spikes_by_row(cells, numeric)


def _is_row_number(name: Hashable, numbers: np.ndarray) -> bool:
    counts_up = np.array_equal(numbers - numbers[0], np.arange(len(numbers)))
    return counts_up and (len(numbers) > LONGEST_CHANCE_RUN or str(name).startswith("unnamed"))


def _is_rising(numbers: np.ndarray) -> bool:
    return bool((np.diff(numbers[np.isfinite(numbers)]) > 0).all())


def _spikes_by_column(cells: pd.DataFrame, numeric: NumericColumns) -> _Spikes:
    times = np.concatenate(list(numeric.values()))
    units = np.repeat(cells.columns.to_numpy(), len(cells))
    is_spike = np.isfinite(times)
    return _Spikes(units[is_spike], times[is_spike], "with a column for each unit")


def _spikes_by_row(cells: pd.DataFrame, numeric: NumericColumns) -> _Spikes:
    time_column = _time_column(cells, numeric)
    times = numeric[time_column]
    units = cells.drop(columns=[time_column]).iloc[:, 0]
    incomplete = cells.index[units.isna() | ~np.isfinite(times)]
    if len(incomplete):
        raise InputError(
            f"The spike in {cells.index.name} {incomplete[0]} lacks its unit or its time."
        )
    if pd.api.types.is_float_dtype(units) and (units == units.round()).all():
        units = units.astype(np.int64)  # so that unit 3 is not named 3.0
    return _Spikes(units.to_numpy(), times, f"timed by the column {time_column}")


def _time_column(cells: pd.DataFrame, numeric: NumericColumns) -> Hashable:
    """Of two columns, the one named as a time, or else the one with more distinct values."""
    found = [name for name in numeric if re.search(r"time|^t$", str(name).casefold())]
    if not found:
        n_distinct = cells.nunique()
        found = [name for name in numeric if n_distinct[name] == n_distinct.max()]
    if cells.shape[1] != 2 or len(found) != 1:
        raise InputError(
            "Spike times need a column of units and a column of times, or a column of rising times "
            f"for each unit. These columns are {listing(cells.columns)}: `exclude` any others, and "
            "name one time."
        )
    return found[0]
