"""Proximal quasi-Newton steps for one spin's L1-penalised regression.

Parameter 0 is the field and the rest are couplings. Steps are found in centred coordinates, where
the features have their `means` removed: that decouples the field, which rare spins need. `matrix`
is then the features' covariance, with 1 in the field's corner.
"""

from typing import NamedTuple

import numpy as np

from isingviz.kernels.compiling import inlined, kernel, shared_kernel
from isingviz.kernels.lanes import aligned
from isingviz.kernels.lasso import TINY_DIVISOR, lasso, sign_of_factor

# These steer the descent, and so affect its speed but not the optimum.
MAX_STEP = 1.0  # in any parameter, beyond which the loss is far from quadratic
_MAX_OVERSHOOT = 0.8  # the ascent at a step's end, as a share of the descent at its start
_MIN_SHRINKAGE = 0.2  # the most by which one backtrack shortens a step
_LASSO_PRECISION = 0.02  # the Hessian is only a model, so its step need not be exact
_MAX_LASSO_SWEEPS = 200
# A step across which the mean curvature changed by more says little about the shape at its end.
_MIN_SCALE_RATIO = 0.75
_MAX_SCALE_RATIO = 1.33
_MIN_SEEN_SHARE = 1e-3  # of the modelled curvature: less would make the update near singular


class Secant(NamedTuple):
    """Where the descent of a group of spins stands. Every array has a row for each spin.

    The Hessian is modelled as scale * (matrix + BFGS corrections).
    """

    penalty: np.ndarray  # by parameter; infinity holds one at zero
    theta: np.ndarray  # the last accepted point
    gradient: np.ndarray  # at theta
    scale: np.ndarray  # the mean curvature of the loss at theta
    trial: np.ndarray  # the point to evaluate next
    step: np.ndarray  # trial - theta, centred
    bent: np.ndarray  # the modelled Hessian times step, over scale
    factors: np.ndarray  # rows whose outer products, with alternating signs, are the corrections
    rank: np.ndarray  # how many of those rows are in use
    softest: np.ndarray  # the largest factor by which `matrix` has overstated the curvature
    distance: np.ndarray  # estimated from trial to the optimum


@shared_kernel
def shrinkage(
    theta: np.ndarray,
    trial: np.ndarray,
    gradient: np.ndarray,
    trial_gradient: np.ndarray,
    penalty: np.ndarray,
) -> float:
    """1 to accept the step from `theta` to `trial`, or the factor by which to shorten it.

    The objective is convex, so its derivatives along the step at both ends tell whether it
    overshot; differences of its values would drown in rounding long before the optimum. The factor
    is where a line through the two derivatives is zero. The gradients leave out the L1 `penalty`.
    """
    at_start = 0.0
    at_end = 0.0
    for p in range(len(theta)):
        move = trial[p] - theta[p]
        if move != 0:  # an infinite penalty times 0 would be NaN
            penalty_change = penalty[p] * (abs(trial[p]) - abs(theta[p]))
            at_start += gradient[p] * move + penalty_change
            at_end += trial_gradient[p] * move + penalty_change
    if at_end <= -_MAX_OVERSHOOT * at_start or at_start >= 0:
        return 1.0
    return max(_MIN_SHRINKAGE, at_start / (at_start - at_end))


