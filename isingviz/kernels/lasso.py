"""The L1-penalised quadratic problem that gives a proximal Newton step."""

import numpy as np

from isingviz.kernels.compiling import inlined, shared_kernel
from isingviz.kernels.lanes import LANES, load, store

TINY_DIVISOR = 1e-300  # in place of 0, so that a quotient stays finite
_MIN_DIAGONAL_SHARE = 1e-6  # of the uncorrected entry: below this is the rounding of float32
_NEGLIGIBLE_MOVE = 1e-14  # the rounding of float64, for a step that is itself about 0


@inlined
def sign_of_factor(row: int) -> int:
    """BFGS corrections come in pairs: one is added, and the next subtracted."""
    return 1 - 2 * (row & 1)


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
    hessian_step: np.ndarray,
    product: np.ndarray,
) -> bool:
    """Minimise gradient . step + step . B step / 2 + penalty . |theta + step|.

    This is coordinate descent with soft thresholding. It returns whether it converged.

    Args:
        matrix: B before its corrections, with rows padded to whole lanes.
        factors: the outer products of these rows are added to B and subtracted in turn.
        gradient: of the smooth part of the objective, at `theta`.
        theta: the present point.
        penalty: by parameter; infinity holds one at zero.
        precision: it has converged when a sweep moves less than this share of the step.
        max_sweeps: when to give up.
        step: receives the solution.
        hessian_step: receives B step.
        product: scratch like a row of `matrix`, in which `matrix` times the step is kept.
    """
    size = len(theta)
    rank = len(factors)
    width = matrix.shape[1]
    projections = np.zeros(rank)  # of the step on each factor, with that factor's sign
    inverse_diagonal = np.empty(size)
    for p in range(size):
        step[p] = 0
        diagonal = np.float64(matrix[p, p])
        for r in range(rank):
            diagonal += sign_of_factor(r) * factors[r, p] ** 2
        inverse_diagonal[p] = 1 / max(diagonal, _MIN_DIAGONAL_SHARE * matrix[p, p], TINY_DIVISOR)
    for q in range(0, width, LANES):
        store(product, q, 0)

    has_converged = False
    for _ in range(max_sweeps):
        largest_move = 0.0
        largest_step = 0.0
        for p in range(size):
            derivative = gradient[p] + product[p]
            for r in range(rank):
                derivative += factors[r, p] * projections[r]
            value = theta[p] + step[p]
            if value == 0 and abs(derivative) <= penalty[p]:
                continue
            unpenalised = value - derivative * inverse_diagonal[p]
            shrunk = max(abs(unpenalised) - penalty[p] * inverse_diagonal[p], 0.0)
            new_step = np.copysign(shrunk, unpenalised) - theta[p]
            move = new_step - step[p]
            step[p] = new_step
            for q in range(0, width, LANES):
                store(product, q, load(product, q) + load(matrix, p * width + q) * move)
            for r in range(rank):
                projections[r] += sign_of_factor(r) * factors[r, p] * move
            largest_move = max(largest_move, abs(move))
            largest_step = max(largest_step, abs(new_step))
        if largest_move <= precision * largest_step + _NEGLIGIBLE_MOVE:
            has_converged = True
            break

    for p in range(size):
        hessian_step[p] = product[p]
    for r in range(rank):
        for p in range(size):
            hessian_step[p] += factors[r, p] * projections[r]
    return has_converged
