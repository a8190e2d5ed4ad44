"""One spin's regression by exact proximal Newton steps in float64, where quasi-Newton stalls."""

from typing import NamedTuple

import numpy as np

from isingviz.base.job import Job
from isingviz.inference.engines.design import Design, Loss, centred, least_curvature
from isingviz.kernels.lasso import lasso
from isingviz.kernels.steps import MAX_STEP, shrinkage

_MAX_EVALUATIONS = 2000
_LEAST_GAIN = 1e-8  # in log-likelihood, which puts the optimum within 1e-4 standard errors
_RIDGE = 1e-12  # keeps the Hessian of collinear spins invertible; the optimum does not depend on it
_LARGEST_VARIANCE = 100  # of a coupling that the data determine
_STEP_PER_COUPLING = 1 / 8  # barely separable data have a distant optimum, so steps may grow
_LOG_CORRECTION = 0.999  # under 1, to keep the Hessian of a logarithmic loss positive definite

_MAX_SIGN_GUESSES = 10
_DESCENT_TOLERANCE = 1e-3
_DESCENT_SWEEPS = 30


class ExactOptimum(NamedTuple):
    theta: np.ndarray
    is_undetermined: bool  # the data send some coupling to infinity, or cannot tell it


class _NewtonStep(NamedTuple):
    """A step in the `working` parameters: the field, and the couplings that may be non-zero."""

    working: np.ndarray
    step: np.ndarray
    gain: float  # in log-likelihood
    covariance: np.ndarray  # of the working predictors, weighted by each row's curvature


class ExactDescent:
    """Regress column `target` of `design` on the others. `penalty` is the field's, then theirs."""

    def __init__(self, design: Design, target: int, loss: Loss, penalty: np.ndarray) -> None:
        self._design = design.in_precision(np.float64)
        self._target = design.select(np.array([target]))
        self._loss = loss
        self._penalty = penalty
        self._n_samples = self._design.weights.sum()
        self._row_curvature = np.empty((1, design.n_rows))

    def run(self, theta: np.ndarray, tolerance: float, job: Job) -> ExactOptimum | None:
        """From `theta` to the optimum, or None if it is not reached."""
        trial = theta
        gradient = np.zeros(len(theta))
        for _ in range(_MAX_EVALUATIONS):
            job.check()
            trial_gradient, curvature, normaliser = self._derivatives(trial)
            length = shrinkage(theta, trial, gradient, trial_gradient, self._penalty)
            if length < 1:
                trial = theta + length * (trial - theta)
                continue
            theta = trial
            gradient = trial_gradient

            newton = self._newton_step(theta, gradient, curvature, normaliser)
            longest = np.abs(newton.step).max()
            allowed = max(MAX_STEP, np.abs(theta).max() * _STEP_PER_COUPLING)
            trial = theta.copy()
            trial[newton.working] += newton.step * (allowed / max(longest, allowed))
            # Where the optimum is not unique, steps never shrink but their gain does.
            if longest < tolerance or abs(newton.gain) < _LEAST_GAIN:
                return ExactOptimum(trial, self._is_undetermined(newton.covariance, curvature))
        return None

    def _derivatives(self, theta: np.ndarray) -> tuple[np.ndarray, float, float]:
        """The loss's gradient, the summed curvature, and what the sums were divided by."""
        summed, curvature = self._design.gradients(
            self._target, self._loss.shape, theta[None], self._row_curvature
        )
        normaliser = self._loss.normaliser(curvature, self._n_samples)[0]
        return summed[0] / normaliser, curvature[0], normaliser

    def _newton_step(
        self, theta: np.ndarray, gradient: np.ndarray, curvature: float, normaliser: float
    ) -> _NewtonStep:
        is_working = (theta != 0) | (np.abs(gradient) > self._penalty)
        columns = np.flatnonzero(is_working[1:])
        working = np.concatenate([[0], columns + 1])
        predictors = self._design.select(columns).weighted(self._row_curvature[0])
        matrix, means = centred(predictors.moments(predictors), np.float64)

        # In centred coordinates, and in units of the mean curvature.
        scale = curvature / normaliser
        slope = (gradient[working] - means * gradient[0]) / scale
        hessian = matrix[:, : len(working)]
        hessian[np.diag_indices(len(working))] += _RIDGE
        covariance = hessian.copy()
        is_on_the_logarithm = self._loss.logarithmic and curvature == normaliser
        if is_on_the_logarithm:
            hessian -= _LOG_CORRECTION * np.outer(slope, slope)

        before = theta[working]
        penalty = self._penalty[working]
        step = _exact_lasso(matrix, slope, before, penalty / scale)
        added_penalty = penalty @ (np.abs(before + step) - np.abs(before))
        gain = -normaliser * (scale * slope @ step + added_penalty)
        step[0] -= means @ step
        return _NewtonStep(working, step, gain, covariance)

    def _is_undetermined(self, covariance: np.ndarray, curvature: float) -> bool:
        if curvature < least_curvature(self._n_samples):
            return True
        return bool(np.linalg.inv(covariance).diagonal().max() > _LARGEST_VARIANCE * curvature)


def _exact_lasso(
    matrix: np.ndarray, slope: np.ndarray, theta: np.ndarray, penalty: np.ndarray
) -> np.ndarray:
    """The step from `theta` that minimises a quadratic plus the L1 penalty.

    Coordinate descent finds the signs, and a linear solve finishes what it would take forever to.
    """
    size = len(theta)
    hessian = matrix[:, :size]
    point = theta.copy()
    no_corrections = np.empty((0, size), np.float32)
    step, hessian_step = np.empty((2, size))
    scratch = np.empty(matrix.shape[1])

    def gradient() -> np.ndarray:
        return slope + hessian @ (point - theta)

    for _ in range(_MAX_SIGN_GUESSES):
        lasso(
            matrix,
            no_corrections,
            gradient(),
            point,
            penalty,
            _DESCENT_TOLERANCE,
            _DESCENT_SWEEPS,
            step,
            hessian_step,
            scratch,
        )
        point += step
        while not _solve_with_signs_held(point, gradient(), hessian, penalty):
            pass
        is_held_at_zero = (point == 0) & (penalty > 0)
        if (np.abs(gradient()) <= penalty + 1e-14)[is_held_at_zero].all():
            break
    return point - theta


def _solve_with_signs_held(
    point: np.ndarray, gradient: np.ndarray, hessian: np.ndarray, penalty: np.ndarray
) -> bool:
    """Move `point` to the optimum of its non-zero entries, and say whether it arrived.

    If an entry would change sign on the way, the move ends there, with that entry at zero.
    """
    free = np.flatnonzero((point != 0) | (penalty == 0))
    pull = (gradient + penalty * np.sign(point))[free]
    move = -np.linalg.solve(hessian[np.ix_(free, free)], pull)
    crosses_zero = (point[free] * (point[free] + move) < 0) & (penalty[free] > 0)
    if not crosses_zero.any():
        point[free] += move
        return True
    lengths = -point[free][crosses_zero] / move[crosses_zero]
    point[free] += lengths.min() * move
    point[free[crosses_zero][lengths.argmin()]] = 0
    return False
