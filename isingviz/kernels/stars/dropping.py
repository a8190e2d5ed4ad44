"""How much a star's loss rises without a term: its part of the likelihood-ratio statistic.

The other slots are refitted. Their terms also lie in other stars, which resist a shift d from the
fitted values as a quadratic would. So the objective is

    loss(theta + d) - gradient(theta) . d + sum of cavity precision * d^2 / 2,

where the middle term is the other stars' gradient, which at the joint optimum cancels this one's.
"""

import numpy as np

from isingviz.kernels.compiling import inlined, kernel
from isingviz.kernels.gradients import LOGISTIC
from isingviz.kernels.stars.cells import Stars, fill_features, fill_z, new_workspace
from isingviz.kernels.stars.loss import add_gradient_and_hessian, fill_derivatives, logistic_loss

_MAX_NEWTON_STEPS = 30
_NEGLIGIBLE_GAIN = 0.05  # in the loss: far below any EBIC penalty that the rise is compared with
_STEP_LIMIT_DECAY = 0.9  # a limit on the step that shrinks from 1 ends any oscillation
_PINNING_PRECISION = 1e30  # so large that a Newton step leaves the dropped slot at zero


@kernel
def refit_without(
    stars: Stars,
    spins: np.ndarray,
    dropped: np.ndarray,
    theta: np.ndarray,
    cavity_precision: np.ndarray,
    covariances: np.ndarray,
    rises: np.ndarray,
) -> None:
    """Hold each dropped slot at zero, one at a time, and refit its star by Newton's method.

    Args:
        stars: of all spins.
        spins: those whose stars are wanted.
        dropped: by slot, whether to try the star without it.
        theta: by slot, the joint optimum.
        cavity_precision: by slot, the precision that its term has from the prior and other stars.
        covariances: each star's block of the joint inverse Hessian.
        rises: by slot, receives the rise in the objective for those that are dropped.
    """
    for spin in spins:
        slots = slice(stars.slot_start[spin], stars.slot_start[spin + 1])
        cells = slice(stars.cell_start[spin], stars.cell_start[spin + 1])
        fitted = theta[slots]
        precision = cavity_precision[slots]
        covariance = covariances[stars.block_start[spin] :]
        weights = stars.weights[cells]
        size = len(fitted)
        n_cells = len(weights)

        work = new_workspace(size, n_cells)
        fitted_gradient = np.zeros(size)
        shift = np.zeros(size)
        trial = np.zeros(size)
        gradient = np.zeros(size)
        hessian = np.zeros(size * size)
        fill_features(work, stars, spin, stars.rows[cells])
        fill_z(work, fitted, n_cells)
        fill_derivatives(work, LOGISTIC, n_cells)
        add_gradient_and_hessian(work, weights, fitted_gradient, hessian)
        fitted_loss = logistic_loss(work.z, weights)

        for slot in range(size):
            if not dropped[slots.start + slot]:
                continue
            # Start at the optimum of the quadratic model.
            variance = covariance[slot * size + slot]
            for a in range(size):
                shift[a] = -fitted[slot] * covariance[a * size + slot] / variance
            gain = 0.0  # what the next Newton step would take off the objective
            for iteration in range(_MAX_NEWTON_STEPS):
                for a in range(size):
                    trial[a] = fitted[a] + shift[a]
                    gradient[a] = precision[a] * shift[a] - fitted_gradient[a]
                _fill_cavity_hessian(hessian, precision, slot)
                fill_z(work, trial, n_cells)
                fill_derivatives(work, LOGISTIC, n_cells)
                add_gradient_and_hessian(work, weights, gradient, hessian)
                gain = _solve_in_place(hessian, gradient) / 2
                if gain < _NEGLIGIBLE_GAIN:
                    break
                _subtract_limited(shift, gradient, _STEP_LIMIT_DECAY**iteration)

            rise = logistic_loss(work.z, weights) - fitted_loss - min(gain, _NEGLIGIBLE_GAIN)
            for a in range(size):
                # The dropped term's other stars are refitted in their own turn.
                resistance = 0.0 if a == slot else precision[a] * shift[a] / 2
                rise += shift[a] * (resistance - fitted_gradient[a])
            rises[slots.start + slot] = rise


@inlined
def _fill_cavity_hessian(hessian: np.ndarray, precision: np.ndarray, pinned: int) -> None:
    size = len(precision)
    for entry in range(size * size):
        hessian[entry] = 0
    for a in range(size):
        hessian[a * size + a] = precision[a]
    hessian[pinned * size + pinned] = _PINNING_PRECISION


@inlined
def _subtract_limited(point: np.ndarray, step: np.ndarray, limit: float) -> None:
    """Subtract `step`, scaled down if need be so that no coordinate moves more than `limit`."""
    longest = limit
    for a in range(len(step)):
        longest = max(longest, abs(step[a]))
    for a in range(len(step)):
        point[a] -= step[a] * limit / longest


@inlined
def _solve_in_place(block: np.ndarray, vector: np.ndarray) -> float:
    """Replace v by B^-1 v and return v . B^-1 v, by Gaussian elimination, which overwrites B.

    B is positive definite, so it needs no pivoting.
    """
    size = len(vector)
    quadratic_form = 0.0
    for pivot in range(size):
        quadratic_form += vector[pivot] ** 2 / block[pivot * size + pivot]
        for a in range(pivot + 1, size):
            factor = block[a * size + pivot] / block[pivot * size + pivot]
            vector[a] -= factor * vector[pivot]
            for b in range(pivot + 1, size):
                block[a * size + b] -= factor * block[pivot * size + b]
    for a in range(size - 1, -1, -1):
        for b in range(a + 1, size):
            vector[a] -= block[a * size + b] * vector[b]
        vector[a] /= block[a * size + a]
    return quadratic_form
