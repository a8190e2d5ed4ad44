"""The correlations of pairs, which are easily mistaken for couplings."""

from typing import Any

import numpy as np

from isingviz.base.job import Job
from isingviz.core.samples import Samples
from isingviz.inference.engines.design import Design

_LEAST_VARIANCE = 1e-6  # a smaller one is the rounding of float32, and its spin is constant
_BLOCK_CELLS = 2**22  # a limit on memory, and below the 2**24 to which float32 counts exactly


def correlations(samples: Any) -> np.ndarray:
    """Pearson's correlation of every pair of spins, with 0 on the diagonal and for constant spins.

    Args:
        samples: `Samples`, or anything else that `learn` takes as samples. Groups are pooled,
            weights count, and each pair is measured on the rows in which neither of its spins is
            missing.
    """
    samples = Samples.of(samples)
    if samples.n_missing:
        covariance, variances = _pairwise_complete_moments(samples)
    else:
        covariance = _covariance(samples)
        variances = covariance.diagonal()[:, None]
    spreads = np.sqrt(np.where(variances > _LEAST_VARIANCE, variances, np.inf))
    correlation = covariance / (spreads * spreads.T)
    np.fill_diagonal(correlation, 0)
    return np.clip(correlation, -1, 1)


def _covariance(samples: Samples) -> np.ndarray:
    job = Job()
    design = Design.of(samples.spins, samples.rows.masses.astype(np.float32), job)
    moments = design.own_moments(job)
    means = moments[:, 0]
    return moments[:, 1:] - np.outer(means, means)


def _pairwise_complete_moments(samples: Samples) -> tuple[np.ndarray, np.ndarray]:
    """At [i, j], over the rows that have both spins: their covariance, and the variance of i."""
    shape = (samples.n_spins, samples.n_spins)
    n_shared = np.zeros(shape)
    sums = np.zeros(shape)
    products = np.zeros(shape)
    dtype: Any = np.float64 if samples.rows.is_counted else np.float32
    block_rows = max(1, _BLOCK_CELLS // samples.n_spins)
    for start in range(0, len(samples.rows), block_rows):
        block = slice(start, start + block_rows)
        spins = samples.spins[block].astype(dtype)  # a gap is 0, and so drops out of every sum
        is_seen = np.abs(spins)
        counts = samples.rows.masses[block].astype(dtype)
        counted_spins = spins.T * counts
        n_shared += (is_seen.T * counts) @ is_seen
        sums += counted_spins @ is_seen
        products += counted_spins @ spins
    n_shared = np.maximum(n_shared, 1)
    means = sums / n_shared
    return products / n_shared - means * means.T, 1 - means**2
