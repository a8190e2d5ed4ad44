"""A coupling for every pair, shrunk so as to predict well.

It is `auto`'s fit of every pair wherever that engine reaches. For more spins, or a given structure,
a smooth penalty is chosen by cross-validation instead.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import param

from isingviz.base.errors import InputError
from isingviz.core.fit import Fit
from isingviz.core.resampling import folds
from isingviz.core.samples import Samples
from isingviz.inference.engines.dense import MAX_ALL_PAIRS_SPINS, DenseFitter, Shrinkage
from isingviz.inference.every_pair import fit_every_pair
from isingviz.inference.gap_patterns import GapPattern
from isingviz.inference.loss import held_out_loss
from isingviz.inference.method import Task
from isingviz.inference.methods.auto import Auto
from isingviz.inference.varied import VariedMethod
from isingviz.sampling.imputation import completed

# Each is halved until the held-out loss rises.
_STRONGEST_RIDGE = Shrinkage(strength=16.0, width=np.inf)
_STRONGEST_LASSO = Shrinkage(strength=2.0, width=0.25)
_MOST_HALVINGS = 12
_SHARE_PER_TRIAL = 0.05  # of the progress bar

_ENOUGH_CELLS = 200_000  # of training rows, beyond which more folds would not change the choice
# In standard errors.
_TRIAL_TOLERANCE = 0.1
_FINAL_TOLERANCE = 0.01


class Predictive(VariedMethod):
    key = "predictive"
    title = "Predictive"
    summary = "Every pair gets a coupling, shrunk by a prior that is learned from the data."
    fails_when = (
        "On a sparse truth it is noisier than auto. Beyond 250 spins, or with a structure, it "
        "gives no errors and may not give back the data's means."
    )
    citation = (
        "Minka, Uncertainty in Artificial Intelligence 17, 362 (2001); Höfling and Tibshirani, "
        "Journal of Machine Learning Research 10, 883 (2009)"
    )
    takes_gaps = True
    max_spins = 2_000
    max_adjusted_spins = MAX_ALL_PAIRS_SPINS

    # Where pairs do not explain all, matching the moments costs some accuracy in prediction.
    match_moments = param.Boolean(False, precedence=-1, doc=Auto.param["match_moments"].doc)

    @classmethod
    def options_to_repeat(cls, fit: Fit, *, edges_only: bool) -> dict[str, Any]:
        return fit.options | ({"match_moments": False} if edges_only else {})

    def fit(self, task: Task) -> Fit:
        samples = task.samples
        if task.structure is None and samples.n_spins <= MAX_ALL_PAIRS_SPINS:
            fit = fit_every_pair(self, task, match_moments=self.match_moments)
        else:
            alike = replace(task, samples=_pooled(samples))
            fit = super().fit(replace(alike, samples=_without_gaps(alike)))
        return GapPattern.of(samples).explained(fit) if samples.n_missing else fit

    def fit_varied(self, task: Task) -> Fit:
        pairs = np.argwhere(np.triu(task.allowed_pairs()))
        trials = _fitters_and_tests(task, pairs)
        losses = _held_out_losses(_STRONGEST_RIDGE, trials, task)
        losses |= _held_out_losses(_STRONGEST_LASSO, trials, task)
        best = min(losses, key=losses.__getitem__)
        fitter = DenseFitter(task.samples.compacted(), pairs, task.job)
        return self.fit_of(fitter.fit(best, _FINAL_TOLERANCE), task)


def _pooled(samples: Samples) -> Samples:
    if samples.rows.demanding_roles:
        raise InputError(
            f"Given a structure, Predictive cannot allow for `{samples.rows.demanding_roles[0]}`. "
            "Use auto."
        )
    return samples.pooled()


def _without_gaps(task: Task) -> Samples:
    """One completion from the sparse fit. More would put copies of a row in different folds."""
    if not task.samples.n_missing:
        return task.samples
    sparse = Auto(background="never").fit(replace(task, job=task.job.part(0)))
    return completed(task.samples, sparse.model, np.random.default_rng(0))


def _fitters_and_tests(task: Task, pairs: np.ndarray) -> list[tuple[DenseFitter, Samples]]:
    """For as many folds as the choice needs."""
    trials = []
    for training, test in folds(task.samples):
        trials.append((DenseFitter(training, pairs, task.job), test))
        if len(trials) * training.spins.size > _ENOUGH_CELLS * task.samples.dependence.inflation:
            break
    return trials


def _held_out_losses(
    strongest: Shrinkage, trials: list[tuple[DenseFitter, Samples]], task: Task
) -> dict[Shrinkage, float]:
    losses = {}
    least = np.inf
    for n_halvings in range(_MOST_HALVINGS):
        shrinkage = strongest._replace(strength=strongest.strength / 2**n_halvings)
        losses[shrinkage] = sum(
            held_out_loss(fitter.fit(shrinkage, _TRIAL_TOLERANCE), test) for fitter, test in trials
        )
        task.job.advance(_SHARE_PER_TRIAL)
        if losses[shrinkage] > least:
            break
        least = losses[shrinkage]
    return losses
