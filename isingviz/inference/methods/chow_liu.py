"""The most likely tree, when it is unknown."""

from dataclasses import replace

import numpy as np
from scipy import special

from isingviz.base.wording import listing
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.exact.ordering import forest_ordering
from isingviz.inference.engines.design import Design
from isingviz.inference.method import Method, Task
from isingviz.inference.methods.closed_form import ClosedForm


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
        design = Design.of(samples.spins, samples.counts.astype(float), task.job)
        pairs = _spanning_forest(design.own_moments(task.job), task)
        tree = Model.from_members(pairs, np.ones(len(pairs)), samples.n_spins, names=samples.names)
        fit = ClosedForm().fit(replace(task, structure=tree))
        assert fit.stderr is not None
        # The best of N candidates must stand out further than a single one.
        noise = -special.ndtri(0.025 / max(1, samples.n_spins - 1)) * fit.stderr.values
        doubtful = fit.model.members[(fit.model.orders == 2) & (np.abs(fit.model.values) < noise)]
        caveats = list(fit.caveats)
        if len(doubtful):
            edges = listing(f"({samples.names[i]}, {samples.names[j]})" for i, j in doubtful)
            caveats.append(
                f"A tree must connect every spin, and these of its edges are within noise of zero: {edges}."
            )
        unreliable = sorted({*fit.unreliable, *map(tuple, doubtful.tolist())})
        return replace(
            fit, method=self.key, options=self.values(), caveats=caveats, unreliable=unreliable
        )


def _spanning_forest(moments: np.ndarray, task: Task) -> np.ndarray:
    """Prim's algorithm, one row of mutual information at a time. A structure limits the candidate edges."""
    n_spins, means = len(moments), moments[:, 0]
    allowed = None if task.structure is None else task.structure.adjacency()
    own = special.entr((1 + means) / 2) + special.entr((1 - means) / 2)
    best, parent = np.full(n_spins, 1e-13), np.full(n_spins, -1)
    outside, pairs = np.ones(n_spins, bool), []
    for _ in range(n_spins):
        spin = int(np.argmax(np.where(outside, best, -1)))
        outside[spin] = False
        if parent[spin] >= 0:
            pairs.append(sorted((spin, parent[spin])))
        cells = (
            1 + a * means[spin] + b * means + a * b * moments[spin, 1:]
            for a in (1, -1)
            for b in (1, -1)
        )
        information = own[spin] + own - sum(special.entr(np.maximum(cell / 4, 0)) for cell in cells)
        better = (information > best) & (True if allowed is None else allowed[spin])
        best[better], parent[better] = information[better], spin
        task.job.advance(1 / n_spins)
    return np.array(pairs, np.int64).reshape(-1, 2)
