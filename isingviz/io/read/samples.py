"""Samples from a file. What is ambiguous is asked, never guessed."""

import os
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from isingviz.base.errors import InputError, Question
from isingviz.base.wording import listing
from isingviz.core.decoding.cells import meaning
from isingviz.core.decoding.decoded import Decoded
from isingviz.core.decoding.table import counts_in, decode, whole_numbers
from isingviz.core.distinct import row_keys
from isingviz.core.rows import NO_GROUP, Grouping, Rows, checked_counts
from isingviz.core.samples import Samples
from isingviz.core.variable import SPIN_LEVELS, renamed, shown_level
from isingviz.io.read import limits
from isingviz.io.read.numeric import bin_spikes, binarised, ticked
from isingviz.io.read.tables import read_table

_COUNT_LIKE = {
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


def read_samples(
    path: str | os.PathLike[str],
    *,
    counts: Hashable | Literal[False] | None = None,
    variables: Literal["columns", "rows"] | None = None,
    header: bool | None = None,
    exclude: Iterable[Hashable] = (),
    missing: Iterable[object] = (),
    encoding: str = "utf-8-sig",
    independent: bool | None = None,
    array: str | None = None,
    group: Hashable | None = None,
    binarise: str | float | None = None,
    bin_width: float | None = None,
    blank: Literal["no", "missing"] | None = None,
) -> Samples:
    """Read delimited text (plain or compressed), xlsx, Parquet, npy, npz, MATLAB, or dimod or dwisc JSON.

    What is ambiguous raises a `Question`, which names the option that settles it.

    Args:
        counts: the column that counts each row, or False or "none" if none does. Without a header, columns are
            numbered from 0.
        variables: whether the variables are the columns or the rows; asked for if the table is wider than long.
        header: whether the table has one, where that cannot be told, as with columns named 0 and 1.
        exclude: columns to leave out.
        missing: further values that mark a gap, such as -99.
        independent: whether the rows are independent or a time series; measured by default.
        array: which array or sheet, where the file has several.
        group: a column that splits the rows into `samples.groups`, and is no variable.
        binarise: "median", "mean" or a number; in numeric columns of more than two values, what is above it is +1.
        bin_width: read spike times, and make a row for each stretch of this length.
        blank: what an empty cell means in columns that hold just one value, as ticked boxes do.
    """
    if variables not in (None, "columns", "rows"):
        raise InputError(f"variables must be columns or rows, not {variables!r}.")
    path, numeric = Path(path).expanduser(), binarise is not None or bin_width is not None
    frame, has_header = read_table(path, encoding, header, array, variables)
    if (
        numeric
        and header is None
        and has_header
        and all(isinstance(meaning(name), float) for name in frame.columns)
    ):
        raise Question(
            "The first row is all numbers, and may be a header or data. Set the option `header`.",
            "header",
            [False, True],
        )
    if frame.shape[1] <= 2 and not numeric:
        frame, has_header = _bit_strings(frame, has_header)
    if variables == "rows" and frame.index.name == "line":
        frame, has_header = _transposed(frame)
    frame = frame.drop(columns=[column_named(frame, label) for label in _several(exclude)])
    if bin_width is not None:
        if any(option is not None for option in (group, counts, binarise)):
            raise InputError(
                "Spike times, read with `bin_width`, take no `group`, `counts` or `binarise`."
            )
        return bin_spikes(frame, bin_width, _several(missing), independent)
    membership = None if group is None else frame.pop(column_named(frame, group))

    weights, notes, independent = (
        None,
        [],
        frame.attrs.get("independent") if independent is None else independent,
    )
    if (
        counts is None
        and not has_header
        and not numeric
        and group is None
        and _may_be_histogram(frame)
    ):
        decoded = decode(frame.iloc[:, 1:], missing=_several(missing))
        is_plain = all(variable.levels == SPIN_LEVELS for variable in decoded.variables)
        if (
            is_plain
            and not decoded.left_out
            and decoded.spins.all()
            and _all_distinct(decoded.spins)
        ):
            note = "Read as a LANL histogram: the first column counts the rows."
            return _samples(
                decoded._replace(counts=counts_in(frame.iloc[:, 0])), [note], True, renumber=True
            )
    elif counts is not None and counts is not False and counts != "none":
        label = column_named(frame, counts)
        weights, notes = counts_in(frame[label]), [f"Counts are in the column {label}."]
        frame = frame.drop(columns=label)

    n_rows, n_columns = frame.shape
    if n_columns > limits.MAX_VARIABLES:
        limits.ask_orientation(frame.shape, variables)
        limits.check(n_variables=n_columns)
    frame, ticks = ticked(frame, blank)
    notes += ticks
    if binarise is not None:
        frame, note = binarised(frame, binarise, _several(missing))
        notes.append(note)
    decoded = decode(frame, weights, missing=_several(missing), find_counts=counts is None)
    if decoded.counts is None and len(decoded.names) > n_rows:
        limits.ask_orientation(frame.shape, variables)
    if counts is None and decoded.counts is None:
        _ask_about_counts(frame, decoded, has_header)
    grouping = None if membership is None else _grouping(membership, _several(missing))
    renumber = not (has_header or _several(exclude)) and group is None
    return _samples(decoded, notes, independent, renumber=renumber, group=grouping)


def _grouping(membership: pd.Series, missing: list[object]) -> Grouping:
    codes, cells = pd.factorize(membership, use_na_sentinel=False)
    values = [meaning(cell, {meaning(value) for value in missing}) for cell in cells]
    labels = sorted({value for value in values if value is not None}, key=str)
    if not 2 <= len(labels) <= limits.MAX_GROUPS:
        raise InputError(
            f"A `group` needs 2 to {limits.MAX_GROUPS} values, and {membership.name} has {len(labels):,}."
        )
    written = tuple(
        str(cells[values.index(label)]).strip() if isinstance(label, str) else shown_level(label)
        for label in labels
    )
    places = np.array([NO_GROUP if value is None else labels.index(value) for value in values])
    return Grouping(str(membership.name), written, places[codes])


def _samples(
    decoded: Decoded,
    notes: list[str],
    independent: bool | None,
    *,
    renumber: bool,
    group: Grouping | None = None,
) -> Samples:
    n_rows, n_spins = decoded.spins.shape
    counts = (
        np.ones(n_rows, np.int64)
        if decoded.counts is None
        else checked_counts(decoded.counts, n_rows)
    )
    variables = renamed(decoded.variables, range(n_spins)) if renumber else decoded.variables
    rows = Rows(counts, independent, group)
    return Samples.trusted(
        decoded.spins, variables, rows, notes=[*notes, *decoded.notes], caveats=decoded.caveats
    )


def _several(items: Iterable[object]) -> list[object]:
    return [items] if isinstance(items, str | int | float) else list(items)


def column_named(frame: pd.DataFrame, label: object) -> Hashable:
    exact = [name for name in frame.columns if str(name) == str(label)]
    for name in exact or [
        name for name in frame.columns if str(name).casefold() == str(label).casefold()
    ]:
        return name
    raise InputError(f"There is no column {label!r}; the columns are {listing(frame.columns)}.")


def _bit_strings(frame: pd.DataFrame, has_header: bool) -> tuple[pd.DataFrame, bool]:
    """A column for each bit, and the counts that stood beside them."""
    if not pd.api.types.is_string_dtype(frame.iloc[:, 0]):
        return frame, has_header
    strings = frame.iloc[:, 0].astype(str).str.strip()
    lengths = strings.str.len()
    if lengths.max() < 2 or not strings.str.fullmatch("[01]+").mean() > 0.5:
        return frame, has_header
    usual = int(lengths.median())
    for line in lengths.index[lengths != usual][:1]:
        raise InputError(f"Line {line} has {lengths[line]} bits, where the others have {usual}.")
    bits = pd.DataFrame(strings.to_numpy(f"U{usual}").view("U1").reshape(-1, usual), frame.index)
    return pd.concat([bits, frame.iloc[:, 1:].rename(columns={1: usual})], axis=1), False


def _transposed(frame: pd.DataFrame) -> tuple[pd.DataFrame, bool]:
    cells = frame.to_numpy(object)
    first = {meaning(cell) for cell in cells[:, 0]}
    named = len(first) == len(cells) and not first & {
        meaning(cell) for cell in cells[:, 1:50].ravel()
    }
    index = pd.RangeIndex(1 + named, cells.shape[1] + 1, name="cell")
    return pd.DataFrame(cells[:, int(named) :].T, index, cells[:, 0] if named else None), named


def _may_count(cells: pd.Series) -> bool:
    """Positive whole numbers that are no running index. A few bad cells must not hide a column of counts."""
    numbers = whole_numbers(cells)
    present = numbers[numbers >= 0]
    # An index may have any step, and once there are many rows it shows even when they are shuffled.
    steps = np.diff(np.sort(present) if len(present) > 8 else present)
    if (
        len(steps)
        and steps[0] > 0
        and (steps == steps[0]).all()
        and (steps[0] == 1 or len(steps) > 8)
    ):
        return False
    return bool((numbers == 1).all() or ((numbers > 1).any() and (numbers >= 0).mean() > 0.7))


def _may_be_histogram(frame: pd.DataFrame) -> bool:
    return frame.shape[1] > 1 and _may_count(frame.iloc[:, 0])


def _all_distinct(spins: np.ndarray) -> bool:
    keys = np.sort(row_keys(spins))
    return bool((keys[1:] != keys[:-1]).all())


def _ask_about_counts(frame: pd.DataFrame, decoded: Decoded, has_header: bool) -> None:
    n_rows, n_spins = decoded.spins.shape
    # Raw samples of few spins would repeat, so distinct rows betray a histogram.
    distinct = bool(decoded.left_out) and _all_distinct(decoded.spins)
    histogram = distinct and n_spins < 2 * np.log2(n_rows) - 2
    suspects = []
    for name in decoded.left_out:
        numbers = pd.to_numeric(frame[name], errors="coerce")
        if distinct and numbers.min() >= 0 and np.isclose(numbers.sum(), 1, atol=0.02):
            raise InputError(
                f"Column {name} holds shares of the samples. Turn them into counts, or `exclude` it."
            )
        # In a histogram of many spins, most rows occur once.
        if (
            histogram
            or not has_header
            or (distinct and numbers.min() == 1 and (numbers == 1).mean() > 0.3)
        ):
            suspects.append(name)
    # Counts may happen to take two values; a variable would be coded like its neighbour.
    suspects = (
        suspects
        + [name for name in frame.columns if str(name).casefold() in _COUNT_LIKE]
        + list(frame.columns[: not has_header])
    )
    for name in suspects:
        coded_alike = (
            name in decoded.names and (whole_numbers(frame[decoded.names[-1]].head(999)) > 1).any()
        )
        if not coded_alike and (whole_numbers(frame[name]) > 1).any() and _may_count(frame[name]):
            raise Question(
                f"Column {name} may count the rows, or may be an id or a measurement. Set the option `counts` "
                f"to {name} or to none, or `exclude` it.",
                "counts",
                [name, "none"],
            )
