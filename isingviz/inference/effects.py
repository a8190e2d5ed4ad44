"""Flagging the effects of groups and covariates that the data cannot measure.

A weak prior gives every effect a finite value and error. Where the rows say nothing, or put the
effect at infinity, those numbers are the prior's.
"""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from isingviz.base.wording import UnmeasuredCaveat, listing
from isingviz.core.fit import Fit
from isingviz.core.rows import NO_GROUP, Rows
from isingviz.core.samples import Samples
from isingviz.core.shifts import MISSING_LEVEL, PER_UNIT, Predictors, Shifts, references_of
from isingviz.inference.reliability import flagged

# The sum of squares that a predictor must keep beside the others. A level of a single row keeps
# 1/2 or more, so less is no row's worth.
_LEAST_OWN_SQUARES = 0.25
_ROUNDING = 1e-12  # of an eigenvalue, over the largest
# A variable counts as predicted if so few rows are exceptions that only huge couplings could show,
# and if they are few beside the rows with its rarer value too.
_FEWEST_EXCEPTIONS = 10
_RARER_PER_EXCEPTION = 10


class _Covariate(NamedTuple):
    """The group or a covariate. `codes` numbers each row's level from 0, and numbers by size.

    Attributes:
        levels: the label of each code, or None for a number.
    """

    name: str
    codes: np.ndarray
    levels: tuple[str, ...] | None


def with_unmeasured_effects(fit: Fit, samples: Samples) -> Fit:
    """The fit with flags on those effects, and caveats that name the columns and the cure."""
    if fit.shifts is None:
        return fit
    survey = _Survey(samples, fit.shifts)
    references = references_of(samples.rows, fit.shifts.predictors)
    fit = replace(
        fit,
        shifts=fit.shifts._replace(reliable=survey.is_measured, references=references),
        caveats=[*fit.caveats, *map(UnmeasuredCaveat, survey.caveats())],
    )
    is_predicted = np.isin(fit.model.members, list(survey.predicted)).any(axis=1)
    return flagged(
        fit,
        is_predicted & fit.is_claimed,
        "These join a variable that the group or covariates predict, so they are not to be "
        "trusted: {terms}.",
    )


