"""Columns that describe the rows and are no variables, such as groups and weights."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from isingviz.base.errors import InputError
from isingviz.core.decoding.cells import as_coding, meaning
from isingviz.core.decoding.columns import cell_address
from isingviz.core.names import checked_names
from isingviz.core.rows import NO_GROUP, Grouping, Rows
from isingviz.core.variable import Level, shown_level

MOST_GROUPS = 20  # a limit, which also catches a column of ids chosen by mistake
_FEWEST_CLUSTERS = 5  # one for each fold
_LEAST_WORTH = 10  # rows of equal weight, below which no interval means anything
_GAP_CODES = (-9999, -999, -99, -9, 99, 999, 9999)  # as surveys write them

Gaps = Collection[Level | None]


class Levels(NamedTuple):
    """What a column's cells mean, whatever their letter case or padding.

    Attributes:
        values: the distinct meanings, in order.
        labels: how each is shown.
        codes: each row's place among them, or NO_GROUP for a gap.
    """

    values: list[Level]
    labels: tuple[str, ...]
    codes: np.ndarray

    @classmethod
    def of(cls, column: pd.Series, gaps: Gaps = ()) -> "Levels":
        spelling_of_row, spellings = pd.factorize(column, use_na_sentinel=False)
        meant = [meaning(spelling, gaps) for spelling in spellings]
        labels: dict[Level, str] = {}
        for value, spelling in zip(meant, spellings, strict=True):
            if value is not None and value not in labels:
                is_word = isinstance(value, str)
                labels[value] = str(spelling).strip() if is_word else shown_level(value)
        values = sorted(labels, key=lambda value: (isinstance(value, str), value))
        places = {value: place for place, value in enumerate(values)}
        codes = np.array([NO_GROUP if value is None else places[value] for value in meant])
        return cls(values, tuple(labels[value] for value in values), codes[spelling_of_row])

    @property
    def is_numeric(self) -> bool:
        return not any(isinstance(value, str) for value in self.values)

    def numbers(self) -> np.ndarray:
        """Of each row, with NaN for a gap or a word."""
        numbers = [np.nan if isinstance(value, str) else value for value in self.values]
        return np.array([*numbers, np.nan])[self.codes]


def with_roles(rows: Rows, roles: Mapping[str, Any], gaps: Gaps = ()) -> Rows:
    """The rows with these of their attributes, each given as the user has it.

    Args:
        roles: a value for each row, or for the covariates a table, by the attribute's name.
        gaps: the meanings of further values that mark a gap.
    """
    parsers = {"group": _grouping, "cluster": _clusters, "series": _codes, "weights": _weights}
    changes: dict[str, Any] = {}
    column_names = dict(rows.column_names)
    for role, given in roles.items():
        if role == "covariates":
            changes[role] = _covariates(given, len(rows), gaps)
        else:
            column = _column(role, given, len(rows))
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


def _grouping(column: pd.Series, gaps: Gaps) -> Grouping:
    levels = Levels.of(column, gaps)
    if not 2 <= len(levels.values) <= MOST_GROUPS:
        raise InputError(
            f"A `group` needs 2 to {MOST_GROUPS} values, and {column.name} has "
            f"{len(levels.values):,}."
        )
    return Grouping(str(column.name), levels.labels, levels.codes)


def _codes(column: pd.Series, gaps: Gaps) -> np.ndarray:
    codes = Levels.of(column, gaps).codes
    _require_all(codes != NO_GROUP, column, "every row needs the label of its cluster or series")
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
    weights = Levels.of(column, gaps).numbers()
    _require_all(weights >= 0, column, "a weight must be a number, and not negative or missing")
    if not weights.any():
        raise InputError("There are no samples: every weight is zero.")
    return weights


def _require_all(is_valid: np.ndarray, column: pd.Series, rule: str) -> None:
    if not is_valid.all():
        address = cell_address(column.name, column.index, int(np.argmin(is_valid)))
        raise InputError(f"{address}: {rule}.")


def _covariates(given: Any, n_rows: int, gaps: Gaps) -> pd.DataFrame:
    """With a column of floats for each numeric covariate, and a categorical one for each other."""
    try:
        table = pd.DataFrame(given)
    except ValueError:
        table = pd.DataFrame()
    if len(table) != n_rows or table.empty:
        raise InputError(
            f"`covariates` must be a table of {n_rows:,} rows. Only read_samples takes the names "
            "of columns."
        )
    checked_names(table.columns, table.shape[1])
    return pd.DataFrame({str(name): _covariate(column, gaps) for name, column in table.items()})


def _covariate(column: pd.Series, gaps: Gaps) -> np.ndarray | pd.Categorical:
    levels = Levels.of(column, gaps)
    n_levels = len(levels.values)
    if n_levels < 2:
        raise InputError(f"The covariate {column.name} never varies, so it can have no effect.")
    if n_levels > 2 and not isinstance(column.dtype, pd.CategoricalDtype):
        if levels.is_numeric:
            numbers = levels.numbers()
            _refuse_gap_codes(numbers, column)
            return numbers
        _refuse_stray_words(levels, column)
    if n_levels > MOST_GROUPS:
        raise InputError(
            f"The covariate {column.name} has {n_levels:,} values, and is not numeric. Categories "
            f"are limited to {MOST_GROUPS}: use `cluster` for more, or `missing` if a word marks a "
            "gap among numbers."
        )
    categories = pd.Categorical.from_codes(levels.codes, pd.Index(levels.labels))
    if n_levels == 2 and as_coding(*levels.values)[0] != levels.values[0]:
        return categories.reorder_categories(list(levels.labels[::-1]))
    return categories


def _refuse_stray_words(levels: Levels, column: pd.Series) -> None:
    """A word among numbers would make each number a category of its own."""
    n_words = sum(isinstance(value, str) for value in levels.values)
    n_numbers = len(levels.values) - n_words
    is_number = ~np.isnan(levels.numbers())
    is_word = ~is_number & (levels.codes != NO_GROUP)
    is_mostly_numbers = n_numbers > n_words or is_number.sum() > is_word.sum()
    if n_numbers > 1 and is_mostly_numbers:
        word = levels.labels[levels.codes[is_word.argmax()]]
        rule = (
            f"'{word}' stands among the numbers of this covariate. If it marks a gap, name it in "
            "`missing`. If the values are categories, write them all as words"
        )
        _require_all(~is_word, column, rule)


def _refuse_gap_codes(numbers: np.ndarray, column: pd.Series) -> None:
    """A code such as -99, far from all other values, would flatten the covariate's effect."""
    for code in np.intersect1d(numbers, _GAP_CODES):
        others = numbers[~np.isnan(numbers) & ~np.isin(numbers, _GAP_CODES)]
        if len(others) and np.abs(others - code).min() > np.ptp(others):
            rule = (
                f"{code:g} lies far from the other values. If it marks a gap, name it in `missing` "
                "or make it NaN. If it is real, rescale the covariate"
            )
            _require_all(numbers != code, column, rule)
