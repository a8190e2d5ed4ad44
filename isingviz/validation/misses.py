"""What a model check found amiss, in the units of the user's data."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from isingviz.validation.statistics import ACTIVE_COUNT

FITTED_KINDS = ("means", "pairs")  # the statistics that a model of pairs has parameters for
_NAME_SEPARATOR = ", "  # in the labels of a check's table


def misses_fitted_statistics(table: pd.DataFrame) -> bool:
    """Whether any mean or pair correlation is off in a `ModelCheck.table`."""
    return bool(table.off[table.kind.isin(FITTED_KINDS)].any())


def sizes_of_misses(table: pd.DataFrame, subject: str = "It") -> Iterator[str]:
    """A sentence for each kind of statistic that is off, with its count and its worst case.

    A model that misses means or pairs misses the rest for that reason, so the rest is left out.
    """
    kinds = FITTED_KINDS if misses_fitted_statistics(table) else ("triples", ACTIVE_COUNT)
    for kind in kinds:
        rows = table[table.kind == kind]
        off = rows[rows.off]
        if off.empty:
            continue
        worst = off.loc[(off.data - off.model).abs().idxmax()]
        share = f"{len(off):,} of {len(rows):,}"
        plural = "s" if len(rows) > 1 else ""
        if kind == "means":
            yield f"{subject} misses {share} mean{plural}. At worst, {_mean(worst)}."
        elif kind == "pairs":
            case = _pair(worst, table)
            yield f"{subject} misses {share} pair correlation{plural}. At worst, {case}."
        elif kind == "triples":
            case = _triple(worst)
            yield f"{subject} misses {share} triple correlation{plural}. At worst, {case}."
        else:
            case = _active(worst)
            yield f"{subject} misses how many variables are +1 at once. At worst, {case}."


def _mean(row: Any) -> str:
    return f"{row.label} is +1 in {_both_shares((1 + row.data) / 2, (1 + row.model) / 2)}"


def _pair(row: Any, table: pd.DataFrame) -> str:
    """The table has covariances. Only a wide one can lack the means that make them correlations."""
    quantity = "covariance"
    values = row[["data", "model"]].to_numpy(float)
    means = _means_of_pair(row.label, table)
    if means is not None:
        quantity = "correlation"
        spreads = np.sqrt(np.prod(1 - means**2, axis=0))
        values = np.divide(values, spreads, out=np.zeros(2), where=spreads > 0)
    in_data, in_model = _told_apart(*values, least_decimals=2)
    return f"({row.label}) has a {quantity} of {in_data} in the data and {in_model} in the model"


def _means_of_pair(label: str, table: pd.DataFrame) -> np.ndarray | None:
    """A row for each variable, with its mean in the data and in the model."""
    means = table[table.kind == "means"].drop_duplicates("label").set_index("label")
    for first in means.index:
        second = label.removeprefix(first + _NAME_SEPARATOR)
        if second != label and second in means.index:
            return means.loc[[first, second], ["data", "model"]].to_numpy(float)
    return None


def _triple(row: Any) -> str:
    """With the means and pairs right, P(all are +1) is off by an eighth of the triple's miss."""
    points = 100 * (row.data - row.model) / 8
    direction = "more" if points > 0 else "less"
    size = f"{abs(points):.2g}"
    unit = "percentage point" if size == "1" else "percentage points"
    return f"({row.label}) are all +1 {direction} often than the model says, by {size} {unit}"


def _active(row: Any) -> str:
    how_many = {"0": "none is", "1": "exactly one is"}.get(row.label, f"exactly {row.label} are")
    return f"{how_many} +1 in {_both_shares(row.data, row.model)}"


def _both_shares(in_data: float, in_model: float) -> str:
    data, model = _told_apart(100 * in_data, 100 * in_model, least_decimals=1)
    return f"{data}% of the data's rows and {model}% of the model's"


def _told_apart(one: float, other: float, *, least_decimals: int) -> tuple[str, str]:
    """Both numbers, with enough decimals to show their difference."""
    difference = abs(one - other)
    needed = int(np.ceil(-np.log10(difference))) if difference else 0
    decimals = max(needed, least_decimals)
    return f"{one:.{decimals}f}", f"{other:.{decimals}f}"
