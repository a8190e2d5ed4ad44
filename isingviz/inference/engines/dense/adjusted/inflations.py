"""What weights, clusters and time cost each term: its own design effect.

A term's estimate is nearly a sum of one influence for each sample. Its inflation is the variance of
that sum as the rows really come, over what it would be for independent rows of equal weight.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse, special

from isingviz.base.job import Job
from isingviz.core.network import Z_95
from isingviz.core.resampling import blocks_within_series
from isingviz.core.samples import Samples
from isingviz.inference.engines.dense.adjusted.conditionals import ShiftedConditionals

_MOST_UNITS = 1024  # a limit on memory. More clusters are added up, which leaves them independent
_MANY_SERIES = 100  # from which each serves as a cluster
_INFLUENCES_HELD = 2**21
_UNLIMITED_FREEDOM = 1e9


class Inflations(NamedTuple):
    """For the pairs in order, then the fields, then the effects spin by spin.

    Attributes:
        measured: the factors, which are at least 1.
        freedom: the degrees of freedom that each was measured with.
        if_alike: the variance of the sum for independent rows. For a pair, that is of Q's gradient.
    """

    measured: np.ndarray
    freedom: np.ndarray
    if_alike: np.ndarray

    @classmethod
    def of(
        cls,
        samples: Samples,
        conditionals: ShiftedConditionals,
        covariances: np.ndarray,
        job: Job,
    ) -> Self:
        """`covariances` are the stars'. The `conditionals` are of these samples' rows."""
        n_spins, n_parameters, _ = covariances.shape
        n_terms = n_spins * n_parameters - n_spins * (n_spins - 1) // 2
        rows = samples.rows
        units = _Units.of(samples)
        freedom = np.full(n_terms, _UNLIMITED_FREEDOM)
        masses = rows.masses / rows.weighting_inflation
        if_alike = np.zeros(n_terms)
        variances = np.zeros(n_terms)
        sums = np.zeros((0 if units is None else len(units.series), n_terms))
        step = max(1, _INFLUENCES_HELD // (n_spins * n_parameters))
        for start in range(0, len(rows), step):
            job.check()
            part = slice(start, min(start + step, len(rows)))
            influences = _by_term(conditionals.influences(covariances, part), covariances)
            if_alike += masses[part] @ influences**2
            if units is None:
                variances += (masses[part] ** 2 / rows.counts[part]) @ influences**2
            else:
                present, summing = _summing_matrix(units.of_row[part], masses[part])
                sums[present] += summing @ influences
        if units is not None:
            shares = np.bincount(units.of_row, masses) / masses.sum()
            sums -= np.outer(shares, sums.sum(axis=0))
            variances, freedom = units.variance_of_total(sums, shares)
        return cls(np.maximum(variances / (if_alike + 1e-300), 1), freedom, if_alike)

    def widened(self, z: float = Z_95) -> np.ndarray:
        """The factors under which `z` standard errors are as rare as Student's t makes them."""
        return self.measured * (special.stdtrit(self.freedom, special.ndtr(-z)) / z) ** 2


class _Units(NamedTuple):
    """Clusters, or short stretches of time. Only those in the same `series` may be correlated."""

    of_row: np.ndarray
    series: np.ndarray

    @classmethod
    def of(cls, samples: Samples) -> Self | None:
        rows = samples.rows
        if rows.cluster is not None:
            return cls._independent(rows.cluster)
        if not samples.dependence.is_series:
            return None
        series = np.zeros(len(rows), np.int64) if rows.series is None else rows.series
        if len(np.unique(series)) >= _MANY_SERIES:
            return cls._independent(series)
        of_row = blocks_within_series(series, -(-len(rows) // _MOST_UNITS))
        return cls(of_row, series[np.unique(of_row, return_index=True)[1]])

    @classmethod
    def _independent(cls, labels: np.ndarray) -> Self:
        of_row = np.unique_inverse(labels).inverse_indices % _MOST_UNITS
        return cls(of_row, np.arange(of_row.max() + 1))

    def variance_of_total(
        self, sums: np.ndarray, shares: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Of each column of the centred `sums[unit, term]`, with its degrees of freedom."""
        variances = np.einsum("ut,ut->t", sums, sums)
        n_independent = np.full(len(variances), 1 / (shares @ shares))
        n_series = len(np.unique(self.series))
        if n_series < len(self.series):
            lagged, n_lags = self._lagged_covariances(sums)
            variances += 2 * lagged
            n_independent = np.maximum(n_independent / (2 * n_lags + 1), n_series)
        freedom = np.maximum(n_independent - 1, 1)
        return variances * (freedom + 1) / freedom, freedom

    def _lagged_covariances(self, sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Their sum, two lags at a time while those are positive (Geyer 1992), and the last lag."""
        totals = np.maximum(self._covariances(sums, 1), 0)
        n_lags = np.ones(len(totals))
        going = np.arange(len(totals))
        for lag in range(2, len(sums) - 1, 2):
            added = self._covariances(sums, lag) + self._covariances(sums, lag + 1)
            is_positive = added > 0
            if not is_positive.any():
                break
            going = going[is_positive]
            sums = sums[:, is_positive]
            totals[going] += added[is_positive]
            n_lags[going] += 2
        return totals, n_lags

    def _covariances(self, sums: np.ndarray, lag: int) -> np.ndarray:
        is_same_series = self.series[lag:] == self.series[:-lag]
        return np.einsum("u,ut,ut->t", is_same_series.astype(float), sums[lag:], sums[:-lag])


def _by_term(by_star: np.ndarray, covariances: np.ndarray) -> np.ndarray:
    """`[row, term]`. The two ends of a pair count by their precisions."""
    n_spins = len(covariances)
    spins = np.arange(n_spins)
    i, j = np.triu_indices(n_spins, 1)
    pairs = by_star[:, i, j] / covariances[i, j, j] + by_star[:, j, i] / covariances[j, i, i]
    effects = by_star[:, :, n_spins:].reshape(len(by_star), -1)
    return np.hstack([pairs, by_star[:, spins, spins], effects])


def _summing_matrix(units: np.ndarray, masses: np.ndarray) -> tuple[np.ndarray, sparse.csr_array]:
    """The units that occur, and the matrix that adds up their rows by mass."""
    present, places = np.unique_inverse(units)
    return present, sparse.csr_array((masses, (places, np.arange(len(units)))))
