"""A dense joint pseudo-likelihood fit, with its penalty chosen by cross-validation."""

import numpy as np

from isingviz.core.fit import Fit
from isingviz.core.resampling import folds
from isingviz.core.samples import Samples
from isingviz.inference.engines.dense import DenseFitter, Shrinkage
from isingviz.inference.loss import held_out_loss
from isingviz.inference.method import Task
from isingviz.inference.varied import VariedMethod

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
    summary = (
        "Every pair gets a coupling, shrunk by the penalty that best predicts held-out samples."
    )
    fails_when = "It selects no graph and gives no errors, so a single coupling proves nothing."
    citation = "Höfling and Tibshirani, Journal of Machine Learning Research 10, 883 (2009)"
    max_spins = 2_000

    def fit_varied(self, task: Task) -> Fit:
        pairs = np.argwhere(np.triu(task.allowed_pairs()))
        trials = _fitters_and_tests(task, pairs)
        losses = _held_out_losses(_STRONGEST_RIDGE, trials, task)
        losses |= _held_out_losses(_STRONGEST_LASSO, trials, task)
        best = min(losses, key=losses.__getitem__)
        fitter = DenseFitter(task.samples.compacted(), pairs, task.job)
        return self.fit_of(fitter.fit(best, _FINAL_TOLERANCE), task)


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
