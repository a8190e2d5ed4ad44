"""From a table in any two-valued coding to spins, saying what was understood and left out."""

from collections import Counter
from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from isingviz.base.errors import InputError
from isingviz.base.job import Job
from isingviz.core.decoding.arrays import plain_spins
from isingviz.core.decoding.cells import FAMILIAR_CODINGS, meanings
from isingviz.core.decoding.columns import Column
from isingviz.core.decoding.count_column import count_column_note, counts_in, find_count_column
from isingviz.core.decoding.decoded import Decoded
from isingviz.core.decoding.third_values import notes_on_third_values
from isingviz.core.decoding.totals import is_total
from isingviz.core.names import checked_names, unnamed_column
from isingviz.core.variable import Level, Variable, binary_variables

_DIMOD_COLUMNS = ["energy", "num_occurrences", "chain_break_fraction"]
_SAVED_INDEX = (unnamed_column(0), "Unnamed: 0")  # as we and pandas name it
_MOST_CAUSES = 40  # a limit on the work
_FEWEST_CELLS_FOR_THREADS = 2**20  # smaller tables are decoded by the caller alone


def decode_table(
    table: pd.DataFrame | np.ndarray,
    *,
    counts: np.ndarray | None = None,
    names: Iterable[Hashable] | None = None,
    missing: Iterable[object] = (),
    find_counts: bool = True,
) -> Decoded:
    """Make a spin of every two-valued column.

    Args:
        table: the name of its index, such as "line", is what errors call a row.
        counts: one for each row, if they are known.
        names: one for each column, in place of the table's own.
        missing: further values that mark a gap.
        find_counts: whether a column with a name such as "count" gives them otherwise.
    """
    frame = _named_frame(table, names)
    # A column named "energy" alone may well be a variable.
    is_from_dimod = "num_occurrences" in frame or "chain_break_fraction" in frame

    gaps = meanings(missing)
    count_column = find_count_column(frame) if find_counts and counts is None else None
    others = frame if count_column is None else frame.drop(columns=count_column)
    if is_from_dimod:
        others = others.drop(columns=_DIMOD_COLUMNS, errors="ignore")
    decoded = None if gaps else _decode_at_once(others)
    if decoded is None:
        decoded = _decode_by_column(others, gaps)
    if count_column is None:
        return decoded._replace(counts=counts)

    if not is_from_dimod and is_total(frame[count_column], decoded.spins):
        note = f"The column {count_column} adds up the variables, so it does not count the rows."
        left_out = (*decoded.left_out, count_column)
        return decoded._replace(notes=(note, *decoded.notes), left_out=left_out)
    notes = (count_column_note(count_column), *decoded.notes)
    return decoded._replace(counts=counts_in(frame[count_column]), notes=notes)


def _named_frame(
    table: pd.DataFrame | np.ndarray, names: Iterable[Hashable] | None
) -> pd.DataFrame:
    frame = pd.DataFrame(table, copy=False)
    if names is None:
        names = filled_names(frame.columns)
    labels = checked_names(names, frame.shape[1])
    return frame.set_axis(pd.Index(labels, dtype=np.dtype(object), tupleize_cols=False), axis=1)


def filled_names(names: Iterable[Hashable]) -> list[Hashable]:
    """With a name for each column whose own is empty."""
    return [
        unnamed_column(position) if pd.isna(name) is True or not str(name).strip() else name
        for position, name in enumerate(names)
    ]


def _decode_at_once(frame: pd.DataFrame) -> Decoded | None:
    """The quick way, for a table of bytes that is all 0/1 or all +-1."""
    if frame.empty or frame.select_dtypes(np.dtype(np.int8)).shape != frame.shape:
        return None
    plain = plain_spins(frame.to_numpy())
    if plain is None:
        return None
    return Decoded(plain.spins, binary_variables(frame.columns, plain.coding))


def _decode_by_column(frame: pd.DataFrame, gaps: set[Level | None]) -> Decoded:
    job = Job() if frame.size > _FEWEST_CELLS_FOR_THREADS else Job(threads=1)
    columns = job.map(lambda cells: Column(cells, gaps), (cells for _, cells in frame.items()))
    tally = Counter(column.own_coding for column in columns)
    in_use = [coding for coding, _ in tally.most_common() if coding is not None]
    notes = notes_on_third_values(columns, in_use)
    # A constant is a variable only if it is coded as the others are.
    codings = {column: column.coding(in_use or FAMILIAR_CODINGS) for column in columns}
    kept = {column: coding for column, coding in codings.items() if coding is not None}
    if not kept:
        raise InputError(
            "No column has two values, so there is nothing to fit. Each column must be one binary "
            "variable: name a third value that marks a gap with `missing`, or cut numbers with "
            "`binarise`."
        )
    by_column = np.empty((len(kept), len(frame)), np.int8)
    for position, (column, coding) in enumerate(kept.items()):
        by_column[position] = column.spins(coding)
    variables = tuple(Variable(column.name, "binary", coding) for column, coding in kept.items())
    left_out = tuple(column.name for column in columns if column not in kept)
    spins = by_column.T
    cells = frame.loc[:, [column not in kept for column in columns]]
    return Decoded(
        spins,
        variables,
        notes=tuple(notes),
        left_out=left_out,
        left_out_cells=_possible_causes(cells, spins),
    )


def _possible_causes(cells: pd.DataFrame, spins: np.ndarray) -> pd.DataFrame | None:
    """Of the columns left out, those that could explain the means. No total or saved index does."""
    positions = [
        position
        for position, (name, column) in enumerate(cells.iloc[:, :_MOST_CAUSES].items())
        if name not in _SAVED_INDEX and not is_total(column, spins)
    ]
    return cells.iloc[:, positions] if positions else None
