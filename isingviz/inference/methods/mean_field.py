"""The mean-field family: couplings as a formula in the means and the covariance of the spins.

The symbols are those of the literature: m the means, C the covariance matrix, and X its inverse.
"""

from itertools import product
from typing import ClassVar, NamedTuple

import numpy as np
from scipy import linalg

from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.terms import pairwise_members
from isingviz.inference.engines.design import Design
from isingviz.inference.method import Task
from isingviz.inference.reliability import flagged
from isingviz.inference.varied import VariedMethod

_SINGULAR = 1e-10  # an eigenvalue of the correlation matrix under this is zero but for rounding
_RIDGE_RANGE = (0.01, 1.0)  # for such a matrix; between these, it is the spins over the samples
_EMPTY = 1e-3  # half-counts: a state that is rarer than this never occurred, but for rounding


class Moments(NamedTuple):
    """`C` and `X` are zero on the diagonal, and on pairs outside the structure.

    Attributes:
        X_diagonal: the diagonal that `X` lacks.
        half_count: the probability of half a sample, which stands in for a state that has none.
    """

    m: np.ndarray
    C: np.ndarray
    X: np.ndarray
    X_diagonal: np.ndarray
    half_count: float

    @property
    def variances(self) -> np.ndarray:
        return 1 - self.m**2


class Formula(NamedTuple):
    """What a formula gives. `failed` marks the pairs that have no real, finite solution."""

    J: np.ndarray
    h: np.ndarray
    failed: np.ndarray


class MomentMethod(VariedMethod):
    """A subclass writes `formula`, and may say that it does not need X."""

    max_spins = 5_000
    needs_inverse: ClassVar[bool] = True

    def formula(self, moments: Moments) -> Formula:
        raise NotImplementedError

    def fit_varied(self, task: Task) -> Fit:
        samples = task.samples
        design = Design.of(samples.spins, samples.counts.astype(float), task.job)
        raw = design.own_moments(task.job)
        m = raw[:, 0]
        C = raw[:, 1:] - np.outer(m, m)
        if self.needs_inverse:
            X, caveats = _inverse(C, samples.n_samples)
        else:
            X, caveats = np.zeros_like(C), []

        allowed = task.allowed_pairs()
        moments = Moments(m, C * allowed, X * allowed, X.diagonal(), 0.5 / samples.n_samples)
        J, h, failed = self.formula(moments)
        pairs = np.argwhere(np.triu(allowed))
        i, j = pairs.T
        members = pairwise_members(np.arange(samples.n_spins), pairs)
        model = Model.from_members(
            members, np.append(h, J[i, j]), samples.n_spins, names=samples.names
        )
        return flagged(
            self.fit_of(model, task, caveats=caveats),
            np.append(np.zeros(samples.n_spins, bool), failed[i, j]),
            f"{self.title} has no real, finite solution for {{count}} of the pairs: {{terms}}. "
            "They get the value at the edge of the solvable range, which is not to be trusted.",
        )


def _inverse(C: np.ndarray, n_samples: int) -> tuple[np.ndarray, list[str]]:
    """X, and a caveat if C had to be made invertible."""
    spread = np.sqrt(C.diagonal())
    scale = np.outer(spread, spread)
    eigenvalues, vectors = linalg.eigh(C / scale)
    caveats = []
    if eigenvalues[0] < _SINGULAR:
        eigenvalues = np.maximum(eigenvalues, 0) + np.clip(len(C) / n_samples, *_RIDGE_RANGE)
        caveats.append(
            "The covariance is singular: there are too few samples, or some spins determine "
            "another. Its diagonal was raised, which sets the size of the couplings as much as the "
            "data do."
        )
    return (vectors / eigenvalues) @ vectors.T / scale, caveats


