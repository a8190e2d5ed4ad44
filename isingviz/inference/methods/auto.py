"""The default method: the graph that the data prove, with standard errors, and nothing to tune.

`engines/sparse/search.py` tells how it adds and drops an edge.
"""

from math import comb

import numpy as np

from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.inference.engines.sparse import fit_terms, search_terms
from isingviz.inference.gaps import fit_with_gaps
from isingviz.inference.method import Method, Task, order_option
from isingviz.inference.reliability import with_doubts
from isingviz.inference.selection import ebic_penalty
from isingviz.inference.varied import VariedMethod

_LEFTOVER_SIGNAL = (
    "Together, the couplings that were left out hold more signal than chance would give: many are "
    "real, but too weak to prove one by one. For prediction, use the method predictive."
)


class Auto(VariedMethod):
    """Given a structure, it fits all of those terms and searches for none."""

    key = "auto"
    title = "Auto"
    summary = (
        "A search for the graph that the data prove, by joint pseudo-likelihood, with standard "
        "errors."
    )
    fails_when = (
        "It leaves out couplings too weak to prove, so on small dense data it predicts worse than "
        "predictive."
    )
    citation = (
        "Besag, The Statistician 24, 179 (1975); Barber and Drton, Electron. J. Statist. 9, 567 "
        "(2015)"
    )
    needs_threshold = False
    takes_gaps = True
    max_spins = 10_000

    order = order_option()

    @classmethod
    def suits(cls, model: Model) -> bool:
        return True

    def fit(self, task: Task) -> Fit:
        if not task.samples.n_missing:
            return super().fit(task)
        penalty = self._penalty(task.samples)
        fit = fit_with_gaps(task, super().fit, penalty)
        return with_doubts(fit, penalty if task.structure is None else None)

    def fit_varied(self, task: Task) -> Fit:
        if task.structure is not None:
            return fit_couplings(self, task, task.structure.members[task.structure.orders > 1])
        penalty = self._penalty(task.samples)
        optimum, leftover = search_terms(task.samples, self.order, penalty, task.job)
        model, stderr = optimum.model_and_errors()
        fit = with_doubts(self.fit_of(model, task, stderr=stderr), penalty)
        return fit.with_caveat(_LEFTOVER_SIGNAL) if leftover.exceeds_chance else fit

    def _penalty(self, samples: Samples) -> float:
        n_candidates = sum(comb(samples.n_spins, size) for size in range(2, self.order + 1))
        return ebic_penalty(n_candidates, samples.n_effective)


def fit_couplings(method: Method, task: Task, couplings: np.ndarray) -> Fit:
    """What `auto` gives for these couplings and all fields, in the name of `method`."""
    model, stderr = fit_terms(task.samples, couplings, task.job).model_and_errors()
    return with_doubts(method.fit_of(model, task, stderr=stderr))
