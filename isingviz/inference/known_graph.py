"""Quick fits of a known graph, for callers that need thousands of them and no `Fit`."""

from typing import NamedTuple

import numpy as np

from isingviz.base.job import Job
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.inference.engines.features import Features
from isingviz.inference.engines.sparse.joint import Joint
from isingviz.kernels import blocks
from isingviz.kernels.stars import RIDGE


class GraphFit(NamedTuple):
    """A value and a precision (one over its variance) for each field, then for each pair."""

    values: np.ndarray
    precisions: np.ndarray


def fit_graph(samples: Samples, pairs: np.ndarray, largest_stderr: float, job: Job) -> GraphFit:
    """Terms of a spin that has any error over `largest_stderr` get the precision 0."""
    size = samples.n_spins + len(pairs)
    joint = Joint(Features.of_terms(pairs, samples, job), pairs, 1.0, job)
    theta, hessian = joint.minimise(np.zeros(size), 1e-4 * size)
    own = (
        2
        / blocks.invert(joint.slot_start, hessian, np.full(len(joint.terms), 1e-6))[joint.diagonal]
    )
    weight = joint.by_term(own) / joint.by_term(np.ones(len(own)))
    frozen = np.bincount(joint.spins, own < largest_stderr**-2) > 0
    weight[joint.by_term(frozen[joint.spins]) > 0] = 0
    return GraphFit(theta, weight)


class PairEstimator:
    """Estimates every pair in samples that resemble those from which `model` was learned."""

    def __init__(self, model: Model) -> None:
        self.pairs = np.triu_indices(model.n_spins, 1)
        self._edges = np.array(model.edges, np.int64).reshape(-1, 2)
        self._start = np.append(model.h, model.network().strength_of(self._edges))

    def estimate(self, samples: Samples) -> tuple[np.ndarray, np.ndarray]:
        """The coupling and its variance for each of `pairs`."""
        job, n_spins, (i, j) = Job(1), samples.n_spins, self._edges.T
        joint = Joint(Features.of_terms(self._edges, samples, job), self._edges, 1.0, job)
        theta, hessian = joint.minimise(self._start, 0.01)
        J = np.zeros((n_spins, n_spins), np.float32)
        J[i, j] = J[j, i] = theta[n_spins:]
        spins, weights = (
            samples.spins.astype(np.float32),
            samples.counts[:, None].astype(np.float32),
        )
        expected = np.tanh(spins @ J + theta[:n_spins].astype(np.float32))
        residuals, widths = spins - expected, 1 - expected**2
        variances = 1 / ((widths * weights).T @ widths + 4 * RIDGE).astype(float)
        values = (residuals * weights).T @ residuals * variances
        own = joint.by_term(joint.covariances(hessian)[0][joint.diagonal]) / 2
        values[i, j], variances[i, j] = theta[n_spins:], own[n_spins:]
        return values[self.pairs], variances[self.pairs]
