"""How groups and covariates shift the fields from row to row."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from isingviz.base.errors import InputError
from isingviz.core.names import Names
from isingviz.core.rows import NO_GROUP, Rows

if TYPE_CHECKING:
    import pandas as pd

PER_UNIT = ""  # the level of a numeric covariate
MISSING_LEVEL = "(missing)"


class Predictor(NamedTuple):
    """A numeric covariate, or whether a row has one level of a categorical one."""

    covariate: str
    level: str


class Shifts(NamedTuple):
    """A row's fields are the model's, plus (its predictors - `centres`) @ `values`.

    Attributes:
        centres: the predictors of an average row.
        values, stderr: `[predictor, spin]`.
        reliable: `[predictor, spin]`, whether the data can measure that effect. None for all.
    """

    predictors: tuple[Predictor, ...]
    centres: np.ndarray
    values: np.ndarray
    stderr: np.ndarray
    reliable: np.ndarray | None = None

    def of_rows(self, rows: Rows) -> np.ndarray:
        """`[row, spin]`: what is added to each field."""
        columns = dict(_columns(rows))
        absent = {own.covariate for own in self.predictors} - {own.covariate for own in columns}
        if absent:
            raise InputError(f"The fit has an effect of {min(absent)}, which the samples lack.")
        no_row = np.zeros(len(rows))
        values = np.column_stack([columns.get(own, no_row) for own in self.predictors])
        return np.nan_to_num(values - self.centres) @ self.values

    def among(self, spins: np.ndarray, n_spins: int) -> "Shifts":
        """For `n_spins`, of which these are the `spins`. The others get no effect."""
        placing = np.eye(n_spins)[spins]
        return self._replace(values=self.values @ placing, stderr=self.stderr @ placing)

    def table(self, names: Names) -> "pd.DataFrame":
        """As `Fit.effects` describes it."""
        import pandas as pd

        reliable = np.ones(self.values.shape, bool) if self.reliable is None else self.reliable
        records = [
            (name, *predictor, *(own[place, spin] for own in (self.values, self.stderr, reliable)))
            for spin, name in enumerate(names)
            for place, predictor in enumerate(self.predictors)
            if self.stderr[place, spin]
        ]
        columns = ["variable", "covariate", "level", "effect", "stderr", "reliable"]
        return pd.DataFrame(records, columns=columns)


class Predictors(NamedTuple):
    """Those that vary among some rows. `centred` is `[row, predictor]`, less the `centres`."""

    labels: tuple[Predictor, ...]
    centres: np.ndarray
    centred: np.ndarray

    @classmethod
    def of(cls, rows: Rows) -> "Predictors":
        """The first level that occurs of each categorical covariate is its reference."""
        columns = {}
        has_reference = set()
        for predictor, column in _columns(rows):
            is_level = predictor.level not in (PER_UNIT, MISSING_LEVEL)
            if is_level and column.any() and predictor.covariate not in has_reference:
                has_reference.add(predictor.covariate)
            elif np.fmax.reduce(column) > np.fmin.reduce(column):
                columns[predictor] = column
        values = np.array(list(columns.values())).reshape(len(columns), len(rows)).T
        centres = rows.masses @ np.nan_to_num(values) / (rows.masses @ ~np.isnan(values))
        return cls(tuple(columns), centres, np.nan_to_num(values - centres))


def _columns(rows: Rows) -> Iterator[tuple[Predictor, np.ndarray]]:
    """Every level of the group and of each covariate. A gap is a level of its own."""
    if rows.group is not None:
        yield from _indicators(*rows.group)
    if rows.covariates is None:
        return
    for name, column in rows.covariates.items():
        if hasattr(column, "cat"):
            yield from _indicators(str(name), tuple(column.cat.categories), column.cat.codes)
        else:
            yield Predictor(str(name), PER_UNIT), column.to_numpy()
            yield Predictor(str(name), MISSING_LEVEL), column.isna().to_numpy(float)


def _indicators(
    name: str, labels: tuple[str, ...], codes: "np.ndarray | pd.Series"
) -> Iterator[tuple[Predictor, np.ndarray]]:
    for code, label in [*enumerate(labels), (NO_GROUP, MISSING_LEVEL)]:
        yield Predictor(name, label), np.asarray(codes == code, float)
