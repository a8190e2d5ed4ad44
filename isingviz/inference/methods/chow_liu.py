"""The most likely tree, when it is unknown."""

from dataclasses import replace
from itertools import product

import numpy as np
from scipy import special

from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.exact.ordering import forest_ordering
from isingviz.inference.engines.design import Design
from isingviz.inference.method import Method, Task
from isingviz.inference.methods.closed_form import ClosedForm
from isingviz.inference.reliability import flagged, within_noise

_LEAST_INFORMATION = 1e-13  # above rounding, so that a constant spin joins no tree
_SIGNIFICANCE = 0.05


class ChowLiu(Method):
    """The spanning tree of greatest mutual information, fitted in closed form."""

    key = "chow-liu"
    title = "Chow-Liu"
    summary = "The tree that keeps the most mutual information, with its couplings in closed form."
    fails_when = (
        "It always returns a tree, so on a graph with loops it misses edges and distorts the rest."
    )
    citation = "Chow and Liu, IEEE Transactions on Information Theory 14, 462 (1968)"
    finds_structure = True
    needs_threshold = False
    max_spins = 20_000

    @classmethod
    def suits(cls, model: Model) -> bool:
        return forest_ordering(model) is not None

    def fit(self, task: Task) -> Fit:
        samples = task.samples
        pairs = _spanning_forest(task)
        tree = Model.from_members(pairs, np.ones(len(pairs)), samples.n_spins, names=samples.names)
        fit = ClosedForm().fit(replace(task, structure=tree))
        # The best of many candidates must stand out further than a single one (Bonferroni).
        n_candidates = max(1, samples.n_spins - 1)
        critical_z = -special.ndtri(_SIGNIFICANCE / 2 / n_candidates)
        fit = flagged(
            fit,
            within_noise(fit, critical_z),
            "A tree must connect every spin, and these of its edges are within noise of zero: "
            "{terms}.",
        )
        unreliable = sorted(fit.unreliable)
        return replace(fit, method=self.key, options=self.values(), unreliable=unreliable)


def _spanning_forest(task: Task) -> np.ndarray:
    """Prim's algorithm, one row of mutual information at a time. A structure limits the edges."""
    samples = task.samples
    n_spins = samples.n_spins
    design = Design.of(samples.spins, samples.counts.astype(float), task.job)
    information_with = _MutualInformation(design.own_moments(task.job))
    allowed = task.allowed_pairs()

    best = np.full(n_spins, _LEAST_INFORMATION)  # of each spin with any spin in the forest
    parent = np.full(n_spins, -1)
    is_outside = np.ones(n_spins, bool)
    pairs = []
    for _ in range(n_spins):
        spin = int(np.argmax(np.where(is_outside, best, -1)))
        is_outside[spin] = False
        if parent[spin] >= 0:
            pairs.append(sorted((spin, parent[spin])))
        information = information_with(spin)
        is_better = (information > best) & allowed[spin]
        best[is_better] = information[is_better]
        parent[is_better] = spin
        task.job.advance(1 / n_spins)
    return np.array(pairs, np.int64).reshape(-1, 2)


class _MutualInformation:
    """Called with a spin, it gives that spin's mutual information with every spin."""

    def __init__(self, moments: np.ndarray) -> None:
        self._means = moments[:, 0]
        self._products = moments[:, 1:]
        self._entropies = special.entr((1 + self._means) / 2) + special.entr((1 - self._means) / 2)

    def __call__(self, spin: int) -> np.ndarray:
        joint_entropy = 0
        for a, b in product((1, -1), repeat=2):
            chance = (
                1 + a * self._means[spin] + b * self._means + a * b * self._products[spin]
            ) / 4
            joint_entropy += special.entr(np.maximum(chance, 0))
        return self._entropies[spin] + self._entropies - joint_entropy
