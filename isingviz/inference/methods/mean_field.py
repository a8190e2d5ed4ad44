"""The mean-field family: couplings as a formula in the means m and the covariance C of the spins."""

from typing import NamedTuple

import numpy as np
from scipy import linalg

from isingviz.base.wording import listing
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.terms import pairwise_members
from isingviz.inference.degenerate import VariedMethod
from isingviz.inference.engines.design import Design
from isingviz.inference.method import Task


class Moments(NamedTuple):
    """The matrices are zero on the diagonal, and on pairs outside the structure."""

    m: np.ndarray
    C: np.ndarray
    X: np.ndarray  # of the inverse covariance
    X_diagonal: np.ndarray
    least: float  # the probability that stands in for a state that has none


class Estimate(NamedTuple):
    J: np.ndarray
    h: np.ndarray
    failed: np.ndarray | bool = False  # pairs whose equation has no real, finite solution


class MomentMethod(VariedMethod):
    max_spins = 5_000
    inverts = True

    def estimate(self, moments: Moments) -> Estimate:
        raise NotImplementedError

    def fit_varied(self, task: Task) -> Fit:
        samples, n_spins, caveats = task.samples, task.samples.n_spins, []
        raw = Design.of(samples.spins, samples.counts.astype(float), task.job).own_moments(task.job)
        m, C = raw[:, 0], raw[:, 1:] - np.outer(raw[:, 0], raw[:, 0])
        X = np.zeros_like(C)
        if self.inverts:
            spread = np.outer(*[np.sqrt(C.diagonal())] * 2)
            eigenvalues, vectors = linalg.eigh(C / spread)
            if eigenvalues[0] < 1e-10:
                eigenvalues = np.maximum(eigenvalues, 0) + min(
                    1.0, max(n_spins / samples.n_samples, 0.01)
                )
                caveats.append(
                    "The covariance is singular: there are too few samples, or some spins determine another. Its "
                    "diagonal was raised, which sets the size of the couplings as much as the data do."
                )
            X = (vectors / eigenvalues) @ vectors.T / spread
        fitted = (
            ~np.eye(n_spins, dtype=bool) if task.structure is None else task.structure.adjacency()
        )
        J, h, failed = self.estimate(
            Moments(m, C * fitted, X * fitted, X.diagonal(), 0.5 / samples.n_samples)
        )
        if len(pairs := np.argwhere(np.triu(failed & fitted))):
            named = listing(f"({samples.names[i]}, {samples.names[j]})" for i, j in pairs)
            caveats.append(
                f"{self.title} has no real, finite solution for {len(pairs):,} of the pairs: {named}. They get the "
                "value at the edge of the solvable range, which is not to be trusted."
            )
        edges = np.argwhere(np.triu(fitted))
        members, values = (
            pairwise_members(np.arange(n_spins), edges),
            np.append(h, J[edges[:, 0], edges[:, 1]]),
        )
        model = Model.from_members(members, values, n_spins, names=samples.names)
        unreliable = list(map(tuple, pairs.tolist()))
        return Fit(
            model,
            self.key,
            samples.n_samples,
            self.values(),
            caveats=caveats,
            unreliable=unreliable,
        )


def _pairs(moments: Moments, covariance: np.ndarray) -> Estimate:
    """Each pair solved as if it were alone, with this covariance."""
    m = moments.m
    J, h, failed = np.zeros_like(covariance), np.arctanh(m), np.zeros(covariance.shape, bool)
    for a, b in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
        apart = np.outer(1 + a * m, 1 + b * m) / 4
        cell = apart + a * b * covariance / 4
        empty = cell < np.minimum(1e-3 * moments.least, apart / 2)
        excess = np.log(np.where(empty, np.minimum(moments.least, apart / 2), cell) / apart) / 4
        J, h, failed = J + a * b * excess, h + a * excess.sum(axis=1), failed | empty
    return Estimate(J, h, failed)


class MeanField(MomentMethod):
    key = "mean-field"
    title = "Mean field"
    summary = "The couplings are minus the inverse of the covariance matrix."
    fails_when = "It overstates strong couplings, and no number of samples removes that bias."
    citation = "Kappen and Rodríguez, Neural Computation 10, 1137 (1998)"

    def estimate(self, moments: Moments) -> Estimate:
        m, _, X, X_diagonal, _ = moments
        # The last term is the self-coupling that the inverse covariance implies.
        return Estimate(-X, np.arctanh(m) + X @ m + m * (X_diagonal - 1 / (1 - m**2)))


class TAP(MomentMethod):
    key = "tap"
    title = "TAP"
    summary = "Mean field with Onsager's correction for a spin's effect on its own neighbours."
    fails_when = (
        "Without fields it equals mean field; with strong ones, pairs can have no real solution."
    )
    citation = "Tanaka, Physical Review E 58, 2302 (1998)"

    def estimate(self, moments: Moments) -> Estimate:
        m, X = moments.m, moments.X
        discriminant = 1 - 8 * np.outer(m, m) * X
        J = -2 * X / np.where(discriminant < 0, 1 - discriminant, 1 + np.sqrt(np.abs(discriminant)))
        return Estimate(J, np.arctanh(m) - J @ m + m * (J**2 @ (1 - m**2)), discriminant < 0)


class IndependentPair(MomentMethod):
    key = "independent-pair"
    title = "Independent pair"
    summary = "Each pair is solved exactly, as if no other spin existed."
    fails_when = "It takes every indirect correlation for a coupling."
    citation = "Roudi, Tyrcha and Hertz, Physical Review E 79, 051915 (2009)"
    inverts = False

    def estimate(self, moments: Moments) -> Estimate:
        return _pairs(moments, moments.C)


class SessakMonasson(MomentMethod):
    key = "sessak-monasson"
    title = "Sessak-Monasson"
    summary = "Exact pairs plus the mean-field sum over loops: an expansion in small correlations."
    fails_when = "It is the best of its family when correlations are weak, and diverges when they are strong."
    citation = "Sessak and Monasson, Journal of Physics A 42, 055001 (2009)"

    def estimate(self, moments: Moments) -> Estimate:
        m, C, X, X_diagonal, least = moments
        J, h, failed = _pairs(moments, C)
        variance = 1 - m**2
        apart = np.outer(variance, variance)
        counted_twice = C / np.maximum(apart - C**2, least * apart)
        loops = (
            X @ m
            + m * (X_diagonal - (1 + (C * counted_twice).sum(axis=1)) / variance)
            + counted_twice @ m
        )
        return Estimate(J - X - counted_twice, h + loops, failed)


class Bethe(MomentMethod):
    key = "bethe"
    title = "Bethe"
    summary = "Inverts belief propagation, so it is exact on a tree without being told which tree."
    fails_when = "Short loops bias it, and with strong fields pairs can have no real solution."
    citation = "Ricci-Tersenghi, Journal of Statistical Mechanics P08015 (2012)"

    def estimate(self, moments: Moments) -> Estimate:
        apart, X = np.outer(1 - moments.m**2, 1 - moments.m**2), moments.X
        return _pairs(moments, -2 * X * apart / (1 + np.sqrt(1 + 4 * apart * X**2)))
