"""From a table in any two-valued coding to spins, saying what was understood and left out."""

from collections import Counter
from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from isingviz.base.errors import InputError
from isingviz.base.job import Job
from isingviz.core.decoding.arrays import plain_spins
from isingviz.core.decoding.cells import FAMILIAR_CODINGS, Coding, as_coding, meanings
from isingviz.core.decoding.columns import Column
from isingviz.core.decoding.count_column import count_column_note, counts_in, find_count_column
from isingviz.core.decoding.decoded import Decoded
from isingviz.core.names import checked_names
from isingviz.core.variable import Level, Variable, binary_variables

_DIMOD_COLUMNS = ["energy", "num_occurrences", "chain_break_fraction"]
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

    notes = []
    count_column = find_count_column(frame) if find_counts and counts is None else None
    if count_column is not None:
        counts = counts_in(frame[count_column])
        frame = frame.drop(columns=count_column)
        notes.append(count_column_note(count_column))
    if is_from_dimod:
        frame = frame.drop(columns=_DIMOD_COLUMNS, errors="ignore")

    gaps = meanings(missing)
    decoded = None if gaps else _decode_at_once(frame)
    if decoded is None:
        decoded = _decode_by_column(frame, gaps)
    return decoded._replace(counts=counts, notes=tuple(notes))


def _named_frame(
    table: pd.DataFrame | np.ndarray, names: Iterable[Hashable] | None
) -> pd.DataFrame:
    frame = pd.DataFrame(table, copy=False)
    labels = checked_names(frame.columns if names is None else names, frame.shape[1])
    return frame.set_axis(pd.Index(labels, dtype=np.dtype(object), tupleize_cols=False), axis=1)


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
    known = _known_codings(columns)
    codings = {column: column.coding(known) for column in columns}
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
    cells = frame.loc[:, [column not in kept for column in columns]] if left_out else None
    return Decoded(by_column.T, variables, left_out=left_out, left_out_cells=cells)


def _known_codings(columns: list[Column]) -> list[Coding]:
    """Those of the table's two-valued columns, commonest first, and then the familiar ones."""
    in_use = Counter(as_coding(*column.values) for column in columns if len(column.values) == 2)
    return [*(coding for coding, _ in in_use.most_common()), *FAMILIAR_CODINGS]
