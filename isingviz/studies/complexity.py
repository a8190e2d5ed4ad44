"""M*: the fewest samples at which every one of 45 data sets gives the exact graph."""

import threading
from collections.abc import Generator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from isingviz.base.errors import InputError, require_count
from isingviz.base.job import Job, Progress
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.exact.states import MAX_ENUMERATED_SPINS
from isingviz.inference.method import DEFAULT_METHOD, Method, method_named
from isingviz.studies.dispatch import CheckpointPath, TrialSource, dispatch
from isingviz.studies.success_curve import Attempts, SuccessCurves
from isingviz.studies.trial import Outcome, Trial

# So many successes in a row show a rate of 95% or more at 90% confidence: 0.95 ** 45 < 0.1.
M_STAR_REPEATS = 45
MAX_STUDY_SAMPLES = 10**11  # for a model so small that its samples are counts of its states
_MAX_CELLS = 2 * 10**8  # for any other, a limit on the memory of one data set
_MAX_SEARCH_REPEATS = 10_000

# Level k of the grid has _FEWEST_SAMPLES * _GRID_RATIO ** k samples.
_FEWEST_SAMPLES = 20
_GRID_RATIO = 1.2
_DEFAULT_START = 500
_STRIDE = 4  # levels, which about doubles the samples
_STRIDE_REPEATS = 2  # the successes that end the striding
_BATCH = 15  # data sets in one trial, which is the most that an interrupted search loses

_RANGE_QUANTILES = (0.05, 0.95)
_TYPICAL_COST = 3  # a search takes about this many times the trials of its last size
_ALMOST_DONE = 0.9  # the most progress that an unfinished search reports


class MStar(NamedTuple):
    """The result of a search. If no size that can be simulated succeeds, the sizes are infinite.

    Attributes:
        m_star: the size at which the search ended.
        low, high: another search would end between these at least 9 times in 10.
        trials: the number of data sets that were fitted.
    """

    m_star: float
    low: float
    high: float
    trials: int


class MStarSearch:
    """Long strides up the grid to the first success, and then single steps down and up.

    A size is given up at its first failure, so few trials are spent far from M*. The arguments are
    those of `m_star`.

    Attributes:
        trial: what all its trials share. The data sets of each size are numbered from 1.
        tally: the attempts so far at each size.
        is_finished, result: the result holds once `trials` has run out.
    """

    def __init__(
        self,
        model: Model,
        method: str,
        options: dict[str, Any],
        *,
        seed: int = 1,
        repeats: int = M_STAR_REPEATS,
        start: float = _DEFAULT_START,
    ) -> None:
        chosen = method_named(method)
        self.trial = Trial(
            model,
            beta=1.0,
            n_samples=0,
            method=chosen.key,
            options=_options_to_recover(model, chosen, options),
            seed=require_count("seed", seed, least=0),
            blind=True,
            until_failure=True,
        )
        self._repeats = require_count("repeats", repeats, most=_MAX_SEARCH_REPEATS)
        most_samples = _most_samples(model)
        self._top_level = _level_of(most_samples)
        self._first_level = _level_of(min(max(start, _FEWEST_SAMPLES), most_samples))
        self.tally: dict[int, Attempts] = {}
        self.is_finished = False
        self.result = MStar(np.inf, np.inf, np.inf, trials=0)

    def trials(self) -> TrialSource:
        """The search itself, for `dispatch` to run."""
        level = self._first_level
        while level < self._top_level and not (yield from self._passes(level, _STRIDE_REPEATS)):
            level = min(level + _STRIDE, self._top_level)
        while level > 0 and (yield from self._passes(level, self._repeats)):
            level -= 1
        while level <= self._top_level and not (yield from self._passes(level, self._repeats)):
            level += 1
        self.result = self._result_at(level)
        self.is_finished = True

    def curve(self, sizes: np.ndarray) -> np.ndarray:
        """The chance of success at these sizes, as the trials so far suggest it."""
        return SuccessCurves(self.tally).chance_of_success(sizes)

    def share_done(self) -> float:
        """A guess, from 0 to 1."""
        if self.is_finished:
            return 1.0
        return min(_ALMOST_DONE, self._n_trials() / (_TYPICAL_COST * self._repeats))

    def _passes(self, level: int, wanted: int) -> Generator[Trial, Outcome, bool]:
        """Whether the first `wanted` data sets of a level all succeed. None is fitted twice."""
        size = _size_at(level)
        attempts = self.tally.get(size, Attempts(successes=0, trials=0))
        while attempts.successes == attempts.trials and attempts.trials < wanted:
            repeats = min(_BATCH, wanted - attempts.trials)
            trial = replace(self.trial, n_samples=size, batch=attempts.trials + 1, repeats=repeats)
            outcome = yield trial
            attempts = Attempts(
                successes=attempts.successes + int(outcome.exact.sum()),
                trials=attempts.trials + len(outcome.exact),
            )
            self.tally[size] = attempts
        return attempts.successes == attempts.trials

    def _n_trials(self) -> int:
        return sum(attempts.trials for attempts in self.tally.values())

    def _result_at(self, level: int) -> MStar:
        if level > self._top_level:
            return MStar(np.inf, np.inf, np.inf, self._n_trials())
        sizes = np.array([_size_at(each) for each in range(self._top_level + 1)])
        chance_of_ending = SuccessCurves(self.tally).chance_of_ending(sizes, self._repeats)
        range_levels = np.searchsorted(chance_of_ending, _RANGE_QUANTILES)
        low, high = sizes[np.minimum(range_levels, self._top_level)].tolist()
        size = _size_at(level)
        return MStar(size, min(low, size), max(high, size), self._n_trials())


