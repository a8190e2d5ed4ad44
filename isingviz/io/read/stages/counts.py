"""Which column counts the rows: the one named, the first of a histogram, or one to ask about."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from isingviz.base.errors import InputError, Question
from isingviz.core.decoding.count_column import (
    count_column_note,
    counts_in,
    counts_or_nan,
    find_count_column,
)
from isingviz.core.decoding.decoded import Decoded
from isingviz.core.decoding.table import decode_table
from isingviz.core.decoding.totals import is_total
from isingviz.core.distinct import row_keys
from isingviz.core.variable import SPIN_LEVELS
from isingviz.io.read.options import NO_COUNTS, ReadOptions
from isingviz.io.read.stages.numbers import LONGEST_CHANCE_RUN
from isingviz.io.read.table import RawTable

_ROLE = "counts"
# Names that only suggest counts. Those in `COUNT_NAMES` are taken without a question.
_SUGGESTIVE_NAMES = {
    "n",
    "freq",
    "frequency",
    "weight",
    "weights",
    "occurrences",
    "shots",
    "reads",
    "cnt",
    "n_obs",
    "nobs",
    "multiplicity",
}
_SHARE_OF_WHOLE_NUMBERS = 0.7  # of a column of counts, which a few bad cells must not hide
_SHARE_SEEN_ONCE = 0.3  # of the rows of a histogram of many spins, at least
_ROUNDING_OF_SHARES = 0.02  # how far from 1 their sum may be
_ROWS_COMPARED = 999  # a limit on the work of seeing how a column is coded


def set_counts_aside(table: RawTable, options: ReadOptions) -> RawTable:
    if not options.names_count_column:
        return table
    name = table.column_named(options.counts)
    return table.set_aside(_ROLE, name).with_note(count_column_note(name))


def given_counts(table: RawTable) -> np.ndarray | None:
    """Those of the column set aside, if there is one."""
    column = table.column_for(_ROLE)
    return None if column is None else counts_in(column)


def decode_histogram(table: RawTable, options: ReadOptions) -> Decoded | None:
    """A LANL histogram has no header, a column of counts, and then distinct rows of +-1."""
    is_told_otherwise = (
        options.counts is not None or options.describes_rows or options.expects_numbers
    )
    if is_told_otherwise or table.has_header or table.cells.shape[1] < 2:
        return None
    first_column = table.cells.iloc[:, 0]
    if not _may_be_counts(counts_or_nan(first_column)):
        return None
    decoded = decode_table(table.cells.iloc[:, 1:], missing=options.missing)
    is_coded_as_spins = all(variable.levels == SPIN_LEVELS for variable in decoded.variables)
    is_whole = not decoded.left_out and decoded.spins.all()
    if not (is_coded_as_spins and is_whole and _are_distinct(decoded.spins)):
        return None
    note = "Read as a LANL histogram: the first column counts the rows."
    return decoded._replace(counts=counts_in(first_column), notes=(note, *decoded.notes))


def ask_about_counts(table: RawTable, decoded: Decoded) -> None:
    """Raise a `Question` if a table that was decoded without counts may have some after all."""
    cells = table.cells
    suspects = _suspects_left_out(table, decoded)
    suspects += [name for name in cells.columns if str(name).casefold() in _SUGGESTIVE_NAMES]
    if not table.has_header:
        suspects.append(cells.columns[0])
    for name in suspects:
        if _is_coded_like_the_variables(name, cells, decoded):
            continue
        numbers = counts_or_nan(cells[name])
        if name in decoded.left_out and is_total(cells[name], decoded.spins):
            continue
        if (numbers > 1).any() and _may_be_counts(numbers):
            raise Question(
                f"Column {name} may count the rows, or may be an id or a measurement. Set the "
                f"option `counts` to {name} or to {NO_COUNTS}, or `exclude` it, or name it as "
                "the `weights`.",
                "counts",
                [name, NO_COUNTS],
            )


def ask_about_named_counts(table: RawTable, decoded: Decoded) -> None:
    """Raise a `Question` if rows with a column named "count" are no histogram.

    Then they repeat, and have something that a histogram has not: an id, or counts of 0.
    """
    name = find_count_column(table.cells)
    if name is None or name == "num_occurrences" or table.aside or decoded.counts is None:
        return
    if (decoded.left_out or not decoded.counts.all()) and not _are_distinct(decoded.spins):
        raise Question(
            f"Column {name} may count the rows, or may be a score or a measurement, since rows "
            f"repeat. Set the option `counts` to {name} or to {NO_COUNTS}.",
            "counts",
            [name, NO_COUNTS],
        )


def _suspects_left_out(table: RawTable, decoded: Decoded) -> list[Hashable]:
    """Those columns that are no variables and may be the counts of a histogram."""
    if not decoded.left_out:
        return []
    if not _are_distinct(decoded.spins):
        return [] if table.has_header else list(decoded.left_out)
    suspects = []
    for name in decoded.left_out:
        numbers = pd.to_numeric(table.cells[name], errors="coerce")
        if numbers.min() >= 0 and np.isclose(numbers.sum(), 1, atol=_ROUNDING_OF_SHARES):
            raise InputError(
                f"Column {name} holds shares of the samples. Turn them into counts, or `exclude` "
                "it."
            )
        is_often_one = numbers.min() == 1 and (numbers == 1).mean() > _SHARE_SEEN_ONCE
        if is_often_one or not table.has_header or _samples_would_repeat(*decoded.spins.shape):
            suspects.append(name)
    return suspects


def _samples_would_repeat(n_rows: int, n_spins: int) -> bool:
    """The birthday problem: n^2 / 2 pairs of rows, each equal with a chance of 2^-N or more.

    If over two pairs should be equal, then rows that are all distinct betray a histogram.
    """
    return bool(n_spins < 2 * np.log2(n_rows) - 2)


def _is_coded_like_the_variables(name: Hashable, cells: pd.DataFrame, decoded: Decoded) -> bool:
    """Counts may happen to take two values, such as 1 and 2. Then the variables would not."""
    names = decoded.names
    if name not in names:
        return False
    last_variable = cells[names[-1]].head(_ROWS_COMPARED)
    return bool((counts_or_nan(last_variable) > 1).any())


def _may_be_counts(numbers: np.ndarray) -> bool:
    """Whether a column, as `counts_or_nan` gives it, is mostly counts and no running index."""
    is_count = ~np.isnan(numbers)
    if _is_evenly_spaced_index(numbers[is_count]):
        return False
    if (numbers == 1).all():
        return True
    return bool((numbers > 1).any() and is_count.mean() > _SHARE_OF_WHOLE_NUMBERS)


def _is_evenly_spaced_index(numbers: np.ndarray) -> bool:
    """A short index must count up by 1. A long one shows with any step, and even when shuffled."""
    if len(numbers) > LONGEST_CHANCE_RUN:
        numbers = np.sort(numbers)
    steps = np.diff(numbers)
    if not len(steps) or steps[0] <= 0 or (steps != steps[0]).any():
        return False
    return bool(steps[0] == 1 or len(steps) > LONGEST_CHANCE_RUN)


def _are_distinct(spins: np.ndarray) -> bool:
    keys = np.sort(row_keys(spins))
    return bool((keys[1:] != keys[:-1]).all())
