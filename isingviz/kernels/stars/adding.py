"""Score tests of every term that a star could gain, without fitting any of them.

Let a new term have gradient -g and curvature c at zero, and let h be its row of the Hessian with
the present slots, whose covariance is S. If it is given the value t, they adjust by -t S h. That
leaves it the curvature c - h . S h, and its estimate is g over that.
"""

import numpy as np

from isingviz.kernels.bits import WORD
from isingviz.kernels.compiling import inlined, kernel
from isingviz.kernels.gradients import LOGISTIC
from isingviz.kernels.lanes import aligned
from isingviz.kernels.stars.cells import (
    Stars,
    StarWorkspace,
    cell_sums,
    fill_features,
    fill_z,
    new_workspace,
)
from isingviz.kernels.stars.loss import RIDGE, fill_derivatives

_MIN_CURVATURE_SHARE = 1e-12  # for a term collinear with present ones, where rounding could give <0
_STAR_RIDGE = RIDGE / 2  # a pair's two stars share its prior

# The rows of the result of `scan`.
_NEGATIVE_GRADIENT = 0
_CURVATURE = 1
_WEAKEST_WALD = 2
_OWN_SCORE = 3


@kernel
def scan(
    stars: Stars,
    spin: int,
    cells: np.ndarray,
    weights: np.ndarray,
    scale: float,
    theta: np.ndarray,
    covariance: np.ndarray,
    own_covariance: np.ndarray,
    own_step: np.ndarray,
    result: np.ndarray,
) -> None:
    """Judge every column of the samples as a new term of one spin's star.

    Args:
        stars: of all spins.
        spin: whose star is to gain a term.
        cells: each row's cell in that star.
        weights: of the rows.
        scale: what the rows' weights were multiplied by, to give those in `stars`.
        theta: the star's slots at the joint optimum.
        covariance: the star's block of the joint inverse Hessian.
        own_covariance: the inverse Hessian of the star fitted alone.
        own_step: from `theta` to the optimum of the star fitted alone.
        result: [4, column], receives for each new term: minus the loss's gradient; the curvature
            once the present terms adjust; the Wald statistic of the weakest present coupling once
            it is added; and its score statistic in the star fitted alone, which for a false term
            is chi-square.
    """
    size = len(theta)
    first = stars.cell_start[spin]
    n_cells = stars.cell_start[spin + 1] - first
    work = new_workspace(size, n_cells)
    fill_features(work, stars, spin, stars.rows[first : first + n_cells])
    fill_z(work, theta, n_cells)
    fill_derivatives(work, LOGISTIC, n_cells)
    curvature = 0.0  # the same for every new term, since features square to 1
    for cell in range(n_cells):
        curvature += stars.weights[first + cell] * work.curvatures[cell]
    least_curvature = _MIN_CURVATURE_SHARE * curvature

    sums = aligned(WORD * n_cells, weights.dtype)
    adjustments = np.empty(size)  # S h
    for w in range(len(stars.words)):
        cell_sums(stars.words[w], weights, cells, sums)
        cross = np.zeros((size + 1, WORD))
        _add_cross_derivatives(work, sums, scale, cross)
        for k in range(min(WORD, result.shape[1] - WORD * w)):
            negative_gradient = cross[size, k]
            adjusted = curvature
            own_adjusted = curvature
            own_negative_gradient = negative_gradient
            for a in range(size):
                adjustments[a] = 0
                for b in range(size):
                    adjustments[a] += covariance[a * size + b] * cross[b, k]
                    own_adjusted -= own_covariance[a * size + b] * cross[a, k] * cross[b, k]
                adjusted -= adjustments[a] * cross[a, k]
                own_negative_gradient -= own_step[a] * cross[a, k]
            adjusted = max(adjusted, least_curvature) + _STAR_RIDGE
            own_adjusted = max(own_adjusted, least_curvature) + _STAR_RIDGE

            # A star's loss is half of a log-likelihood, hence the factors of 2.
            estimate = negative_gradient / adjusted
            weakest_wald = np.inf
            for a in range(1, size):  # slot 0 is the field
                value = theta[a] - adjustments[a] * estimate
                variance = covariance[a * size + a] + adjustments[a] ** 2 / (2 * adjusted)
                weakest_wald = min(weakest_wald, value**2 / variance)
            column = WORD * w + k
            result[_NEGATIVE_GRADIENT, column] = negative_gradient
            result[_CURVATURE, column] = adjusted
            result[_WEAKEST_WALD, column] = weakest_wald
            result[_OWN_SCORE, column] = 2 * own_negative_gradient**2 / own_adjusted


@inlined
def _add_cross_derivatives(
    work: StarWorkspace, sums: np.ndarray, scale: float, cross: np.ndarray
) -> None:
    """For a word of new terms, from their `cell_sums`: a row of h for each slot, then one of g."""
    size, n_cells = work.features.shape
    for cell in range(n_cells):
        of_cell = sums[WORD * cell : WORD * (cell + 1)]
        scaled_spin = scale * work.features[0, cell]  # a feature is its column times the spin
        for slot in range(size + 1):
            if slot < size:
                factor = scaled_spin * (work.curvatures[cell] * work.features[slot, cell])
            else:
                factor = scaled_spin * work.residuals[cell]
            for k in range(len(of_cell)):
                cross[slot, k] += factor * of_cell[k]