class _Survey:
    """Looks at each spin in turn for what its effects lack.

    Attributes:
        is_measured: `[predictor, spin]`.
        predicted: for each spin that the covariates all but decide, the names of those.
    """

    def __init__(self, samples: Samples, shifts: Shifts) -> None:
        self._samples = samples
        self._shifts = shifts
        self._covariates = list(_covariates_of(samples.rows))
        self._predictors = Predictors.of(samples.rows)
        self._is_collinear = _collinear(self._predictors, samples.counts)
        self._unseen: list[str] = []
        self._constant: list[str] = []
        self.predicted: dict[int, list[str]] = {}
        self.is_measured = np.repeat(~self._is_collinear[:, None], samples.n_spins, axis=1)
        for spin in range(samples.n_spins):
            self._look_at(spin)

    def _look_at(self, spin: int) -> None:
        cells = self._samples.spins[:, spin]
        n_down = self._samples.counts * (cells < 0)
        n_up = self._samples.counts * (cells > 0)
        if not self._shifts.stderr[:, spin].any():
            return  # it is constant or a copy, and has no effects
        causes = self._causes_of(spin, n_down, n_up)
        if causes:
            self.predicted[spin] = causes
            self.is_measured[:, spin] = False
            return
        name = self._samples.names[spin]
        if not cells.all():
            self._look_at_gaps(spin, name, n_down + n_up)
        for covariate in self._covariates:
            if covariate.levels is None:
                continue
            downs = np.bincount(covariate.codes, n_down)
            ups = np.bincount(covariate.codes, n_up)
            for code in np.flatnonzero((downs == 0) != (ups == 0)):
                level = covariate.levels[code]
                self._flag_level(spin, covariate.name, level)
                if level != MISSING_LEVEL:  # whose effect is of no interest
                    self._constant.append(f"{name} where {covariate.name} is {level}")

    def _causes_of(self, spin: int, n_down: np.ndarray, n_up: np.ndarray) -> list[str]:
        """The names of the covariates that predict the spin, each alone or else all together."""
        n_rarer = min(n_down.sum(), n_up.sum())
        most_exceptions = min(_FEWEST_EXCEPTIONS - 1, n_rarer // _RARER_PER_EXCEPTION)

        def predicts(covariate: _Covariate) -> bool:
            return _n_exceptions(covariate, n_down, n_up) <= most_exceptions

        causes = [covariate.name for covariate in self._covariates if predicts(covariate)]
        if causes or len(self._covariates) == 1:
            return causes
        fields = self._predictors.centred @ self._shifts.values[:, spin]
        together = _Covariate("", np.unique_inverse(fields).inverse_indices, levels=None)
        return [covariate.name for covariate in self._covariates] if predicts(together) else []

    def _look_at_gaps(self, spin: int, name: Hashable, n_seen: np.ndarray) -> None:
        is_lost = _collinear(self._predictors, n_seen) & ~self._is_collinear
        self.is_measured[is_lost, spin] = False
        lost = self._names_of(is_lost)
        for covariate in self._covariates:
            if covariate.name not in lost:
                continue
            has_rows = np.bincount(covariate.codes) > 0
            is_unseen = has_rows & (np.bincount(covariate.codes, n_seen) == 0)
            if covariate.levels is None or not is_unseen.any():
                self._unseen.append(f"{name} where {covariate.name} would show its effect")
                continue
            levels = (covariate.levels[code] for code in np.flatnonzero(is_unseen))
            self._unseen += [f"{name} where {covariate.name} is {level}" for level in levels]

    def _flag_level(self, spin: int, name: str, level: str) -> None:
        """Every effect is against the reference level, so to lose that is to lose them all."""
        labels = self._predictors.labels
        is_lost = np.array([label == (name, level) for label in labels])
        if not is_lost.any():
            is_lost = np.array([label.covariate == name for label in labels])
        self.is_measured[is_lost, spin] = False

    def _names_of(self, is_marked: np.ndarray) -> list[str]:
        """Of the marked predictors' covariates. The effect of a gap in one is of no interest."""
        labels = (self._predictors.labels[place] for place in np.flatnonzero(is_marked))
        names = (label.covariate for label in labels if label.level != MISSING_LEVEL)
        return list(dict.fromkeys(names))

    def caveats(self) -> Iterator[str]:
        if self.predicted:
            cases = (
                f"{self._samples.names[spin]} (by {listing(causes)})"
                for spin, causes in self.predicted.items()
            )
            yield (
                f"The group or covariates predict a variable in all rows, or all but a few: "
                f"{listing(cases)}. That leaves nothing "
                "for other variables to explain, so the edges of such a variable, and the effects "
                "on it, cannot be measured, and a lack of edges means nothing. Leave out the "
                "variable, or the column that predicts it."
            )
        collinear = self._names_of(self._is_collinear)
        if collinear:
            yield (
                f"The effects of {listing(collinear)} cannot be told apart, since one of them "
                "follows from the rest, as a copy does, or a covariate that is constant within "
                "each group. The edges are not affected. To measure the effects, leave one out."
            )
        if self._unseen:
            yield (
                f"A variable is never seen in some rows: {listing(self._unseen)}. The effect there "
                "cannot be measured, and the variable's edges rest on the other rows. Ignore that "
                "effect, or leave out the variable or those rows."
            )
        if self._constant:
            yield (
                f"A variable never varies within a level: {listing(self._constant)}. The data put "
                "the effect there at infinity, so its size cannot be measured, and the variable's "
                "edges rest on the other rows. Read only that effect's sign, or merge the level "
                "with another."
            )


def _covariates_of(rows: Rows) -> Iterator[_Covariate]:
    if rows.group is not None:
        yield _categorical(*rows.group)
    if rows.covariates is None:
        return
    for name, column in rows.covariates.items():
        if hasattr(column, "cat"):
            yield _categorical(str(name), tuple(column.cat.categories), column.cat.codes.to_numpy())
        else:
            # A gap stands at the mean, as in the fit.
            ranks = np.unique_inverse(column.fillna(column.mean()).to_numpy()).inverse_indices
            yield _Covariate(str(name), ranks, levels=None)


def _categorical(name: str, labels: tuple[str, ...], codes: np.ndarray) -> _Covariate:
    codes = np.where(codes == NO_GROUP, len(labels), codes)
    return _Covariate(name, codes, (*labels, MISSING_LEVEL))


def _n_exceptions(covariate: _Covariate, n_down: np.ndarray, n_up: np.ndarray) -> float:
    """The samples that the best rule gets wrong: a value for each level, or a cut of a number."""
    downs = np.bincount(covariate.codes, n_down)
    ups = np.bincount(covariate.codes, n_up)
    if covariate.levels is not None:
        return float(np.minimum(downs, ups).sum())
    if_up_above_cut = ups.cumsum() + downs.sum() - downs.cumsum()
    if_down_above_cut = downs.sum() + ups.sum() - if_up_above_cut
    return float(min(if_up_above_cut.min(), if_down_above_cut.min()))


def _collinear(predictors: Predictors, counts: np.ndarray) -> np.ndarray:
    """For each predictor, whether the others and a constant explain it in these samples."""
    # Two standard deviations of a number are like the two values of a level, as in the fit.
    is_numeric = [label.level == PER_UNIT for label in predictors.labels]
    scaled = predictors.centred / np.where(is_numeric, 2 * predictors.centred.std(axis=0), 1)
    scaled -= np.average(scaled, axis=0, weights=counts)
    eigenvalues, vectors = np.linalg.eigh((scaled.T * counts) @ scaled)
    eigenvalues = np.maximum(eigenvalues, _ROUNDING * max(eigenvalues.max(), 1))
    own_squares = 1 / (vectors**2 @ (1 / eigenvalues))
    return own_squares < _LEAST_OWN_SQUARES
