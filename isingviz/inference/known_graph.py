"""Quick fits of a known graph, for callers that need thousands of them and no `Fit`."""

from typing import NamedTuple

import numpy as np

from isingviz.base.job import Job
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.inference.engines.sparse import fit_terms

# How little a Newton step must gain in chi-square for a fit to stop.
_GAIN_PER_TERM = 1e-4  # which is 0.01 standard errors in each
_PERMUTATION_GAIN = 0.01
# The rarer two spins are, the more one coincidence would count. A unit prior tames that.
_ABSENT_PAIR_PRECISION = 1.0


class GraphFit(NamedTuple):
    """A value and a precision (one over its variance) for each field, then for each pair."""

    values: np.ndarray
    precisions: np.ndarray


def fit_graph(samples: Samples, pairs: np.ndarray, largest_stderr: float, job: Job) -> GraphFit:
    """The joint pseudo-likelihood fit of all fields and these pairs.

    The terms of a spin that has any error over `largest_stderr` get the precision 0.
    """
    n_terms = samples.n_spins + len(pairs)
    optimum = fit_terms(samples, pairs, job, least_gain=_GAIN_PER_TERM * n_terms)
    return GraphFit(optimum.values, optimum.star_precisions(largest_stderr))


class PairEstimator:
    """Estimates every pair, in samples that resemble those from which `model` was learned.

    The model's edges are fitted jointly, and every other pair by one Newton step from zero.

    Attributes:
        pairs: the first and the second spin of each pair i < j.
    """

    def __init__(self, model: Model) -> None:
        self.pairs = np.triu_indices(model.n_spins, 1)
        self._edges = np.array(model.edges, np.int64).reshape(-1, 2)
        self._start = np.append(model.h, model.network().strength_of(self._edges))

    def estimate(self, samples: Samples) -> tuple[np.ndarray, np.ndarray]:
        """The coupling of each of `pairs`, and its variance as if the rows were independent."""
        samples = Samples(samples, independent=True)
        optimum = fit_terms(
            samples, self._edges, Job(threads=1), start=self._start, least_gain=_PERMUTATION_GAIN
        )
        fields, couplings = np.split(optimum.values, [samples.n_spins])
        values, variances = self._one_step_from_zero(samples, fields, couplings)
        i, j = self._edges.T
        values[i, j] = couplings
        variances[i, j] = optimum.pair_variances()
        return values[self.pairs], variances[self.pairs]

    def _one_step_from_zero(
        self, samples: Samples, fields: np.ndarray, couplings: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Matrices of couplings and variances, from what the edges leave unexplained."""
        i, j = self._edges.T
        J = np.zeros((samples.n_spins, samples.n_spins), np.float32)
        J[i, j] = J[j, i] = couplings
        spins = samples.spins.astype(np.float32)
        counts = samples.counts[:, None].astype(np.float32)
        expected = np.tanh(spins @ J + fields.astype(np.float32))
        residuals = spins - expected
        spin_variances = 1 - expected**2
        precisions = (spin_variances * counts).T @ spin_variances + _ABSENT_PAIR_PRECISION
        variances = 1 / precisions.astype(float)
        return (residuals * counts).T @ residuals * variances, variances
