"""Proximal quasi-Newton descent of a group of spins, in float32.

The covariance of the predictors is the first guess at each spin's Hessian, and BFGS updates refine
it (`kernels.steps`). Constants marked "tuned" are empirical; the fitting benchmark judges them.
"""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from isingviz.base.job import Job
from isingviz.inference.engines.design import Design, Loss, centred, least_curvature
from isingviz.kernels.gradients import LOGISTIC
from isingviz.kernels.steps import Secant, secant_steps

_MAX_PASSES = 60
_MAX_CORRECTIONS = 60  # rank-one updates of each Hessian
_MAX_SOFTNESS = 200  # by which the covariance may overstate a curvature, for float32 to cope; tuned
_USUAL_PASSES = 4  # tuned
_MOST_EXPLAINED = 0.8  # the share of variance that the first step is stretched for; tuned
# Rounding can leave a very rare spin without variance.
_LEAST_PREDICTOR_VARIANCE = 1e-6
_LEAST_TARGET_VARIANCE = 1e-7


class Predictors(NamedTuple):
    """Some `columns` of a design, with their `covariance` and `means` as the kernels take them."""

    columns: np.ndarray
    design: Design
    covariance: np.ndarray
    means: np.ndarray

    @classmethod
    def of(cls, whole: Design, columns: np.ndarray, job: Job) -> Self:
        design = whole if len(columns) == whole.n_columns else whole.select(columns)
        moments = design.in_precision(np.float32).own_moments(job)
        covariance, means = centred(moments, np.float32)
        np.fill_diagonal(covariance, np.maximum(covariance.diagonal(), _LEAST_PREDICTOR_VARIANCE))
        return cls(columns, design, covariance, means)


class Descent:
    """Call `start_cold` or `start_at`, then `run`.

    Args:
        targets: the spins to regress, as positions among the predictors.
        penalty: for each target, that of its field and then of each predictor.
    """

    def __init__(
        self, predictors: Predictors, targets: np.ndarray, loss: Loss, penalty: np.ndarray
    ) -> None:
        self._predictors = predictors
        self._targets = targets
        self._loss = loss
        self._n_samples = predictors.design.weights.sum()
        n_targets, size = penalty.shape
        theta, gradient, trial, step, hessian_step = np.zeros((5, n_targets, size))
        self._state = Secant(
            penalty=penalty,
            theta=theta,
            gradient=gradient,
            scale=np.zeros(n_targets),
            trial=trial,
            step=step,
            bent=hessian_step,
            factors=np.empty((n_targets, _MAX_CORRECTIONS, size), np.float32),
            rank=np.zeros(n_targets, np.int64),
            softest=np.ones(n_targets),
            distance=np.full(n_targets, np.inf),
        )

    def start_at(self, fields: np.ndarray, couplings: np.ndarray) -> None:
        state = self._state
        state.trial[:, 0] = fields
        state.trial[:, 1:] = np.where(state.penalty[:, 1:] < np.inf, couplings, 0)
        state.theta[:] = state.trial

    def start_cold(self) -> None:
        """From the fields alone, where the gradient follows from the covariances without a pass."""
        state = self._state
        rows = self._targets + 1
        means = self._predictors.means[rows]
        variance = np.maximum(1 - means**2, _LEAST_TARGET_VARIANCE)
        fields = np.arctanh(np.copysign(np.sqrt(1 - variance), means))
        state.theta[:, 0] = state.trial[:, 0] = fields

        mean_curvature = variance if self._loss.shape == LOGISTIC else np.sqrt(variance)
        curvature = self._n_samples * mean_curvature
        covariances = self._predictors.covariance[rows, : state.theta.shape[1]]
        gradient = covariances * (-curvature / variance)[:, None]
        self._step(np.arange(len(rows)), gradient, curvature)

        # That step is a linear regression, which falls short by more the more variance it explains.
        explained = np.einsum("kp,kp->k", state.step, state.bent) * variance
        stretch = (1 - np.minimum(explained, _MOST_EXPLAINED)[:, None]) ** -0.5
        state.trial[:] += (stretch - 1) * (state.trial - state.theta)
        state.step[:] *= stretch
        state.bent[:] *= stretch

    def run(
        self, tolerance: float, on_converged: Callable[[int], object]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Where each target got to, and which of them stalled.

        `on_converged` is told after each pass how many targets have just converged.
        """
        state = self._state
        design = self._predictors.design.in_precision(np.float32)
        active = np.arange(len(self._targets))
        converged = np.zeros(len(active), bool)
        targets = design.select(self._targets)
        for n_passes in range(_MAX_PASSES):
            gradient, curvature = design.gradients(targets, self._loss.shape, state.trial[active])
            self._step(active, gradient, curvature)
            is_sound = (
                (state.softest[active] < _MAX_SOFTNESS)
                & (curvature >= least_curvature(self._n_samples))
                & np.isfinite(state.trial[active, 0])
            )
            # Slow progress hints at flat directions that no step has probed, so it needs a margin.
            margin = max(1, n_passes / _USUAL_PASSES)
            is_done = is_sound & (state.distance[active] * margin < tolerance)
            converged[active[is_done]] = True
            on_converged(int(is_done.sum()))
            active = active[is_sound & ~is_done]
            if not len(active):
                break
            if len(active) < targets.n_columns:
                targets = design.select(self._targets[active])
        last_accepted = np.nan_to_num(state.theta, posinf=0, neginf=0)
        return np.where(converged[:, None], state.trial, last_accepted), np.flatnonzero(~converged)

    def _step(self, active: np.ndarray, gradient: np.ndarray, curvature: np.ndarray) -> None:
        """Given the summed derivatives at the trial points, choose the next ones."""
        normaliser = self._loss.normaliser(curvature, self._n_samples)
        gradient /= normaliser[:, None]
        _, _, covariance, means = self._predictors
        secant_steps(self._state, active, gradient, curvature / normaliser, covariance, means)
