"""A star's loss, which is the sum over its cells of weight * loss(z), and its derivatives.

The `LOGISTIC` loss here is ln(1 + exp(-2z)) / 2, half of that in `gradients`, since a pair's
coupling enters two stars. The `EXPONENTIAL` loss is exp(-z).
"""

from typing import Any

import numpy as np

from isingviz.kernels.compiling import inlined, kernel
from isingviz.kernels.gradients import EXPONENTIAL
from isingviz.kernels.lanes import LANES, exp, load, store
from isingviz.kernels.stars.cells import Stars, StarWorkspace, fill_features, fill_z, new_workspace

# The precision of a weak prior on each term, of standard deviation 2. It keeps the estimates from
# separable data finite.
RIDGE = 0.25
# The features of this many cells stay in the cache while the Hessian reads them many times. For a
# plain int, numba would compile `new_workspace` again.
_CELLS_AT_ONCE = np.int64(256)


@kernel
def derive(
    stars: Stars,
    spins: np.ndarray,
    shape: int,
    theta: np.ndarray,
    gradient: np.ndarray,
    blocks: np.ndarray,
) -> None:
    """Differentiate the losses of some stars, each in its own slots.

    Args:
        stars: of all spins.
        spins: those whose stars are wanted.
        shape: of the loss, `LOGISTIC` or `EXPONENTIAL`.
        theta: by slot.
        gradient: by slot, added to.
        blocks: each star's Hessian, added to.
    """
    work = new_workspace(_most_slots(stars), _CELLS_AT_ONCE)
    for spin in spins:
        slots = slice(stars.slot_start[spin], stars.slot_start[spin + 1])
        block = blocks[stars.block_start[spin] :]
        end = stars.cell_start[spin + 1]
        for start in range(stars.cell_start[spin], end, _CELLS_AT_ONCE):
            cells = slice(start, min(start + _CELLS_AT_ONCE, end))
            weights = stars.weights[cells]
            fill_features(work, stars, spin, stars.rows[cells])
            fill_z(work, theta[slots], len(weights))
            fill_derivatives(work, shape, len(weights))
            add_gradient_and_hessian(work, weights, gradient[slots], block)


@kernel
def losses(stars: Stars, theta: np.ndarray) -> float:
    """The sum of all stars' logistic losses, for `theta` by slot."""
    work = new_workspace(_most_slots(stars), _CELLS_AT_ONCE)
    total = 0.0
    for spin in range(len(stars.slot_start) - 1):
        slots = slice(stars.slot_start[spin], stars.slot_start[spin + 1])
        end = stars.cell_start[spin + 1]
        for start in range(stars.cell_start[spin], end, _CELLS_AT_ONCE):
            cells = slice(start, min(start + _CELLS_AT_ONCE, end))
            weights = stars.weights[cells]
            fill_features(work, stars, spin, stars.rows[cells])
            fill_z(work, theta[slots], len(weights))
            total += logistic_loss(work.z, weights)
    return total


@inlined
def _most_slots(stars: Stars) -> int:
    most = 0
    for spin in range(len(stars.slot_start) - 1):
        most = max(most, stars.slot_start[spin + 1] - stars.slot_start[spin])
    return most


@inlined
def logistic_loss(z: np.ndarray, weights: np.ndarray) -> float:
    """Of the cells that `weights` covers, in a form that cannot overflow."""
    total = 0.0
    for cell in range(len(weights)):
        linear_part = max(-2 * z[cell], 0)
        total += weights[cell] * (linear_part + np.log(1 + np.exp(-2 * abs(z[cell]))))
    return total / 2


@inlined
def residual_and_curvature(shape: int, z: Any) -> tuple[Any, Any]:
    """Minus the loss's derivative, and its second derivative, at lanes of z."""
    if shape == EXPONENTIAL:
        residual = exp(0 - z)
        return residual, residual
    odds = exp(z + z)
    residual = 1 / (1 + odds)
    return residual, 2 * residual * (residual * odds)


@inlined
def fill_derivatives(work: StarWorkspace, shape: int, n_cells: int) -> None:
    """The workspace's residuals and curvatures, from its z."""
    for cell in range(0, n_cells, LANES):
        residual, curvature = residual_and_curvature(shape, load(work.z, cell))
        store(work.residuals, cell, residual)
        store(work.curvatures, cell, curvature)


@inlined
def add_gradient_and_hessian(
    work: StarWorkspace, weights: np.ndarray, gradient: np.ndarray, block: np.ndarray
) -> None:
    """Add those of the cells that `weights` covers, after `fill_derivatives`.

    With features x, they are the sums of -weight residual x, and of weight curvature x x'.
    """
    size = len(gradient)
    features = work.features
    weighted_feature = work.spare
    for a in range(size):
        total = 0.0
        for cell in range(len(weights)):
            total += weights[cell] * work.residuals[cell] * features[a, cell]
            weighted_feature[cell] = weights[cell] * work.curvatures[cell] * features[a, cell]
        gradient[a] -= total
        for b in range(a + 1):
            total = 0.0
            for cell in range(len(weights)):
                total += weighted_feature[cell] * features[b, cell]
            block[a * size + b] += total
            block[b * size + a] = block[a * size + b]
