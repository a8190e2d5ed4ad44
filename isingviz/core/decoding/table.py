"""From a table in any two-valued coding to spins, saying what was understood and what was left out."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from isingviz.base.errors import InputError
from isingviz.base.job import Job
from isingviz.core.decoding.arrays import plain_spins
from isingviz.core.decoding.cells import CODINGS, Value, meaning, ordered
from isingviz.core.decoding.decoded import Decoded
from isingviz.core.names import checked_names
from isingviz.core.variable import Variable, binary_variables, shown_level

COUNT_NAMES = {"count", "counts", "num_occurrences"}
_DIMOD_COLUMNS = ["energy", "num_occurrences", "chain_break_fraction"]
_MANY = 50  # distinct cells, beyond which a column is not looked at further


class _Column:
    """A column as the codes of its distinct cells, -1 for none, and what each code means."""

    def __init__(self, name: Hashable, cells: pd.Series, missing: Collection[Value | None]) -> None:
        self.name = name
        if cells.dtype == np.int8 and len(span := range(cells.min(), int(cells.max()) + 1)) <= 3:
            codes, distinct = (
                cells.to_numpy() - np.int8(span[0]),
                span,
            )  # the usual case, without hashing
        else:
            codes, distinct = pd.factorize(cells)
        self.codes = codes.astype(np.int8)
        used = (
            []
            if len(distinct) > _MANY
            else [code for code in range(len(distinct)) if (self.codes == code).any()]
        )
        self.meanings = {code: meaning(distinct[code], missing) for code in used}
        self.values = {value for value in self.meanings.values() if value is not None}

    def where(self, *values: Value | None) -> np.ndarray:
        marked = self.codes < 0 if None in values else np.zeros(len(self.codes), bool)
        for code, value in self.meanings.items():
            if value in values:
                marked |= self.codes == code
        return marked


def decode(
    table: Any,
    counts: np.ndarray | None = None,
    names: Iterable[Hashable] | None = None,
    *,
    missing: Iterable[object] = (),
    find_counts: bool = True,
) -> Decoded:
    """Every two-valued column of a DataFrame or array becomes a spin. The index's name, if any, words errors."""
    frame = pd.DataFrame(table, copy=False)
    labels = checked_names(frame.columns if names is None else names, frame.shape[1])
    frame = frame.set_axis(pd.Index(labels, dtype=object, tupleize_cols=False), axis=1)
    notes = []
    if counts is None and find_counts and (label := _count_column(frame)) is not None:
        counts, frame = counts_in(frame[label]), frame.drop(columns=label)
        notes.append(f"Counts are in the column {label}.")
    if "num_occurrences" in labels or "chain_break_fraction" in labels:
        frame = frame.drop(columns=_DIMOD_COLUMNS, errors="ignore")

    absent = {meaning(value) for value in missing}
    if (
        not absent
        and frame.size
        and (frame.dtypes == np.int8).all()
        and (plain := plain_spins(frame.to_numpy()))
    ):
        return Decoded(
            plain[0], binary_variables(frame.columns, (float(plain[1]), 1.0)), counts, tuple(notes)
        )
    columns = Job(None if frame.size > 2**20 else 1).map(
        lambda item: _Column(item[0], item[1], absent), frame.items()
    )
    in_use = Counter(ordered(*column.values) for column in columns if len(column.values) == 2)
    codings = [coding for coding, _ in in_use.most_common()] + list(CODINGS)
    chosen = {column: _coding(column, codings, frame.index) for column in columns}
    kept = {column: coding for column, coding in chosen.items() if coding}
    left_out = [column.name for column in columns if column not in kept]
    if not kept:
        raise InputError(
            "No column has two values, so there is nothing to fit. Each column must be one binary variable: "
            "name a third value that marks a gap with `missing`, or cut numbers with `binarise`."
        )
    spins = np.empty((len(kept), len(frame)), np.int8)
    for row, (column, coding) in zip(spins, kept.items(), strict=True):
        row[:] = column.where(coding[1]).view(np.int8) - column.where(coding[0]).view(np.int8)
    variables = tuple(Variable(column.name, "binary", coding) for column, coding in kept.items())
    return Decoded(spins.T, variables, counts, tuple(notes), tuple(left_out))


def whole_numbers(cells: pd.Series) -> np.ndarray:
    """The column as floats, with NaN where a cell is no whole number of at least 0."""
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    if not pd.api.types.is_numeric_dtype(distinct):
        distinct = [
            value if isinstance(value := meaning(cell), float) else np.nan for cell in distinct
        ]
    numbers = np.asarray(distinct, float)
    return np.where(
        (numbers >= 0) & (numbers <= 2**53) & (numbers == np.floor(numbers)), numbers, np.nan
    )[codes]


def counts_in(cells: pd.Series) -> np.ndarray:
    numbers = whole_numbers(cells)
    for row in np.flatnonzero(np.isnan(numbers))[:1]:
        raise InputError(
            f"Column {cells.name}, {_place(cells.index, row)}: a count must be a whole number, not '{cells.iloc[row]}'."
        )
    return numbers.astype(np.int64)


def _count_column(frame: pd.DataFrame) -> Hashable | None:
    """A column named as counts, unless it is plainly a 0/1 or +-1 variable."""
    for label in frame.columns:
        if str(label).casefold() in COUNT_NAMES and set(frame[label].dropna().unique()[:3]) not in (
            {0, 1},
            {-1, 1},
        ):
            return label
    return None


def _coding(
    column: _Column, codings: list[tuple[Value, Value]], index: pd.Index
) -> tuple[Value, Value] | None:
    """The column's values for -1 and +1, or None if it is no variable."""
    if not column.values:
        return None
    fitting = next((coding for coding in codings if column.values <= set(coding)), None)
    if fitting or len(column.values) == 1:
        return fitting
    if len(column.values) == 2:
        return ordered(*column.values)
    # A column that is mostly binary holds a mistake, and dropping it would hide that.
    commonest = Counter({value: np.count_nonzero(column.where(value)) for value in column.values})
    (first, _), (second, _) = commonest.most_common(2)
    coding = ordered(first, second)
    familiar = max(
        (known for known in codings if set(known) <= column.values),
        key=lambda known: sum(commonest[value] for value in known),
        default=None,
    )
    for candidate, share in ((familiar, 0.5), (coding, 0.98)):
        if candidate and sum(commonest[value] for value in candidate) > share * commonest.total():
            row = int(np.argmin(column.where(*candidate, None)))
            value = column.meanings[int(column.codes[row])]
            raise InputError(
                f"Column {column.name}, {_place(index, row)}: the value {shown_level(value or 0.0)} is neither "
                f"{shown_level(candidate[0])} nor {shown_level(candidate[1])}. Correct it, or use the option `missing` if it "
                "marks a gap, or `exclude` to leave the column out."
            )
    return None


def _place(index: pd.Index, row: int) -> str:
    return f"{index.name or 'row'} {index[row]}"
