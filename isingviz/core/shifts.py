"""How groups and covariates shift the fields from row to row."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from isingviz.base.errors import InputError
from isingviz.base.wording import listing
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
        references: the level of each categorical covariate that the others are measured against.
    """

    predictors: tuple[Predictor, ...]
    centres: np.ndarray
    values: np.ndarray
    stderr: np.ndarray
    reliable: np.ndarray | None = None
    references: tuple[Predictor, ...] = ()

    def of_rows(self, rows: Rows) -> np.ndarray:
        """`[row, spin]`: what is added to each field."""
        columns = dict(_columns(rows))
        absent = {own.covariate for own in self.predictors} - {own.covariate for own in columns}
        if absent:
            raise InputError(f"The fit has an effect of {min(absent)}, which the samples lack.")
        no_row = np.zeros(len(rows))
        values = np.column_stack([columns.get(own, no_row) for own in self.predictors])
        return np.nan_to_num(values - self.centres) @ self.values

    def of_row(self, row: Mapping[str, object]) -> np.ndarray:
        """What is added to each field, given some of the covariates. The rest are average."""
        values = self.centres.copy()
        for name, cell in row.items():
            places = [place for place, own in enumerate(self.predictors) if own.covariate == name]
            if not places:
                known = listing(dict.fromkeys(own.covariate for own in self.predictors))
                raise InputError(f"The fit has no effect of {name}, only of {known}.")
            chosen, value = self._predictor_for(name, cell)
            for place in places:
                if self.predictors[place] == chosen:
                    values[place] = value
                elif self.predictors[place].level != PER_UNIT:
                    values[place] = 0
        return (values - self.centres) @ self.values

    def _predictor_for(self, name: str, cell: object) -> tuple[Predictor, float]:
        """The one that a cell of this covariate sets, and to what."""
        from isingviz.core.decoding.cells import meaning

        known = [own for own in (*self.references, *self.predictors) if own.covariate == name]
        meant = meaning(cell)
        for predictor in known:
            if predictor.level == PER_UNIT:
                if isinstance(meant, float):
                    return predictor, meant
            elif meant == (None if predictor.level == MISSING_LEVEL else meaning(predictor.level)):
                return predictor, 1
        choices = listing(own.level or "numbers" for own in known)
        raise InputError(f"The fit has no {name} of {cell!r}, only {choices}.")

    def without(self, covariate: str) -> "Shifts":
        """For rows that are all taken as average in this covariate."""
        is_kept = np.array([own.covariate != covariate for own in self.predictors])
        return self._replace(values=self.values * is_kept[:, None])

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


def references_of(rows: Rows, predictors: tuple[Predictor, ...]) -> tuple[Predictor, ...]:
    """The levels that occur in the rows, and have no effect among these `predictors`."""
    return tuple(
        own
        for own, column in _columns(rows)
        if own.level not in (PER_UNIT, MISSING_LEVEL) and own not in predictors and column.any()
    )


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
