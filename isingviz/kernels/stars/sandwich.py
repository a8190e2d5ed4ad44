"""How much each row moves the estimates, from which the sandwich estimator gets their errors."""

import numpy as np

from isingviz.kernels.bits import WORD
from isingviz.kernels.compiling import kernel
from isingviz.kernels.lanes import LANES, lanes_like, load, store
from isingviz.kernels.stars.cells import Stars
from isingviz.kernels.stars.loss import residual_and_curvature


@kernel
def row_influences(
    stars: Stars,
    words: np.ndarray,
    shape: int,
    theta: np.ndarray,
    mixing: np.ndarray,
    result: np.ndarray,
) -> None:
    """For each row, sum over the stars a matrix times minus the gradient of that row's loss.

    Args:
        stars: of all spins. Only their slots are used, not their cells.
        words: the packed rows.
        shape: of the loss, `LOGISTIC` or `EXPONENTIAL`.
        theta: by slot.
        mixing: the matrix of each star, such as its inverse Hessian.
        result: [term, row] in float32, added to. Its rows are padded to whole lanes.
    """
    width = result.shape[1]
    n_columns = len(words) * WORD
    signs = np.zeros(n_columns * width, np.float32)  # [column, row], flat
    for column in range(n_columns):
        source = words[column // WORD]
        bit = np.uint32(1 << (column % WORD))
        target = signs[column * width : (column + 1) * width]
        for row in range(len(source)):
            target[row] = -1 if source[row] & bit else 1

    flat_result = result.reshape(-1)
    for spin in range(len(stars.slot_start) - 1):
        first = stars.slot_start[spin]
        size = stars.slot_start[spin + 1] - first
        matrix = mixing[stars.block_start[spin] : stars.block_start[spin + 1]]
        negative_gradient = np.empty(size * LANES, np.float32)  # a lane for each row
        for row in range(0, width, LANES):
            own = load(signs, spin * width + row)
            field = lanes_like(signs, theta[first])
            for slot in range(first + 1, first + size):
                field = field + load(signs, stars.columns[slot] * width + row) * theta[slot]
            residual, _ = residual_and_curvature(shape, own * field)
            of_field = residual * own
            store(negative_gradient, 0, of_field)
            for a in range(1, size):
                other = load(signs, stars.columns[first + a] * width + row)
                store(negative_gradient, a * LANES, of_field * other)
            for a in range(size):
                entry = stars.terms[first + a] * width + row
                total = load(flat_result, entry)
                for b in range(size):
                    total = total + load(negative_gradient, b * LANES) * matrix[a * size + b]
                store(flat_result, entry, total)