def _options_to_recover(
    model: Model, method: type[Method], given: dict[str, Any]
) -> dict[str, Any]:
    """All the method's options: those given, then what this model calls for, then its defaults."""
    truth = model.network()
    strengths = np.abs(truth.strength[truth.established])
    if not len(strengths):
        raise InputError("The model has no couplings to recover.")
    if method.needs_structure or not method.suits(model):
        raise InputError(f"{method.title} cannot find the graph of this model.")
    for_model: dict[str, Any] = {}
    if method.needs_threshold:
        for_model["threshold"] = float(strengths.min()) / 2
    if model.order > 2:
        for_model["order"] = model.order
    return method(**for_model | given).values()


def _most_samples(model: Model) -> float:
    if model.n_spins <= MAX_ENUMERATED_SPINS:
        return MAX_STUDY_SAMPLES
    return _MAX_CELLS / model.n_spins


def _level_of(size: float) -> int:
    return int(np.log(size / _FEWEST_SAMPLES) / np.log(_GRID_RATIO))


def _size_at(level: int) -> int:
    return round(_FEWEST_SAMPLES * _GRID_RATIO**level)


def m_star(
    model: Model | Fit,
    method: str = DEFAULT_METHOD,
    *,
    seed: int = 1,
    repeats: int = M_STAR_REPEATS,
    start: float = _DEFAULT_START,
    options: dict[str, Any] | None = None,
    executor: Any = None,
    checkpoint: CheckpointPath | None = None,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> MStar:
    """The fewest samples, on a grid of ratio 1.2, at which every data set gives the exact graph.

    Args:
        model: the truth, or a fit to take as the truth.
        method: a key of `METHODS`. It is not told the structure.
        seed: of the data sets.
        repeats: how many data sets must succeed.
        start: the number of samples to try first. A good guess saves trials.
        options: the method's. If it needs a threshold, that is half the weakest coupling unless
            it is given here.
        executor, checkpoint, progress, cancel: as for `sweep`.
    """
    search = MStarSearch(
        Fit.of(model).claimed_model,
        method,
        options or {},
        seed=seed,
        repeats=repeats,
        start=start,
    )
    job = Job(progress=progress)
    for _ in dispatch([search.trials()], executor=executor, checkpoint=checkpoint, cancel=cancel):
        job.report(search.share_done())
    return search.result
