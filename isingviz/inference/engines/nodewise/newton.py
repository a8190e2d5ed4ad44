"""One spin's regression by exact proximal Newton steps in float64: slower, for where quasi-Newton stalls."""

import numpy as np

from isingviz.base.job import Job
from isingviz.inference.engines.design import Design, Loss, centred, least_curvature
from isingviz.kernels.steps import MAX_STEP, lasso, shrinkage

_MAX_EVALUATIONS = 2000
_LEAST_GAIN = 1e-8  # which puts the optimum within 1e-4 standard errors
_RIDGE = 1e-12  # keeps the Hessian of collinear spins invertible; the optimum does not depend on it


def descend_exactly(
    design: Design,
    target: Design,
    loss: Loss,
    penalty: np.ndarray,
    theta: np.ndarray,
    tolerance: float,
    job: Job,
) -> tuple[np.ndarray | None, bool]:
    """The optimum, or None if it was not reached, and whether the data leave some coupling undetermined."""
    design = design.weighted(design.weights.astype(np.float64))
    n_samples = design.weights.sum()
    row_curvature = np.empty((1, len(design.weights)))
    trial, gradient = theta, np.zeros(len(theta))
    for _ in range(_MAX_EVALUATIONS):
        job.check()
        summed, curvature = design.gradients(target, loss.shape, trial[None], row_curvature)
        normaliser = loss.normaliser(curvature, n_samples)[0]
        length = shrinkage(theta, trial, gradient, summed[0] / normaliser, penalty)
        if length < 1:
            trial = theta + length * (trial - theta)
            continue
        theta, gradient = trial, summed[0] / normaliser

        columns = np.flatnonzero((theta != 0)[1:] | (np.abs(gradient) > penalty)[1:])
        working = np.concatenate([[0], columns + 1])
        features = design.select(columns).weighted(row_curvature[0])
        matrix, means = centred(features.moments(features), np.float64)
        scale = curvature[0] / normaliser
        slope = (gradient[working] - means * gradient[0]) / scale
        hessian = matrix[:, : len(working)]
        hessian[np.diag_indices(len(working))] += _RIDGE
        variance_limit = 100 * curvature[0]
        plain = hessian.copy()
        if loss.logarithmic and curvature[0] == normaliser:
            hessian -= 0.999 * np.outer(slope, slope)
        step = _exact_lasso(matrix, slope, theta[working], penalty[working] / scale)
        # In log-likelihood. Where the optimum is not unique, steps never shrink but their gain does.
        before = theta[working]
        gain = -normaliser * (
            scale * slope @ step + penalty[working] @ (np.abs(before + step) - np.abs(before))
        )
        step[0] -= means @ step
        largest = np.abs(step).max()
        trial = theta.copy()
        # Barely separable data have a distant optimum, so the allowed step grows with the couplings.
        allowed = max(MAX_STEP, np.abs(theta).max() / 8)
        trial[working] += step * (allowed / max(largest, allowed))
        if largest < tolerance or abs(gain) < _LEAST_GAIN:
            return trial, bool(
                curvature[0] < least_curvature(n_samples)
                or np.linalg.inv(plain).diagonal().max() > variance_limit
            )
    return None, True


def _exact_lasso(
    matrix: np.ndarray, slope: np.ndarray, theta: np.ndarray, penalty: np.ndarray
) -> np.ndarray:
    """Coordinate descent finds the signs; a linear solve finishes what it would take forever to."""
    size = len(theta)
    hessian = matrix[:, :size]
    no_factors, product = np.empty((0, size), np.float32), np.empty(matrix.shape[1])
    point, step, bent = theta.copy(), np.empty(size), np.empty(size)
    for _ in range(10):
        lasso(
            matrix,
            no_factors,
            slope + hessian @ (point - theta),
            point,
            penalty,
            1e-3,
            30,
            step,
            bent,
            product,
        )
        point += step
        while True:
            free = np.flatnonzero((point != 0) | (penalty == 0))
            pull = (slope + hessian @ (point - theta) + penalty * np.sign(point))[free]
            move = -np.linalg.solve(hessian[np.ix_(free, free)], pull)
            crossing = (point[free] * (point[free] + move) < 0) & (penalty[free] > 0)
            if not crossing.any():
                point[free] += move
                break
            lengths = -point[free][crossing] / move[crossing]
            point[free] += lengths.min() * move
            point[free[crossing][lengths.argmin()]] = 0
        if (np.abs(slope + hessian @ (point - theta)) <= penalty + 1e-14)[
            (point == 0) & (penalty > 0)
        ].all():
            break
    return point - theta
