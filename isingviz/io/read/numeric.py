"""Spins from numbers that are not binary: measurements cut in two, ticks, and spike times in bins."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from isingviz.base.errors import InputError, Question
from isingviz.base.wording import listing
from isingviz.core.decoding.cells import Value, meaning
from isingviz.core.decoding.table import COUNT_NAMES
from isingviz.core.names import checked_names
from isingviz.core.rows import Rows
from isingviz.core.samples import Samples
from isingviz.core.variable import binary_variables
from isingviz.io.read import limits


def binarised(
    frame: pd.DataFrame, rule: str | float, missing: Collection[object]
) -> tuple[pd.DataFrame, str]:
    """The table with its numeric columns cut at `rule`, and a sentence on where."""
    where, absent = meaning(rule), {meaning(value) for value in missing}
    if where not in ("median", "mean") and not isinstance(where, float):
        raise InputError(f"binarise must be median, mean or a number, not {rule!r}.")
    frame, cuts = frame.copy(deep=False), []
    for name, cells in frame.items():
        numbers = _numbers(cells, absent)
        distinct = np.unique(numbers[np.isfinite(numbers)]) if numbers is not None else np.empty(0)
        # A cut at a number applies to every scale alike, even where only two of its values occur.
        is_binary = set(distinct) <= {-1, 0, 1} if isinstance(where, float) else True
        if (
            numbers is None
            or (len(distinct) <= 2 and is_binary)
            or _is_index(numbers)
            or str(name).casefold() in (*COUNT_NAMES, "id", "unnamed column 1")
        ):
            continue
        cut = (
            where
            if isinstance(where, float)
            else float((np.nanmedian if where == "median" else np.nanmean)(numbers))
        )
        if (
            where == "median" and cut == distinct[-1]
        ):  # nothing lies above a median that is the largest value
            cut = distinct[-2]
        frame[name] = pd.Series(np.where(numbers > cut, "high", "low"), frame.index).where(
            np.isfinite(numbers)
        )
        cuts.append(f"{name} ({cut:.4g})")
    return (
        frame,
        f"High means above the cut, in {listing(cuts, 30)}."
        if cuts
        else "No column needed cutting.",
    )


def ticked(frame: pd.DataFrame, blank: str | None) -> tuple[pd.DataFrame, list[str]]:
    """The table with the empty cells of tick boxes read as no, and a sentence if there were any."""
    if blank not in (None, "no", "missing"):
        raise InputError(f"blank must be no or missing, not {blank!r}.")
    gappy = [name for name, cells in frame.items() if blank != "missing" and cells.hasnans]
    boxes = [
        name for name in gappy if frame[name].nunique() == 1 and frame[name].isna().mean() > 0.02
    ]
    if not boxes or (blank is None and len(boxes) < min(2, frame.shape[1] / 2)):
        return frame, []
    if blank is None:
        raise Question(
            f"The columns {listing(boxes)} hold one value or nothing, as tick boxes do. Set the option `blank` to no, "
            "or to missing.",
            "blank",
            ["no", "missing"],
        )
    n_filled = len(frame)
    if (
        len(boxes) == frame.shape[1] and frame.index.name == "line"
    ):  # then an empty line is a sample too
        frame = frame.reindex(pd.RangeIndex(frame.index[0], frame.index[-1] + 1, name="line"))
    frame = frame.copy(deep=False)
    for name in boxes:
        frame[name] = np.where(frame[name].isna(), "no", "yes")
    return frame, [
        f"Empty cells are no in {listing(boxes)}; {len(frame) - n_filled:,} empty lines are samples too."
    ]


def bin_spikes(
    frame: pd.DataFrame, width: float, missing: Collection[object], independent: bool | None
) -> Samples:
    """A unit is +1 in each bin in which it fires. Bins lie on multiples of `width`, and span the spikes."""
    if not 0 < width < np.inf:
        raise InputError(f"bin_width must be above 0, not {width!r}.")
    gaps = frame.isin([value for each in missing for value in (each, meaning(each))])
    units, times, layout = _spikes(
        frame[~gaps.any(axis=1)] if frame.shape[1] == 2 else frame.mask(gaps)
    )
    codes, names = pd.factorize(units, sort=True)
    # Nudged, so that a time on the edge of a bin is not rounded into the one before.
    bins = np.floor(times / width + 1e-9)
    n_rows = np.ptp(bins) + 1
    limits.check(n_rows=n_rows, n_variables=len(names), n_bytes=n_rows * len(names))
    spins = np.full((int(n_rows), len(names)), -1, np.int8)
    spins[(bins - bins.min()).astype(np.int64), codes] = 1
    note = f"{len(times):,} spikes, {layout}, in bins of {width:g}; a bin with a spike is +1."
    variables = binary_variables(checked_names(names, len(names)))
    return Samples.trusted(spins, variables, Rows.single(len(spins), independent), notes=[note])


def _spikes(frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, str]:
    """From a column of units beside a column of times, or from a column of rising times for each unit."""
    numbers = {
        name: values for name, cells in frame.items() if (values := _numbers(cells, ())) is not None
    }
    for name in [
        name
        for name, values in numbers.items()
        if np.array_equal(values - values[0], range(len(values)))
    ]:
        if len(frame) > 8 or str(name).startswith("unnamed"):  # a running index
            frame, _ = frame.drop(columns=name), numbers.pop(name)
    rising = [
        name for name, values in numbers.items() if (np.diff(values[np.isfinite(values)]) > 0).all()
    ]
    if len(rising) == frame.shape[1]:
        times = np.concatenate(list(numbers.values()))
        units = np.repeat(frame.columns.to_numpy(), len(frame))
        return units[np.isfinite(times)], times[np.isfinite(times)], "with a column for each unit"
    timed = [name for name in numbers if re.search(r"time|^t$", str(name).casefold())]
    timed = timed or [name for name in numbers if frame[name].nunique() == frame.nunique().max()]
    if frame.shape[1] != 2 or len(timed) != 1:
        raise InputError(
            "Spike times need a column of units and a column of times, or a column of rising times for each unit. "
            f"These columns are {listing(frame.columns)}: `exclude` any others, and name one time."
        )
    units, times = frame.drop(columns=timed).iloc[:, 0], numbers[timed[0]]
    for line in frame.index[units.isna() | ~np.isfinite(times)][:1]:
        raise InputError(f"The spike in {frame.index.name} {line} lacks its unit or its time.")
    whole = pd.api.types.is_float_dtype(units) and (units == units.round()).all()
    return (
        (units.astype(np.int64) if whole else units).to_numpy(),
        times,
        f"timed by the column {timed[0]}",
    )


def _is_index(numbers: np.ndarray) -> bool:
    """Whole numbers that are all different, and rise or leave no gap."""
    if len(numbers) <= 8 or (numbers % 1 != 0).any():
        return False
    return bool((np.diff(numbers) > 0).all() or (np.diff(np.sort(numbers)) == 1).all())


def _numbers(cells: pd.Series, missing: Collection[Value | None]) -> np.ndarray | None:
    """With NaN for a gap; None for a column of words."""
    if pd.api.types.is_numeric_dtype(cells):
        numbers = cells.to_numpy(float, na_value=np.nan)
        return np.where(
            np.isin(numbers, [value for value in missing if isinstance(value, float)]),
            np.nan,
            numbers,
        )
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    values = [meaning(cell, missing) for cell in distinct]
    is_word = np.array([isinstance(value, str) for value in values])[codes]
    if is_word.mean() > 0.5:
        return None
    for row in np.flatnonzero(is_word)[:1]:
        place = f"{cells.index.name} {cells.index[row]}"
        raise InputError(
            f"Column {cells.name}, {place}: '{cells.iloc[row]}' is no number. If it marks a gap, use `missing`."
        )
    return np.array(values, float)[codes]
