"""The correlations of pairs, which are easily mistaken for couplings."""

import numpy as np

from isingviz.base.job import Job
from isingviz.core.samples import Samples
from isingviz.inference.engines.design import Design


def correlations(samples: Samples) -> np.ndarray:
    """Pearson's correlation of every pair of spins, with zero on the diagonal and for constant spins.

    Missing cells are filled at random, which weakens it.
    """
    spins = samples.filled(np.random.default_rng(0)) if samples.n_missing else samples.spins
    moments = Design.of(spins, samples.counts.astype(np.float32), Job()).own_moments(Job())
    covariance = moments[:, 1:] - np.outer(moments[:, 0], moments[:, 0])
    spread = np.sqrt(np.where(covariance.diagonal() > 1e-6, covariance.diagonal(), np.inf))
    np.fill_diagonal(covariance, 0)
    return np.clip(covariance / np.outer(spread, spread), -1, 1)
