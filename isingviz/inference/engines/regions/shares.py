"""Each cluster's share of a pairwise model, as the cluster expansion adds them up.

A cluster's share is the entropy and the parameters of its own exact fit, less the shares of all its
subsets.
"""

from itertools import combinations, groupby

import numpy as np
from scipy import linalg, special

from isingviz.base.errors import ConvergenceError
from isingviz.base.job import Job
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.core.terms import Term, pairwise_members
from isingviz.inference.engines.sparse import PRIOR_PRECISION
from isingviz.kernels.tables import count_states

_CLUSTERS_PER_BATCH = 512
_MAX_NEWTON_STEPS = 200
_LONGEST_STEP = 1.0
_ROUNDING = 1e-13  # of an entropy


class ClusterShares:
    """Computes each share once. Only the `allowed[i, j]` pairs get a coupling."""

    def __init__(self, samples: Samples, allowed: np.ndarray, job: Job) -> None:
        self._samples = samples
        self._allowed = allowed
        self._job = job
        # The entropy, then a value for each of the cluster's `_terms`.
        self._shares: dict[Term, np.ndarray] = {}

    def entropies(self, clusters: list[Term]) -> list[float]:
        """The shares of the entropy of clusters of one size."""
        self._compute(clusters)
        return [self._shares[cluster][0] for cluster in clusters]

    def summed(self, clusters: list[Term]) -> Model:
        """The model that the single spins and these clusters, in order of size, add up to."""
        n_spins = self._samples.n_spins
        single_spins: list[Term] = [(spin,) for spin in range(n_spins)]
        self._compute(single_spins)
        sums = np.zeros((n_spins, n_spins))  # with the fields on the diagonal
        for size, group in groupby(single_spins + clusters, len):
            same_size = list(group)
            spins = np.array(same_size)
            values = np.array([self._shares[cluster][1:] for cluster in same_size])
            first, last = np.array([(term[0], term[-1]) for term in _terms(range(size))]).T
            np.add.at(sums, (spins[:, first], spins[:, last]), values)
        pairs = np.argwhere(np.triu(sums, 1))
        members = pairwise_members(np.arange(n_spins), pairs)
        values = np.append(sums.diagonal(), sums[pairs[:, 0], pairs[:, 1]])
        return Model.from_members(members, values, n_spins, names=self._samples.names)

    def _compute(self, clusters: list[Term]) -> None:
        """For clusters of one size, and first for those of their subsets that are new."""
        new = [cluster for cluster in clusters if cluster not in self._shares]
        if not new:
            return
        size = len(new[0])
        if size > 1:
            subsets = {subset for cluster in new for subset in combinations(cluster, size - 1)}
            self._compute(sorted(subsets))
        starts = range(0, len(new), _CLUSTERS_PER_BATCH)
        self._job.map(self._compute_batch, [new[k : k + _CLUSTERS_PER_BATCH] for k in starts])

    def _compute_batch(self, clusters: list[Term]) -> None:
        spins = np.array(clusters)
        size = spins.shape[1]
        column_of = {term: 1 + k for k, term in enumerate(_terms(range(size)))}
        shares = self._exact_fits(spins)
        for subset_size in range(1, size):
            for places in combinations(range(size), subset_size):
                columns = [0, *(column_of[term] for term in _terms(places))]
                subsets = map(tuple, spins[:, places].tolist())
                shares[:, columns] -= [self._shares[subset] for subset in subsets]
        self._shares.update(zip(clusters, shares, strict=True))

    def _exact_fits(self, clusters: np.ndarray) -> np.ndarray:
        """The entropy and the parameters of each cluster's own pairwise fit."""
        samples = self._samples
        size = clusters.shape[1]
        terms = _terms(range(size))
        masks = [sum(1 << place for place in term) for term in terms]
        products = linalg.hadamard(2**size, float)[:, masks]
        tables = np.zeros((len(clusters), 2**size))
        count_states(samples.spins, samples.counts, clusters, tables)
        means = tables @ products / samples.n_samples
        is_free = np.ones(means.shape)
        if size > 1:
            first, second = np.array(terms[size:]).T
            is_free[:, size:] = self._allowed[clusters[:, first], clusters[:, second]]
        return _maximum_entropy(products, means, is_free, PRIOR_PRECISION / samples.n_samples)


def _terms(spins: Term | range) -> list[Term]:
    """The fields, then the pairs."""
    return [*combinations(spins, 1), *combinations(spins, 2)]


def _maximum_entropy(
    products: np.ndarray, means: np.ndarray, is_free: np.ndarray, ridge: float
) -> np.ndarray:
    """For each row of `means`, the entropy and the parameters, by Newton's method over all states.

    `products[state, term]` is the value of each term. Those that are not free stay at zero.
    """
    n_states, n_terms = products.shape
    outer_products = (products[:, :, None] * products[:, None]).reshape(n_states, -1)

    def cross_entropy(theta: np.ndarray) -> np.ndarray:
        log_z = special.logsumexp(theta @ products.T, axis=1)
        return log_z + (theta * (ridge * theta / 2 - means)).sum(axis=1)

    theta = np.zeros(means.shape)
    entropy = cross_entropy(theta)
    for _ in range(_MAX_NEWTON_STEPS):
        probabilities = special.softmax(theta @ products.T, axis=1)
        model_means = probabilities @ products
        second_moments = (probabilities @ outer_products).reshape(-1, n_terms, n_terms)
        covariance = second_moments - model_means[:, None] * model_means[..., None]
        hessian = covariance * is_free[:, None] * is_free[..., None]
        hessian += max(ridge, _ROUNDING) * np.eye(n_terms)
        gradient = is_free * (model_means - means + ridge * theta)
        step = -np.linalg.solve(hessian, gradient[..., None])[..., 0]
        if (-gradient * step).sum(axis=1).max() < _ROUNDING:
            return np.column_stack([entropy, theta + step])

        step /= np.maximum(1, np.abs(step).max(axis=1, keepdims=True) / _LONGEST_STEP)
        while True:
            new_entropy = cross_entropy(theta + step)
            is_worse = new_entropy > entropy + _ROUNDING
            if not is_worse.any():
                break
            step[is_worse] /= 2
        theta = theta + step
        entropy = new_entropy
    raise ConvergenceError("The fit of a cluster did not converge.")
