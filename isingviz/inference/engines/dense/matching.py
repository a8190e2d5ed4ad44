"""Finishing with the likelihood, so that the model has the data's means and correlations.

Pseudo-likelihood fits each spin given the others. Its small errors can add up along a collective
direction, such as all spins firing together, and move the whole law far from the data. So the last
steps minimise minus the log-likelihood plus the same sites. The gradient of that is the model's
moments less the data's, and its Hessian is the Fisher matrix.

A small model's moments are exact. A large one's come from checked Markov chains: few draws at
first, and more as the mismatch sinks into their noise. The constants marked "tuned" are empirical;
the real data of the `dense` benchmark judge them.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from isingviz.base.errors import MixingError
from isingviz.base.job import Job
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.core.shifts import Shifts
from isingviz.exact.states import MAX_ENUMERATED_SPINS
from isingviz.inference.engines.dense.conditionals import as_model
from isingviz.inference.engines.dense.misfit import Misfit, critical_z
from isingviz.inference.engines.dense.moments import (
    ExactMoments,
    Moments,
    RowMoments,
    squared_distances,
)
from isingviz.inference.engines.dense.propagation import Propagation
from isingviz.inference.engines.dense.quadratic import inner, solve, times_blocks
from isingviz.sampling import sample
from isingviz.sampling.markov.chains import sweep_chains
from isingviz.sampling.shifted import ShiftedSampler

_MAX_STEPS = 50
_MOST_SETBACKS = 3  # steps that end where the chains do not mix, or much further off
_MUCH_FURTHER = 3  # times the largest mismatch before
_SETTLED_Z = 0.2  # of every entry of the gradient, in the data's standard errors
_AVERAGED_STEPS = 3  # after sampled moments have settled, with the weights 1, 1/2, 1/3
_SHARE_PER_STEP = 0.12  # of the progress that is left

# The Fisher matrix is that of a mixture of the model and the data, so that a step allows for the
# states that either has.
_DATA_SHARE = 0.25
_LARGEST_ENERGY_CHANGE = 1.0  # the standard deviation of what one step adds to the energy
_RADIUS_GROWTH = 1.5
_NOISE_DAMPING = 4  # tuned

_FIRST_DRAWS = 4096
_MORE_DRAWS = 4  # times as many at each stage
_IMPATIENT_STEPS = (6, 12)  # at which a stage ends even if it has not settled
_DRAWS_PER_SAMPLE = 4  # in the end, so that their noise is half the data's
_FEWEST_LAST_DRAWS = 16384
_MOST_DRAWING_WORK = 1.5e9  # draws times N^2, the cost of a sweep; bounds the time of a step
# Chains that mix slowly make every draw dear, so the more draws, the less effort they may take.
_EFFORT_TIMES_DRAWS = 5000  # which bounds a step at about half a minute on one core
_EFFORT_RANGE = (0.03, 0.5)  # the most is enough for the voting blocs of the Senate
_MOST_IDLE_STEPS = 4  # in a row, on the most draws, that come no nearer than an earlier one

# Short, unchecked chains look for a phase that the data lack, such as all cells firing.
_SCOUTS = 1024
_SCOUT_SWEEPS = 100
# A right model leaves about one row in M further out than all M of the data. These allow for that.
_MOST_STRAYS = 0.003  # a share of the scouts
_CHANCE_STRAYS = 10  # in M
_LONGEST_ESCAPE = 16  # Newton steps; tuned
_MOST_ESCAPES = 40


class Matched(NamedTuple):
    """`misfit` is None if the model could not be sampled."""

    theta: np.ndarray
    misfit: Misfit | None


@dataclass(frozen=True)
class _Point:
    """A model, and how it compares with the data. `z` is the gradient in the data's errors."""

    theta: np.ndarray
    moments: Moments
    difference: np.ndarray
    gradient: np.ndarray
    z: np.ndarray
    noise: float  # of the draws, in the same unit

    @property
    def is_settled(self) -> bool:
        return bool(np.abs(self.z).max() < _SETTLED_Z + critical_z(len(self.z)) * self.noise)

    def is_much_worse_than(self, other: "_Point") -> bool:
        is_further = np.abs(self.z).max() > _MUCH_FURTHER * np.abs(other.z).max()
        return bool(is_further) and not self.is_settled


