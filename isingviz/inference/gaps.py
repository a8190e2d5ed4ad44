"""A fit of every row, missing cells and all, by stochastic EM.

The gaps are drawn from the present model, the completed samples are fitted, and that gives the next
model. The fits form a Markov chain. Its mean is the estimate, and its scatter tells how much
information the gaps have cost (Nielsen, Bernoulli 6, 457 (2000)). There are three stages:

1. Find the couplings, by searching a few stacked completions, several times over.
2. Run the chain on those couplings.
3. Drop any that no longer pay the penalty with their full errors, and run it again.

Constants marked "tuned" are empirical. The tests judge them by recovery and coverage, with cells
missing at random.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.resampling import joined
from isingviz.core.samples import Samples
from isingviz.core.subsets import find_terms, values_at
from isingviz.inference.degenerate import Degenerate
from isingviz.inference.gap_patterns import GapPattern
from isingviz.inference.gap_start import first_filling
from isingviz.inference.method import Task
from isingviz.sampling.imputation import Imputation

_N_SEARCHES = 4  # tuned
_N_STACKED = 3  # completions in each search; tuned
_SETTLING_STEPS = 2  # after a search, over the share of cells that are seen; tuned

_FEWEST_DRAWS = 24
_MOST_DRAWS = 400
_DRAWS_PER_MEMORY = 8  # the chain remembers for about 1 / (1 - missing information) steps; tuned
_BURN_IN_SHARE = 1 / 4  # of the draws that are kept

_SEARCH_SHARE = 0.05  # of the progress bar
_CHAIN_SHARE = 0.4


class _Pooled(NamedTuple):
    """The mean of a chain of fits, its errors, and the share of each term's information missing."""

    model: Model
    stderr: Model
    missing_information: np.ndarray


class StochasticEM:
    """The present completion of the gaps, and the present model.

    Args:
        fit_complete: fits samples without gaps, with errors. It searches for the couplings unless
            its task has a structure.
    """

    def __init__(self, task: Task, fit_complete: Callable[[Task], Fit], gaps: GapPattern) -> None:
        self._task = task
        self._fit_complete = fit_complete
        self._gaps = gaps
        self._imputation = Imputation(task.samples, np.random.default_rng(0))
        self._model = first_filling(gaps)

    def search(self, until: Callable[[Fit], bool]) -> Fit:
        """The last of several searches, each on gaps drawn from the one before.

        It ends early if `until` says so of a search other than the first, whose gaps are rough.
        """
        samples = self._task.samples
        cells_seen = 1 - samples.n_missing / (samples.n_samples * samples.n_spins)
        for n_done in range(_N_SEARCHES):
            completions = [self._imputation.draw(self._model) for _ in range(_N_STACKED)]
            stack = _stacked(completions, pairs_seen=cells_seen**2)
            found = self._fit(stack, None, _SEARCH_SHARE)
            if n_done and until(found):
                break
            structure = self._gaps.measured(found.model)
            for _ in range(int(_SETTLING_STEPS / cells_seen)):
                self._step(structure, share=0)
        return found

    def fit(self, structure: Model, penalty: float | None = None) -> Fit:
        """Of the structure's terms, or with a `penalty` of those whose chi-square exceeds it."""
        if penalty is not None:
            structure = self._gaps.measured(structure)
        while True:
            fits = self._run(structure)
            model, stderr, _ = _pooled(fits)
            is_weak = (model.orders > 1) & (model.values**2 < (penalty or 0) * stderr.values**2)
            if not is_weak.any():
                break
            structure = self._model = model.with_terms(~is_weak)
        caveats = Degenerate.of(self._task.samples, merges_twins=False).caveats()
        return replace(fits[-1], model=model, stderr=stderr, caveats=caveats, unreliable=[])

    def _run(self, structure: Model) -> list[Fit]:
        """Fits of the structure after a burn-in: more of them, the more is missing."""
        share = _CHAIN_SHARE / _FEWEST_DRAWS
        fits = [self._step(structure, share) for _ in range(_with_burn_in(_FEWEST_DRAWS))]
        most_missing = _pooled(fits[-_FEWEST_DRAWS:]).missing_information.max()
        n_draws = int(np.clip(_DRAWS_PER_MEMORY / (1 - most_missing), _FEWEST_DRAWS, _MOST_DRAWS))
        while len(fits) < _with_burn_in(n_draws):
            fits.append(self._step(structure, share))
        return fits[-n_draws:]

    def _step(self, structure: Model, share: float) -> Fit:
        return self._fit(self._imputation.draw(self._model), structure, share)

    def _fit(self, samples: Samples, structure: Model | None, share: float) -> Fit:
        job = self._task.job.part(share)
        fit = self._fit_complete(replace(self._task, samples=samples, structure=structure, job=job))
        self._model = fit.model
        return fit


def _with_burn_in(n_draws: int) -> int:
    return n_draws + int(_BURN_IN_SHARE * n_draws)


def _stacked(completions: list[Samples], pairs_seen: float) -> Samples:
    """Several completions of the same rows, weighted so that a search judges them rightly.

    Filled cells follow the model, so they hide an absent coupling's signal and its noise alike. The
    noise that remains is all of that in the pairs that were seen, and of the rest, what averaging
    over the completions leaves.
    """
    n_stacked = len(completions)
    noise = pairs_seen + (1 - pairs_seen) / n_stacked
    dependence = completions[0].dependence
    inflation = dependence.inflation * n_stacked * noise
    return joined(completions, dependence._replace(inflation=inflation, block=1)).merged()


def _pooled(fits: list[Fit]) -> _Pooled:
    """Of the last fit's terms.

    With a share r of a term's information missing, and the variance W of complete data,
    the chain has the variance B = W r / (1 - r^2), and the estimate has W / (1 - r). Solving the
    first for r gives the second. The mean of a finite chain adds a little to that.
    """
    last = fits[-1].model
    values, errors = zip(*(_on_terms_of(last, fit) for fit in fits), strict=True)
    within = np.mean(np.square(errors), axis=0)
    between = np.var(values, axis=0, ddof=1)
    missing = 2 * between / (within + np.hypot(within, 2 * between))
    variance = (within + between * (1 + missing) / len(fits)) / (1 - missing)
    mean = last.with_values(np.mean(values, axis=0))
    return _Pooled(mean, last.with_values(np.sqrt(variance)), missing)


def _on_terms_of(model: Model, fit: Fit) -> tuple[np.ndarray, np.ndarray]:
    """The fit's values and errors. A spin that its completion left constant has terms of 0 +- 1."""
    places = find_terms(model.members, fit.model.members)
    errors = np.ones(len(fit.model.values)) if fit.stderr is None else fit.stderr.values
    return values_at(fit.model.values, places), values_at(errors, places, absent=1.0)
