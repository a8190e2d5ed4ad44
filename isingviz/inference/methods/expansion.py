"""The adaptive cluster expansion: a sum over the small clusters that matter to the entropy."""

from collections import defaultdict
from dataclasses import replace
from itertools import combinations
from math import comb

import numpy as np
import param

from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.terms import Term
from isingviz.inference.engines.regions import ClusterShares
from isingviz.inference.loss import held_out_loss
from isingviz.inference.method import Task
from isingviz.inference.methods.auto import Auto
from isingviz.inference.varied import VariedMethod

_MAX_STATES = 2**20  # over the clusters of one size
# The cutoff on a cluster's share of the entropy falls to what noise gives, about 2 / samples.
_N_CUTOFFS = 24
_FIRST_CUTOFF = 0.5
_HIGHEST_LAST_CUTOFF = 0.1


class ClusterExpansion(VariedMethod):
    """Clusters whose share of the entropy passes a cutoff are kept, and grown by one spin."""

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
        samples = task.samples.compacted()
        model, loss = self._best_sum(replace(task, samples=samples))
        fit = self.fit_of(model, task)

        # Auto shows what loss can be reached. Noise accounts for about 1 for each term.
        reachable = Auto(background="never").fit_varied(replace(task, job=task.job.part(0))).model
        excess = loss - held_out_loss(reachable, samples)
        if excess * samples.n_spins * samples.n_effective <= len(model.values):
            return fit
        return fit.with_caveat(
            "The expansion has not converged: at its best cutoff, it is off by more than the "
            "sampling noise. Raise `largest`, or use auto."
        )

    def _best_sum(self, task: Task) -> tuple[Model, float]:
        """The sum oscillates as the cutoff falls, so take the one with the least loss."""
        samples = task.samples
        shares = ClusterShares(samples, task.allowed_pairs(), task.job)
        best = shares.summed([])
        least_loss = np.inf
        last_cutoff = min(_HIGHEST_LAST_CUTOFF, 2 / samples.n_effective)
        for cutoff in np.geomspace(_FIRST_CUTOFF, last_cutoff, _N_CUTOFFS):
            clusters = self._selected(shares, samples.n_spins, cutoff)
            if clusters is None:
                break
            model = shares.summed(clusters)
            loss = held_out_loss(model, samples)
            if loss < least_loss:
                best = model
                least_loss = loss
            task.job.advance(1 / _N_CUTOFFS)
        return best, least_loss

    def _selected(self, shares: ClusterShares, n_spins: int, cutoff: float) -> list[Term] | None:
        """The clusters of two spins or more that pass, or None if there are too many to try."""
        passed: list[Term] = [(spin,) for spin in range(n_spins)]
        selected = []
        for size in range(2, self.largest + 1):
            grown = _unions(passed, size)
            if grown is None:
                return None
            entropies = zip(grown, shares.entropies(grown), strict=True)
            passed = [cluster for cluster, entropy in entropies if abs(entropy) > cutoff]
            selected += passed
        return selected


def _unions(clusters: list[Term], size: int) -> list[Term] | None:
    """Of each two clusters that differ in one spin, or None if those have too many states."""
    last_spins = defaultdict(list)  # by the other spins of a cluster
    for cluster in clusters:
        for k, spin in enumerate(cluster):
            last_spins[cluster[:k] + cluster[k + 1 :]].append(spin)
    n_unions = sum(comb(len(spins), 2) for spins in last_spins.values())
    if n_unions * 2**size > _MAX_STATES:
        return None
    unions = {
        tuple(sorted(shared + pair))
        for shared, spins in last_spins.items()
        for pair in combinations(spins, 2)
    }
    return sorted(unions)
