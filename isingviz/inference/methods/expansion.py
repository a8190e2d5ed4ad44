"""The adaptive cluster expansion: sum the exact fits of the small clusters that matter to the entropy."""

from collections import defaultdict
from dataclasses import replace
from itertools import combinations, groupby
from math import comb

import numpy as np
import param
from scipy import linalg, special

from isingviz.base.errors import ConvergenceError
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.terms import Term, pairwise_members
from isingviz.inference.degenerate import VariedMethod
from isingviz.inference.method import Task
from isingviz.inference.methods.auto import Auto
from isingviz.inference.methods.predictive import held_out_loss
from isingviz.kernels.stars import RIDGE
from isingviz.kernels.tables import count_states

_MAX_STATES = 2**20  # over the clusters of one size
_N_CUTOFFS = 24
_BATCH = 512


class ClusterExpansion(VariedMethod):
    """A cluster's share is its exact entropy and couplings, less the shares of all its subsets.

    Clusters whose share of the entropy passes a cutoff are kept, and two that differ in one spin are joined.
    """

    key = "cluster-expansion"
    title = "Cluster expansion"
    summary = (
        "Adds up the exact fits of small clusters, growing only those that change the entropy."
    )
    fails_when = (
        "When correlations reach far, the clusters that matter outgrow the largest allowed."
    )
    citation = "Cocco and Monasson, Physical Review Letters 106, 090601 (2011)"
    max_spins = 300

    largest = param.Integer(
        6,
        bounds=(2, 8),
        softbounds=(2, 8),
        precedence=1,
        label="Largest cluster",
        doc="The most spins in a cluster.",
    )

    def fit_varied(self, task: Task) -> Fit:
        samples, shares = task.samples, _Shares(task)
        compact = samples.compacted()
        best, least = shares.summed([]), np.inf
        cutoffs = np.geomspace(0.5, min(0.1, 2 / samples.n_effective), _N_CUTOFFS)
        for cutoff in cutoffs:
            if (clusters := self._select(shares, samples.n_spins, cutoff)) is None:
                break
            # The sum oscillates as the cutoff falls, so take the one that explains the data best.
            model = shares.summed(clusters)
            if (loss := held_out_loss(model, compact)) < least:
                best, least = model, loss
            task.job.advance(1 / _N_CUTOFFS)
        reachable = Auto().fit_varied(replace(task, job=task.job.part(0))).model
        caveats = []
        if (
            least - held_out_loss(reachable, compact)
        ) * samples.n_spins * samples.n_effective > len(best.values):
            caveats.append(
                "The expansion has not converged: at its best cutoff, it is off by more than the sampling noise. "
                "Raise `largest`, or use auto."
            )
        return Fit(best, self.key, samples.n_samples, self.values(), caveats=caveats)

    def _select(self, shares: "_Shares", n_spins: int, cutoff: float) -> list[Term] | None:
        """The clusters of two spins or more that pass, or None if there are too many to try."""
        level: list[Term] = [(spin,) for spin in range(n_spins)]
        kept = []
        for size in range(2, self.largest + 1):
            if (joined := _joined(level, size)) is None:
                return None
            shares.compute(joined)
            level = [cluster for cluster in joined if abs(shares.of[cluster][0]) > cutoff]
            kept += level
        return kept


def _terms(cluster: Term) -> list[Term]:
    return [*combinations(cluster, 1), *combinations(cluster, 2)]


def _joined(clusters: list[Term], size: int) -> list[Term] | None:
    """The unions of two clusters that differ in one spin."""
    extras = defaultdict(list)
    for cluster in clusters:
        for k, spin in enumerate(cluster):
            extras[cluster[:k] + cluster[k + 1 :]].append(spin)
    if sum(comb(len(spins), 2) for spins in extras.values()) * 2**size > _MAX_STATES:
        return None
    return sorted(
        {
            tuple(sorted(core + pair))
            for core, spins in extras.items()
            for pair in combinations(spins, 2)
        }
    )


