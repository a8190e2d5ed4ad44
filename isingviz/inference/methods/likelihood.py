"""Maximum likelihood."""

from dataclasses import replace
from math import comb

import numpy as np
import param

from isingviz.base.errors import InputError
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.resampling import joined
from isingviz.core.samples import Samples
from isingviz.inference.engines.dense import maximise_likelihood
from isingviz.inference.method import Task
from isingviz.inference.methods.auto import Auto, fit_couplings
from isingviz.inference.varied import VariedMethod
from isingviz.sampling.imputation import completed

MAX_LIKELIHOOD_TERMS = 5_100  # all pairs of 100 spins; the Fisher matrix has their square
_N_COMPLETIONS = 16  # whose noise is then small beside the data's
_START_SHARE = 0.5  # of the progress bar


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
    takes_gaps = True

    seed = param.Integer(
        0, bounds=(0, 2**32), precedence=-1, doc="For the samples of Boltzmann learning."
    )

    @classmethod
    def suits(cls, model: Model) -> bool:
        return True

    def fit_varied(self, task: Task) -> Fit:
        rng = np.random.default_rng(self.seed)
        samples = task.samples
        if samples.n_missing:
            start = self._start_with_gaps(task)
            found = maximise_likelihood(
                start.model, _completions(samples, start, rng), rng, task.job
            )
            # The completions would pass for data. The start's errors allow for the gaps.
            stderr = start.stderr
        else:
            start = fit_couplings(self, task, _couplings(task))
            found = maximise_likelihood(start.model, samples, rng, task.job)
            stderr = samples.dependence.widen(start.model.with_values(np.sqrt(found.variances)))
        fit = replace(start, model=start.model.with_values(found.values), stderr=stderr)
        if found.is_exact:
            return fit
        return fit.with_caveat(
            "Boltzmann learning estimates the model's moments by sampling; the errors include that "
            "noise."
        )

    def _start_with_gaps(self, task: Task) -> Fit:
        couplings = _couplings(task)
        samples = task.samples
        structure = Model.from_members(
            couplings, np.ones(len(couplings)), samples.n_spins, names=samples.names
        )
        start = Auto().fit(replace(task, structure=structure, job=task.job.part(_START_SHARE)))
        return replace(start, method=self.key, options=self.values())


def _completions(samples: Samples, start: Fit, rng: np.random.Generator) -> Samples:
    """Several draws of the gaps, together worth the samples once."""
    draws = [completed(samples, start.model, rng) for _ in range(_N_COMPLETIONS)]
    inflation = _N_COMPLETIONS * samples.dependence.inflation
    return joined(draws, samples.dependence._replace(inflation=inflation, block=1))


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
