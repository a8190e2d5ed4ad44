"""Maximum likelihood."""

from dataclasses import replace
from math import comb

import numpy as np
import param

from isingviz.base.errors import InputError
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.inference.engines.dense import maximise_likelihood
from isingviz.inference.method import Task
from isingviz.inference.methods.auto import fit_couplings
from isingviz.inference.varied import VariedMethod

MAX_LIKELIHOOD_TERMS = 5_100  # all pairs of 100 spins; the Fisher matrix has their square


class MaxLikelihood(VariedMethod):
    """It fits the structure, or every pair, from `auto`'s fit of them and under the same prior."""

    key = "max-likelihood"
    title = "Maximum likelihood"
    summary = (
        "Matches the model's means and correlations to the data's: the most precise fit of given "
        "terms."
    )
    fails_when = (
        "It selects no graph, and beyond a small treewidth it must sample the model, which is slow "
        "when cold."
    )
    citation = "Ackley, Hinton and Sejnowski, Cognitive Science 9, 147 (1985)"

    seed = param.Integer(
        0, bounds=(0, 2**32), precedence=-1, doc="For the samples of Boltzmann learning."
    )

    @classmethod
    def suits(cls, model: Model) -> bool:
        return True

    def fit_varied(self, task: Task) -> Fit:
        start = fit_couplings(self, task, _couplings(task))
        rng = np.random.default_rng(self.seed)
        found = maximise_likelihood(start.model, task.samples, rng, task.job)
        stderr = task.samples.dependence.widen(start.model.with_values(np.sqrt(found.variances)))
        fit = replace(start, model=start.model.with_values(found.values), stderr=stderr)
        if found.is_exact:
            return fit
        return fit.with_caveat(
            "Boltzmann learning estimates the model's moments by sampling; the errors include that "
            "noise."
        )


def _couplings(task: Task) -> np.ndarray:
    """Those of the structure, or all pairs."""
    n_spins = task.samples.n_spins
    structure = task.structure
    n_couplings = comb(n_spins, 2) if structure is None else np.count_nonzero(structure.orders > 1)
    if n_spins + n_couplings > MAX_LIKELIHOOD_TERMS:
        raise InputError(
            f"Maximum likelihood is limited to {MAX_LIKELIHOOD_TERMS:,} terms, and this fit has "
            f"{n_spins + n_couplings:,}. Give a sparse `structure`, or use auto."
        )
    if structure is None:
        return np.column_stack(np.triu_indices(n_spins, 1))
    return structure.members[structure.orders > 1]