class _Shares:
    """`of[cluster]` is the cluster's share of the entropy, then of each of its `_terms`."""

    def __init__(self, task: Task) -> None:
        self.of: dict[Term, np.ndarray] = {}
        self._task, self._samples = task, task.samples.compacted()
        self._allowed = None if task.structure is None else task.structure.adjacency()

    def summed(self, clusters: list[Term]) -> Model:
        """The model that these clusters and the single spins add up to."""
        singles: list[Term] = [(spin,) for spin in range(self._samples.n_spins)]
        self.compute(singles)
        sums = np.zeros((len(singles), len(singles)))
        for _, group in groupby(singles + clusters, len):
            same_size = list(group)
            first, last = np.array(
                [(term[0], term[-1]) for term in _terms(tuple(range(len(same_size[0]))))]
            ).T
            spins, shares = (
                np.array(same_size),
                np.array([self.of[cluster] for cluster in same_size]),
            )
            np.add.at(sums, (spins[:, first], spins[:, last]), shares[:, 1:])
        pairs = np.argwhere(np.triu(sums, 1))
        values = np.append(sums.diagonal(), sums[pairs[:, 0], pairs[:, 1]])
        members = pairwise_members(np.arange(len(sums)), pairs)
        return Model.from_members(members, values, len(sums), names=self._samples.names)

    def compute(self, clusters: list[Term]) -> None:
        """For clusters of one size, and first for those of their subsets that are new."""
        if not (new := [cluster for cluster in clusters if cluster not in self.of]):
            return
        size = len(new[0])
        if size > 1:
            self.compute(
                sorted({subset for cluster in new for subset in combinations(cluster, size - 1)})
            )
        places = {term: 1 + k for k, term in enumerate(_terms(tuple(range(size))))}

        def solve(first: int) -> None:
            batch = np.array(new[first : first + _BATCH])
            result = self._exact(batch)
            for subset in (
                subset for count in range(1, size) for subset in combinations(range(size), count)
            ):
                parts = [self.of[part] for part in map(tuple, batch[:, subset].tolist())]
                result[:, [0, *(places[term] for term in _terms(subset))]] -= parts
            self.of.update(zip(new[first : first + _BATCH], result, strict=True))

        self._task.job.map(solve, range(0, len(new), _BATCH))

    def _exact(self, clusters: np.ndarray) -> np.ndarray:
        """The entropy and parameters of each cluster's own pairwise fit, by Newton's method over its states."""
        samples, size = self._samples, clusters.shape[1]
        terms, ridge = _terms(tuple(range(size))), RIDGE / samples.n_samples
        features = linalg.hadamard(2**size, float)[:, [sum(1 << k for k in term) for term in terms]]
        squares = (features[:, :, None] * features[:, None]).reshape(2**size, -1)
        tables = np.zeros((len(clusters), 2**size))
        count_states(samples.spins, samples.counts, clusters, tables)
        means = tables @ features / samples.n_samples
        free = np.ones(means.shape)
        if self._allowed is not None and size > 1:
            first, second = np.array(terms[size:]).T
            free[:, size:] = self._allowed[clusters[:, first], clusters[:, second]]

        def cost(theta: np.ndarray) -> np.ndarray:
            return special.logsumexp(theta @ features.T, axis=1) + (
                theta * (ridge * theta / 2 - means)
            ).sum(axis=1)

        theta = np.zeros(means.shape)
        entropy = cost(theta)
        for _ in range(200):
            probabilities = special.softmax(theta @ features.T, axis=1)
            fitted = probabilities @ features
            hessian = (probabilities @ squares).reshape(-1, len(terms), len(terms)) - fitted[
                :, None
            ] * fitted[..., None]
            hessian = hessian * free[:, None] * free[..., None] + max(ridge, 1e-13) * np.eye(
                len(terms)
            )
            gradient = free * (fitted - means + ridge * theta)
            step = -np.linalg.solve(hessian, gradient[..., None])[..., 0]
            if (-gradient * step).sum(axis=1).max() < 1e-13:
                return np.column_stack([entropy, theta + step])
            step /= np.maximum(1, np.abs(step).max(axis=1, keepdims=True))
            while (worse := (lower := cost(theta + step)) > entropy + 1e-13).any():
                step[worse] /= 2
            theta, entropy = theta + step, lower
        raise ConvergenceError("The fit of a cluster did not converge.")
