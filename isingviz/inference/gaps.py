"""A fit of every row, missing cells and all, by stochastic EM: fill the gaps from the model, refit, and repeat."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.resampling import joined
from isingviz.core.samples import Samples
from isingviz.core.subsets import find, term_keys
from isingviz.inference.degenerate import find_degenerate
from isingviz.inference.method import Task
from isingviz.sampling.imputation import Imputation

_SEARCHES, _STACKED = 4, 3
_DRAWS, _MOST_DRAWS = 24, 400


def fit_with_gaps(task: Task, fit_complete: Callable[[Task], Fit], price: float) -> Fit:
    """`fit_complete` finds the terms unless it is given a structure, and gives their errors.

    A coupling that it finds must still be worth `price` once the errors include the gaps.
    """
    samples, imputation = task.samples, Imputation(task.samples, np.random.default_rng(0))
    # The share of a coupling's information that is seen, if the gaps are scattered.
    seen = (1 - samples.n_missing / (samples.n_samples * samples.n_spins)) ** 2

    def refit(data: Samples, structure: Model | None, share: float) -> Fit:
        return fit_complete(
            replace(task, samples=data, structure=structure, job=task.job.part(share))
        )

    structure, model = task.structure, None
    for _ in range(_SEARCHES * (structure is None)):
        stack = [imputation.draw(model) for _ in range(_STACKED)]
        # Filled cells hide an absent term's signal and its noise alike, so the search is told to expect less noise.
        model = structure = refit(_stacked(stack, seen + (1 - seen) / _STACKED), None, 0.1).model
        for _ in range(int(2 / seen**0.5)):
            model = refit(imputation.draw(model), structure, 0).model
    while True:
        fits: list[Fit] = []
        n_draws = _DRAWS
        while len(fits) < n_draws + n_draws // 4:
            fits.append(refit(imputation.draw(model), structure, 0.4 / _DRAWS))
            model = fits[-1].model
            if len(fits) == _DRAWS + _DRAWS // 4:
                # The more is missing, the longer the chain remembers.
                unseen = _pooled(fits[_DRAWS // 4 :])[2].max()
                n_draws = int(np.clip(8 / (1 - unseen), _DRAWS, _MOST_DRAWS))
        model, stderr, _ = _pooled(fits[n_draws // 4 :])
        weak = (model.orders > 1) & (model.values**2 < price * stderr.values**2)
        if task.structure is not None or not weak.any():
            break
        model = structure = model.with_terms(~weak)
    last = imputation.draw(None)
    caveats = find_degenerate(last)._replace(twins=[]).caveats(last, merged=False)
    caveats.append(
        f"All {samples.n_samples:,} rows are used. Missing cells are drawn from the model itself, and the errors allow "
        "for that. This assumes that whether a cell is missing does not depend on its own value."
    )
    return replace(fits[-1], model=model, stderr=stderr, caveats=caveats, unreliable=[])


def _stacked(stack: list[Samples], noise: float) -> Samples:
    """Several completions of the same rows, worth 1 / `noise` of one."""
    dependence = stack[0].dependence
    return joined(
        stack, dependence._replace(inflation=dependence.inflation * len(stack) * noise, block=1)
    ).merged()


def _pooled(fits: list[Fit]) -> tuple[Model, Model, np.ndarray]:
    """The mean of a chain of fits, its errors, and the share of each term's information that is missing.

    With that share r and the complete-data variance W, the chain has the variance W r / (1 - r^2), and the
    estimate has W / (1 - r).
    """
    last, values, errors = fits[-1].model, [], []
    for fit in fits:
        places = find(term_keys(last.members), term_keys(fit.model.members))
        values.append(np.append(fit.model.values, 0)[places])
        errors.append(
            np.append(fit.stderr.values if fit.stderr else np.ones(len(fit.model.values)), 1)[
                places
            ]
        )
    within, between = np.mean(np.square(errors), axis=0), np.var(values, axis=0, ddof=1)
    unseen = 2 * between / (within + np.hypot(within, 2 * between))
    variance = (within + between * (1 + unseen) / len(fits)) / (1 - unseen)
    return last.with_values(np.mean(values, axis=0)), last.with_values(np.sqrt(variance)), unseen