def _isolated_pairs(moments: Moments, covariance: np.ndarray) -> Formula:
    """Each pair solved as if it were alone, with this covariance."""
    m = moments.m
    J = np.zeros_like(covariance)
    h = np.arctanh(m)
    failed = np.zeros(covariance.shape, bool)
    for a, b in product((1, -1), repeat=2):
        if_independent = np.outer(1 + a * m, 1 + b * m) / 4
        chance = if_independent + a * b * covariance / 4
        is_empty = chance < np.minimum(_EMPTY * moments.half_count, if_independent / 2)
        stand_in = np.minimum(moments.half_count, if_independent / 2)
        log_ratio = np.log(np.where(is_empty, stand_in, chance) / if_independent) / 4
        J += a * b * log_ratio
        h += a * log_ratio.sum(axis=1)
        failed |= is_empty
    return Formula(J, h, failed)


class MeanField(MomentMethod):
    key = "mean-field"
    title = "Mean field"
    summary = "The couplings are minus the inverse of the covariance matrix."
    fails_when = "It overstates strong couplings, and no number of samples removes that bias."
    citation = "Kappen and Rodríguez, Neural Computation 10, 1137 (1998)"

    def formula(self, moments: Moments) -> Formula:
        m = moments.m
        X = moments.X
        self_coupling = moments.X_diagonal - 1 / moments.variances
        h = np.arctanh(m) + X @ m + m * self_coupling
        return Formula(-X, h, failed=np.zeros(X.shape, bool))


class TAP(MomentMethod):
    key = "tap"
    title = "TAP"
    summary = "Mean field with Onsager's correction for a spin's effect on its own neighbours."
    fails_when = (
        "Without fields it equals mean field; with strong ones, pairs can have no real solution."
    )
    citation = "Tanaka, Physical Review E 58, 2302 (1998)"

    def formula(self, moments: Moments) -> Formula:
        m = moments.m
        X = moments.X
        discriminant = 1 - 8 * np.outer(m, m) * X
        failed = discriminant < 0
        # Without a real root, J is the real part of the complex ones.
        J = -2 * X / np.where(failed, 1 - discriminant, 1 + np.sqrt(np.abs(discriminant)))
        onsager = m * (J**2 @ moments.variances)
        return Formula(J, np.arctanh(m) - J @ m + onsager, failed)


class IndependentPair(MomentMethod):
    key = "independent-pair"
    title = "Independent pair"
    summary = "Each pair is solved exactly, as if no other spin existed."
    fails_when = "It takes every indirect correlation for a coupling."
    citation = "Roudi, Tyrcha and Hertz, Physical Review E 79, 051915 (2009)"
    needs_inverse = False

    def formula(self, moments: Moments) -> Formula:
        return _isolated_pairs(moments, moments.C)


class SessakMonasson(MomentMethod):
    key = "sessak-monasson"
    title = "Sessak-Monasson"
    summary = "Exact pairs plus the mean-field sum over loops: an expansion in small correlations."
    fails_when = (
        "It is the best of its family when correlations are weak, and diverges when they are "
        "strong."
    )
    citation = "Sessak and Monasson, Journal of Physics A 42, 055001 (2009)"

    def formula(self, moments: Moments) -> Formula:
        m, C, X, X_diagonal, half_count = moments
        pairs = _isolated_pairs(moments, C)
        # Mean field on each pair alone, which both the pairs and the loops hold.
        variance_products = np.outer(moments.variances, moments.variances)
        determinants = np.maximum(variance_products - C**2, half_count * variance_products)
        counted_twice = C / determinants
        self_coupling = X_diagonal - (1 + (C * counted_twice).sum(axis=1)) / moments.variances
        loop_fields = X @ m + m * self_coupling + counted_twice @ m
        return Formula(pairs.J - X - counted_twice, pairs.h + loop_fields, pairs.failed)


class Bethe(MomentMethod):
    key = "bethe"
    title = "Bethe"
    summary = "Inverts belief propagation, so it is exact on a tree without being told which tree."
    fails_when = "Short loops bias it, and with strong fields pairs can have no real solution."
    citation = "Ricci-Tersenghi, Journal of Statistical Mechanics P08015 (2012)"

    def formula(self, moments: Moments) -> Formula:
        X = moments.X
        variance_products = np.outer(moments.variances, moments.variances)
        root = np.sqrt(1 + 4 * variance_products * X**2)
        direct_covariance = -2 * X * variance_products / (1 + root)
        return _isolated_pairs(moments, direct_covariance)
