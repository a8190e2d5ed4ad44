"""Proximal Newton steps for one spin's L1-penalised regression.

Parameter 0 is the field and the rest are couplings. Steps are found in centred coordinates, where the
features have their means removed: that decouples the field, which rare spins need. `matrix` is then
the features' covariance, with 1 in the field's corner.
"""

from typing import NamedTuple

import numpy as np

from isingviz.kernels import kernel, shared_kernel
from isingviz.kernels.lanes import LANES, aligned, load, store

MAX_STEP = 1.0


class Secant(NamedTuple):
    """Where the quasi-Newton descent of a group of spins stands; every array has a row for each spin.

    The Hessian is modelled as scale * (matrix + BFGS corrections), the corrections being outer products of
    the rows of `factors` with alternating signs.
    """

    penalty: np.ndarray
    theta: np.ndarray  # the last accepted point
    gradient: np.ndarray
    scale: np.ndarray
    trial: np.ndarray  # the point to evaluate next
    step: np.ndarray  # trial - theta, centred
    bent: np.ndarray  # the modelled Hessian times step, over scale
    factors: np.ndarray
    rank: np.ndarray
    softest: np.ndarray  # the most by which `matrix` has overstated the curvature
    distance: np.ndarray  # estimated from trial to the optimum


@shared_kernel
def shrinkage(
    theta: np.ndarray,
    trial: np.ndarray,
    gradient: np.ndarray,
    trial_gradient: np.ndarray,
    penalty: np.ndarray,
) -> float:
    """1 to accept `trial`, or the factor by which to shorten a step that overshot.

    The objective is convex, so its slopes at both ends suffice; differences of its values would drown in
    rounding long before the optimum.
    """
    before = after = 0.0
    for p in range(len(theta)):
        move = trial[p] - theta[p]
        if move != 0:
            extra = penalty[p] * (abs(trial[p]) - abs(theta[p]))
            before += gradient[p] * move + extra
            after += trial_gradient[p] * move + extra
    if after <= -0.8 * before or before >= 0:
        return 1.0
    return max(0.2, before / (before - after))


@kernel
def secant_steps(
    state: Secant,
    spins: np.ndarray,
    gradients: np.ndarray,
    scales: np.ndarray,
    matrix: np.ndarray,
    means: np.ndarray,
) -> None:
    """Given the gradient and mean curvature at each listed spin's trial point, choose its next one."""
    size = len(means)
    scratch, penalty = np.empty(size), np.empty(size)
    product = aligned(matrix.shape[1], matrix.dtype)
    for position in range(len(spins)):
        k, new_gradient, scale = spins[position], gradients[position], scales[position]
        theta, trial, gradient = state.theta[k], state.trial[k], state.gradient[k]
        step, bent = state.step[k], state.bent[k]
        length = shrinkage(theta, trial, gradient, new_gradient, state.penalty[k])
        if length == 1:
            # A step across which the curvature changed much says little about its shape at the end.
            if 0.75 * scale < state.scale[k] < 1.33 * scale:
                for p in range(size):
                    change = (
                        new_gradient[p] - gradient[p] - means[p] * (new_gradient[0] - gradient[0])
                    )
                    scratch[p] = (
                        change * 2 / (scale + state.scale[k]) if state.penalty[k, p] < np.inf else 0
                    )
                _learn_curvature(state, k, scratch)
            state.scale[k] = scale
            for p in range(size):
                theta[p], gradient[p] = trial[p], new_gradient[p]
                scratch[p] = (gradient[p] - means[p] * gradient[0]) / scale
                penalty[p] = state.penalty[k, p] / scale
            factors = state.factors[k, : state.rank[k]]
            solved = lasso(matrix, factors, scratch, theta, penalty, 0.02, 200, step, bent, product)
            largest = 0.0
            for p in range(size):
                trial[p] = theta[p] + step[p]
                trial[0] -= means[p] * step[p]
                largest = max(largest, abs(step[p]))
            largest = max(largest, abs(trial[0] - theta[0]))
            state.distance[k] = largest * state.softest[k] if solved else np.inf
            length = min(1.0, MAX_STEP / largest)
        if length < 1:
            for p in range(size):
                trial[p] = theta[p] + length * (trial[p] - theta[p])
                step[p] *= length
                bent[p] *= length


@shared_kernel
def _learn_curvature(state: Secant, k: int, change: np.ndarray) -> None:
    """The BFGS update for a step that changed the scaled gradient by `change`."""
    step, bent, factors, rank = state.step[k], state.bent[k], state.factors[k], state.rank[k]
    seen = modelled = 0.0
    for p in range(len(step)):
        seen += step[p] * change[p]
        modelled += step[p] * bent[p]
    uncorrected = modelled
    for r in range(rank):
        along = 0.0
        for p in range(len(step)):
            along += step[p] * factors[r, p]
        uncorrected -= (1 - 2 * (r & 1)) * along * along
    if modelled > 0:
        state.softest[k] = max(state.softest[k], uncorrected / max(seen, 1e-300))
    if modelled > 0 and seen > 1e-3 * modelled and rank < len(factors):
        for p in range(len(step)):
            factors[rank, p] = change[p] / np.sqrt(seen)
            factors[rank + 1, p] = bent[p] / np.sqrt(modelled)
        state.rank[k] += 2


@shared_kernel
def lasso(
    matrix: np.ndarray,
    factors: np.ndarray,
    gradient: np.ndarray,
    theta: np.ndarray,
    penalty: np.ndarray,
    precision: float,
    max_sweeps: int,
    step: np.ndarray,
    bent: np.ndarray,
    product: np.ndarray,
) -> bool:
    """Minimise gradient . step + step . B step / 2 + penalty . |theta + step| by coordinate descent.

    B is `matrix`, whose rows are padded to whole lanes, plus the corrections in `factors`. Fills `step` and
    `bent` = B step, using `product` as scratch. True if a sweep moved less than `precision` of the step.
    """
    size, rank, width = len(theta), len(factors), matrix.shape[1]
    loads, reach = np.zeros(rank), np.empty(size)
    for p in range(size):
        step[p] = 0
        diagonal = np.float64(matrix[p, p])
        for r in range(rank):
            diagonal += (1 - 2 * (r & 1)) * factors[r, p] ** 2
        reach[p] = 1 / max(diagonal, 1e-6 * matrix[p, p], 1e-300)
    for q in range(0, width, LANES):
        store(product, q, 0)
    solved = False
    for _ in range(max_sweeps):
        moved = largest = 0.0
        for p in range(size):
            slope = gradient[p] + product[p]
            for r in range(rank):
                slope += factors[r, p] * loads[r]
            value = theta[p] + step[p]
            if value == 0 and abs(slope) <= penalty[p]:
                continue
            free = value - slope * reach[p]
            new_step = np.copysign(max(abs(free) - penalty[p] * reach[p], 0.0), free) - theta[p]
            move = new_step - step[p]
            step[p] = new_step
            for q in range(0, width, LANES):
                store(product, q, load(product, q) + load(matrix, p * width + q) * move)
            for r in range(rank):
                loads[r] += (1 - 2 * (r & 1)) * factors[r, p] * move
            moved, largest = max(moved, abs(move)), max(largest, abs(new_step))
        if moved <= precision * largest + 1e-14:
            solved = True
            break
    for p in range(size):
        bent[p] = product[p]
    for r in range(rank):
        for p in range(size):
            bent[p] += factors[r, p] * loads[r]
    return solved