class Matching:
    """Moves the `propagation`'s model to the moments of `samples`, which have no gaps.

    With `shifts`, the model's moments are those over rows like the samples'. The shifts stay fixed.
    """

    def __init__(
        self, propagation: Propagation, samples: Samples, job: Job, shifts: Shifts | None = None
    ) -> None:
        self._shifted = None if shifts is None else ShiftedSampler(shifts, samples.rows)
        self._start = propagation.theta
        self._centres = propagation.centres
        self._sites = propagation.sites
        self._curvature = propagation.curvature
        self._names = samples.names
        self._job = job
        self._rng = np.random.default_rng(0)
        self._n_effective = samples.n_effective
        self._data = RowMoments(samples, self._centres, self._rng)
        wanted = max(_DRAWS_PER_SAMPLE * samples.n_effective, _FEWEST_LAST_DRAWS)
        self._last_draws = int(min(wanted, _MOST_DRAWING_WORK / samples.n_spins**2))
        self._judging_draws = int(min(wanted, _MORE_DRAWS * self._last_draws))
        self._most_strays = _SCOUTS * (_MOST_STRAYS + _CHANCE_STRAYS / samples.n_effective)
        self._furthest = squared_distances(samples.spins, self._centres).max()

    def run(self) -> Matched:
        point = self._evaluate(self._without_stray_phases(), _FIRST_DRAWS)
        if point is None:
            return Matched(self._start, None)
        n_draws = _FIRST_DRAWS
        radius = _LARGEST_ENERGY_CHANGE
        n_setbacks = 0
        distances = []  # of the points that had the most draws
        for n_done in range(_MAX_STEPS):
            if point.moments.n_draws >= self._last_draws:
                distances.append(np.abs(point.z).max())
                n_idle = len(distances) - 1 - np.argmin(distances)
                if point.is_settled or (point.noise and n_idle >= _MOST_IDLE_STEPS):
                    return self._averaged(point)
            # Few draws allow only short steps, so a long way is not walked on them alone.
            if point.is_settled or n_done in _IMPATIENT_STEPS:
                n_draws = min(_MORE_DRAWS * n_draws, self._last_draws)
            step, energy_change = self._step(point, radius)
            reached = self._evaluate(point.theta + step, n_draws)
            if reached is None or reached.is_much_worse_than(point):
                n_setbacks += 1
                radius = energy_change / 2
                if n_setbacks > _MOST_SETBACKS:
                    break
                continue
            has_overshot = inner(reached.gradient, step) > -inner(point.gradient, step) / 2
            if has_overshot and not reached.is_settled:
                radius = energy_change / 2
            else:
                radius = min(_LARGEST_ENERGY_CHANGE, _RADIUS_GROWTH * radius)
            point = reached
        return self._result(point)

    def _without_stray_phases(self) -> np.ndarray:
        """The start, with any phase that lies beyond all the data lowered until no scout finds it.

        A Newton step lowers such a phase by a few nats, at the least cost to the data's own states.
        It may lie hundreds of nats too high, so the steps are lengthened.
        """
        theta = self._start
        if len(theta) <= MAX_ENUMERATED_SPINS:
            return theta
        for n_done in range(_MOST_ESCAPES):
            model = as_model(theta, self._centres, self._names)
            scouts = sweep_chains(model, _SCOUTS, _SCOUT_SWEEPS, self._rng, self._job)
            strays = scouts[squared_distances(scouts, self._centres) > self._furthest]
            if len(strays) <= self._most_strays:
                break
            moments = RowMoments(Samples.trusted(strays, model.variables), self._centres, self._rng)
            step, _ = self._step(self._compared(theta, moments), _LARGEST_ENERGY_CHANGE)
            theta = theta + min(2**n_done, _LONGEST_ESCAPE) * step
        return theta

    def _averaged(self, point: _Point) -> Matched:
        """Steps of falling weight average away the noise of the draws (Robbins and Monro)."""
        for n_done in range(_AVERAGED_STEPS if point.noise else 0):
            step, _ = self._step(point, _LARGEST_ENERGY_CHANGE)
            reached = self._evaluate(point.theta + step / (n_done + 1), self._last_draws)
            if reached is None or reached.is_much_worse_than(point):
                break
            point = reached
        return self._result(point)

    def _result(self, point: _Point) -> Matched:
        """The noise of the few draws that steps can afford must not hide a misfit."""
        if point.moments.n_draws < self._judging_draws:
            point = self._evaluate(point.theta, self._judging_draws) or point
        return Matched(point.theta, Misfit.between(point.moments, self._data, self._n_effective))

    def _evaluate(self, theta: np.ndarray, n_draws: int) -> _Point | None:
        """None if the chains do not mix."""
        self._job.rest().advance(_SHARE_PER_STEP)
        try:
            moments = self._moments(theta, n_draws)
        except MixingError:
            return None
        return self._compared(theta, moments)

    def _compared(self, theta: np.ndarray, moments: Moments) -> _Point:
        difference = moments.centred - self._data.centred
        gradient = self._n_effective * difference + self._sites.gradient(theta)
        variances = moments.variances_beside(self._data, self._n_effective)
        return _Point(
            theta=theta,
            moments=moments,
            difference=difference,
            gradient=gradient,
            z=gradient / np.sqrt(self._n_effective * variances),
            noise=np.sqrt(self._n_effective / moments.n_draws),
        )

    def _moments(self, theta: np.ndarray, n_draws: int) -> Moments:
        model = as_model(theta, self._centres, self._names)
        if self._shifted is not None:
            drawn = self._shifted.draw(
                model, n_draws, sampler=self._sample, rng=self._rng, job=self._job
            )
        elif model.n_spins <= MAX_ENUMERATED_SPINS:
            return ExactMoments(model, self._centres)
        else:
            drawn = self._sample(model, n_draws)
        return RowMoments(drawn, self._centres, self._rng)

    def _sample(self, model: Model, n_draws: int) -> Samples:
        effort = _EFFORT_TIMES_DRAWS / min(n_draws, self._last_draws)
        return sample(
            model,
            n_draws,
            seed=self._rng,
            method="auto" if model.n_spins <= MAX_ENUMERATED_SPINS else "markov",
            effort=float(np.clip(effort, *_EFFORT_RANGE)),
            threads=self._job.threads,
            cancel=self._job.cancel,
        )

    def _step(self, point: _Point, radius: float) -> tuple[np.ndarray, float]:
        """A Newton step, shortened to change the energy by at most `radius`, and that change."""
        # Sampled moments are noisy in every direction, but only the collective ones need to move.
        # Those are where the Fisher matrix far exceeds the pseudo-likelihood's Hessian, so adding
        # that Hessian holds back the rest.
        damping = 1 + _NOISE_DAMPING * point.noise**2 if point.noise else 0

        def times_hessian(direction: np.ndarray) -> np.ndarray:
            return (
                self._n_effective * self._times_fisher(point, direction)
                + damping * times_blocks(self._curvature.blocks, direction)
                + self._sites.precisions * direction
            )

        step = solve(times_hessian, self._curvature.inverse_blocks, -point.gradient)
        energy_change = np.sqrt(max(inner(step, self._times_fisher(point, step)), 0))
        if energy_change <= radius:
            return step, energy_change
        return step * radius / energy_change, radius

    def _times_fisher(self, point: _Point, direction: np.ndarray) -> np.ndarray:
        within_model = (1 - _DATA_SHARE) * point.moments.times_fisher(direction)
        within_data = _DATA_SHARE * self._data.times_fisher(direction)
        between = _DATA_SHARE * (1 - _DATA_SHARE) * inner(point.difference, direction)
        return within_model + within_data + between * point.difference