@kernel
def secant_steps(
    state: Secant,
    spins: np.ndarray,
    gradients: np.ndarray,
    scales: np.ndarray,
    matrix: np.ndarray,
    means: np.ndarray,
) -> None:
    """Choose each listed spin's next trial point: a new step, or a shorter one if it overshot.

    Args:
        state: updated in place.
        spins: the rows of `state` that were evaluated.
        gradients: for each of those, the gradient at its trial point.
        scales: for each of those, the mean curvature there.
        matrix: the features' covariance, with rows padded to whole lanes.
        means: of the features, with 0 for the field.
    """
    size = len(means)
    # All three are centred and over the scale, as `matrix` is.
    gradient_change = np.empty(size)
    scaled_gradient = np.empty(size)
    scaled_penalty = np.empty(size)
    product = aligned(matrix.shape[1], matrix.dtype)
    for position in range(len(spins)):
        spin = spins[position]
        new_gradient = gradients[position]
        scale = scales[position]
        theta = state.theta[spin]
        trial = state.trial[spin]
        gradient = state.gradient[spin]
        penalty = state.penalty[spin]
        step = state.step[spin]
        hessian_step = state.bent[spin]

        length = shrinkage(theta, trial, gradient, new_gradient, penalty)
        if length == 1:
            old_scale = state.scale[spin]
            if _MIN_SCALE_RATIO * scale < old_scale < _MAX_SCALE_RATIO * scale:
                for p in range(size):
                    centring = means[p] * (new_gradient[0] - gradient[0])
                    change = new_gradient[p] - gradient[p] - centring
                    is_free = penalty[p] < np.inf
                    gradient_change[p] = change * 2 / (scale + old_scale) if is_free else 0
                _update_hessian(state, spin, gradient_change)

            state.scale[spin] = scale
            for p in range(size):
                theta[p] = trial[p]
                gradient[p] = new_gradient[p]
                scaled_gradient[p] = (gradient[p] - means[p] * gradient[0]) / scale
                scaled_penalty[p] = penalty[p] / scale
            has_converged = lasso(
                matrix=matrix,
                factors=state.factors[spin, : state.rank[spin]],
                gradient=scaled_gradient,
                theta=theta,
                penalty=scaled_penalty,
                precision=_LASSO_PRECISION,
                max_sweeps=_MAX_LASSO_SWEEPS,
                step=step,
                hessian_step=hessian_step,
                product=product,
            )
            largest = _take_step(theta, step, means, trial)
            state.distance[spin] = largest * state.softest[spin] if has_converged else np.inf
            length = min(1.0, MAX_STEP / largest)
        if length < 1:
            for p in range(size):
                trial[p] = theta[p] + length * (trial[p] - theta[p])
                step[p] *= length
                hessian_step[p] *= length


@inlined
def _take_step(theta: np.ndarray, step: np.ndarray, means: np.ndarray, trial: np.ndarray) -> float:
    """Set `trial` a centred `step` from `theta`, and return the largest move of a parameter."""
    largest = 0.0
    for p in range(len(step)):
        trial[p] = theta[p] + step[p]
        trial[0] -= means[p] * step[p]
        largest = max(largest, abs(step[p]))
    return max(largest, abs(trial[0] - theta[0]))


@inlined
def _update_hessian(state: Secant, spin: int, change: np.ndarray) -> None:
    """The BFGS update B += y y' / (s . y) - Bs (Bs)' / (s . Bs), for step s and gradient change y.

    It is skipped once the rows of `factors` are used up.
    """
    step = state.step[spin]
    hessian_step = state.bent[spin]
    factors = state.factors[spin]
    rank = state.rank[spin]
    # Three curvatures along the step: as seen, as modelled, and by `matrix` alone.
    seen = 0.0
    modelled = 0.0
    for p in range(len(step)):
        seen += step[p] * change[p]
        modelled += step[p] * hessian_step[p]
    uncorrected = modelled
    for r in range(rank):
        projection = 0.0
        for p in range(len(step)):
            projection += step[p] * factors[r, p]
        uncorrected -= sign_of_factor(r) * projection * projection
    if not modelled > 0:
        return
    state.softest[spin] = max(state.softest[spin], uncorrected / max(seen, TINY_DIVISOR))
    if seen > _MIN_SEEN_SHARE * modelled and rank < len(factors):
        for p in range(len(step)):
            factors[rank, p] = change[p] / np.sqrt(seen)
            factors[rank + 1, p] = hessian_step[p] / np.sqrt(modelled)
        state.rank[spin] += 2
