"""Measurements cut in two, for the option `binarise`."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from isingviz.base.errors import InputError
from isingviz.base.wording import listing
from isingviz.core.decoding.cells import meaning, meanings
from isingviz.core.decoding.count_column import COUNT_NAMES
from isingviz.core.names import unnamed_column
from isingviz.core.variable import Level
from isingviz.io.read.options import ReadOptions
from isingviz.io.read.stages.numbers import LONGEST_CHANCE_RUN, numbers_in
from isingviz.io.read.table import RawTable

_NEVER_CUT = {*COUNT_NAMES, "id", unnamed_column(0)}  # the last is a saved index
_MOST_CUTS_LISTED = 30


def cut_measurements(table: RawTable, options: ReadOptions) -> RawTable:
    """Make each numeric column "high" above its cut and "low" elsewhere, and note the cuts."""
    if options.binarise is None:
        return table
    rule = _checked_rule(options.binarise)
    gaps = meanings(options.missing)
    cells = table.cells.copy(deep=False)
    cuts = []
    for name, column in table.cells.items():
        numbers = numbers_in(column, gaps)
        if numbers is None or _is_bookkeeping(name, numbers):
            continue
        cut = _cut_of(numbers, rule)
        if cut is None:
            continue
        halves = pd.Series(np.where(numbers > cut, "high", "low"), cells.index)
        cells[name] = halves.where(np.isfinite(numbers))
        cuts.append(f"{name} ({cut:.4g})")
    if not cuts:
        return table.with_note("No column needed cutting.")
    note = f"High means above the cut, in {listing(cuts, _MOST_CUTS_LISTED)}."
    return table.with_cells(cells).with_note(note)


def _checked_rule(binarise: object) -> Level:
    rule = meaning(binarise)
    if rule is None or (isinstance(rule, str) and rule not in ("median", "mean")):
        raise InputError(f"binarise must be median, mean or a number, not {binarise!r}.")
    return rule


def _cut_of(numbers: np.ndarray, rule: Level) -> float | None:
    """The value above which the column is high, or None if it is binary already."""
    distinct = np.unique(numbers[np.isfinite(numbers)])
    if len(distinct) <= 2:
        return None
    if isinstance(rule, float):
        return rule
    if rule == "mean":
        return float(np.nanmean(numbers))
    median = float(np.nanmedian(numbers))
    # Nothing lies above a median that is the largest value.
    return float(distinct[-2]) if median == distinct[-1] else median


def _is_bookkeeping(name: Hashable, numbers: np.ndarray) -> bool:
    """Counts and ids are no measurements. Ids are whole numbers that rise, or leave no gap."""
    if str(name).casefold() in _NEVER_CUT:
        return True
    if len(numbers) <= LONGEST_CHANCE_RUN or not np.isfinite(numbers).all():
        return False
    if (numbers % 1 != 0).any():
        return False
    return bool((np.diff(numbers) > 0).all() or (np.diff(np.sort(numbers)) == 1).all())
