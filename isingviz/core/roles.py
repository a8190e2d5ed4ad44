"""Columns that describe the rows and are no variables, such as groups and weights."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from isingviz.base.errors import InputError
from isingviz.core.covariates import Covariates
from isingviz.core.decoding.cells import meaning
from isingviz.core.decoding.numerals import without_thousands_marks
from isingviz.core.levels import Gaps, Levels, require_all, require_own_fields
from isingviz.core.rows import NO_GROUP, Grouping, Rows

_FEWEST_CLUSTERS = 5  # one for each fold
_LEAST_WORTH = 10  # rows of equal weight, below which no interval means anything


def with_roles(
    rows: Rows, roles: Mapping[str, Any], gaps: Gaps = (), is_empty: np.ndarray | None = None
) -> Rows:
    """The rows with these of their attributes, each given as the user has it.

    Args:
        roles: a value for each row, or for the covariates a table, by the attribute's name.
        gaps: the meanings of further values that mark a gap.
        is_empty: the rows that are about to be left out, and so need no weight or cluster.
    """
    grouping = partial(_grouping, n_samples=int(rows.counts.sum()))
    parsers: dict[str, Callable[[pd.Series, Gaps], Any]]
    parsers = {"group": grouping, "cluster": _clusters, "series": _codes, "weights": _weights}
    changes: dict[str, Any] = {}
    column_names = dict(rows.column_names)
    for role, given in roles.items():
        if role == "covariates":
            covariates = Covariates(_with_plain_numbers(given), rows.counts, gaps)
            changes[role] = _in_stored_order(covariates.table, given)
            changes["covariate_notes"] = tuple(covariates.notes)
            changes["covariate_caveats"] = tuple(covariates.caveats)
        else:
            column = _column(role, given, len(rows))
            if is_empty is not None and role != "group":
                column = _with_stand_ins(column, is_empty)
            changes[role] = parsers[role](column, gaps)
            column_names[role] = str(column.name)
    if "series" in roles:
        if rows.independent:
            raise InputError("Rows that are independent or counted cannot be in a `series`.")
        changes["independent"] = False
    rows = replace(rows, dependence=None, column_names=column_names, **changes)
    if rows.weighting_inflation > max(rows.counts.sum() / _LEAST_WORTH, _LEAST_WORTH):
        raise InputError(
            f"A few `weights` are so large that all the rows are worth under {_LEAST_WORTH} of "
            "equal weight. Check the largest, or trim them."
        )
    if rows.series is not None and rows.cluster is not None:
        n_parts = np.unique([rows.series, rows.cluster], axis=1).shape[1]
        if n_parts > len(np.unique(rows.series)):
            raise InputError("Each `series` must lie within one `cluster`.")
    return rows


def _column(role: str, given: Any, n_rows: int) -> pd.Series:
    if np.shape(given) != (n_rows,):
        raise InputError(
            f"`{role}` must hold one value for each of the {n_rows:,} rows. Only read_samples "
            "takes the name of a column."
        )
    column = pd.Series(given)
    return column.rename(role) if column.name is None else column


def _grouping(column: pd.Series, gaps: Gaps, *, n_samples: int) -> Grouping:
    levels = Levels.of(column, gaps)
    n_levels = len(levels.values)
    if n_levels < 2:
        raise InputError(f"A `group` needs at least 2 values, and {column.name} has {n_levels}.")
    require_own_fields(column, n_levels, n_samples)
    order = _stored_order(levels.labels, column)
    places = np.append(np.argsort(order), NO_GROUP)
    labels = tuple(levels.labels[level] for level in order)
    return Grouping(str(column.name), labels, places[levels.codes])


def _stored_order(labels: Sequence[str], column: pd.Series) -> list[int]:
    """The positions of the labels, in the order of the column's categories if one was chosen."""
    positions = list(range(len(labels)))
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return positions
    if not column.cat.ordered and column.cat.categories.is_monotonic_increasing:
        return positions
    stored = [meaning(category) for category in column.cat.categories]
    return sorted(positions, key=lambda position: stored.index(meaning(labels[position])))


def _in_stored_order(table: pd.DataFrame, given: Any) -> pd.DataFrame:
    """The first category of a covariate is the one that the others' effects are against."""
    for name, (_, source) in zip(table, pd.DataFrame(given).items(), strict=True):
        if isinstance(source.dtype, pd.CategoricalDtype):
            labels = table[name].cat.categories
            table[name] = table[name].cat.reorder_categories(labels[_stored_order(labels, source)])
    return table


def _with_plain_numbers(covariates: Any) -> Any:
    """What is no table is left for `Covariates` to refuse."""
    try:
        columns = [column for _, column in pd.DataFrame(covariates).items()]
    except ValueError:
        return covariates
    return pd.concat(map(without_thousands_marks, columns), axis=1) if columns else covariates


def _with_stand_ins(column: pd.Series, is_empty: np.ndarray) -> pd.Series:
    """Each empty row takes the value of the first row that is not."""
    positions = np.where(is_empty, np.argmin(is_empty), np.arange(len(column)))
    return column.iloc[positions]


def _codes(column: pd.Series, gaps: Gaps) -> np.ndarray:
    codes = Levels.of(column, gaps).codes
    require_all(codes != NO_GROUP, column, "every row needs the label of its cluster or series")
    return codes


def _clusters(column: pd.Series, gaps: Gaps) -> np.ndarray:
    codes = _codes(column, gaps)
    if codes.max() + 1 < _FEWEST_CLUSTERS:
        raise InputError(
            f"A `cluster` needs at least {_FEWEST_CLUSTERS} values, and {column.name} has "
            f"{codes.max() + 1}. For so few, use `group`."
        )
    return codes


def _weights(column: pd.Series, gaps: Gaps) -> np.ndarray:
    weights = Levels.of(without_thousands_marks(column), gaps).numbers()
    require_all(weights >= 0, column, "a weight must be a number, and not negative or missing")
    if not weights.any():
        raise InputError("There are no samples: every weight is zero.")
    return weights
