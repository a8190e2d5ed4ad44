"""Linear algebra on a Hessian that is a sum of small dense blocks, one for each spin's star.

As in `stars`, spin i has the slots from `slot_start[i]` to `slot_start[i + 1]`, and `terms` gives
the term in each slot. The blocks lie end to end in one flat array, each row by row.
"""

import numpy as np

from isingviz.kernels.compiling import inlined, kernel

_SQUARED_RESIDUAL_TOLERANCE = 1e-8  # relative to the first, so about four digits
_MAX_ITERATIONS_PER_UNKNOWN = 10  # without rounding, one would be enough


@kernel
def invert(slot_start: np.ndarray, blocks: np.ndarray, diagonal: np.ndarray) -> np.ndarray:
    """The inverse of each positive semidefinite block, with the positive `diagonal` by slot added.

    This is Gauss-Jordan elimination in place.
    """
    inverses = blocks.copy()
    block_start = 0
    for spin in range(len(slot_start) - 1):
        size = slot_start[spin + 1] - slot_start[spin]
        matrix = inverses[block_start : block_start + size * size].reshape(size, size)
        for a in range(size):
            matrix[a, a] += diagonal[slot_start[spin] + a]
        for pivot in range(size):
            # Only rounding can take a pivot below what was added to it.
            scale = 1 / max(matrix[pivot, pivot], diagonal[slot_start[spin] + pivot])
            matrix[pivot, pivot] = 1
            for b in range(size):
                matrix[pivot, b] *= scale
            for a in range(size):
                if a != pivot:
                    factor = matrix[a, pivot]
                    matrix[a, pivot] = 0
                    for b in range(size):
                        matrix[a, b] -= factor * matrix[pivot, b]
        block_start += size * size
    return inverses


@kernel
def multiply(slot_start: np.ndarray, blocks: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """Each block times its own slots of `vector`, by slot."""
    product = np.zeros(len(vector))
    entry = 0
    for spin in range(len(slot_start) - 1):
        for a in range(slot_start[spin], slot_start[spin + 1]):
            for b in range(slot_start[spin], slot_start[spin + 1]):
                product[a] += blocks[entry] * vector[b]
                entry += 1
    return product


@kernel
def solve(
    slot_start: np.ndarray, terms: np.ndarray, blocks: np.ndarray, ridge: float, right: np.ndarray
) -> np.ndarray:
    """Solve (H + ridge I) x = right by conjugate gradients, preconditioned by the diagonal.

    H is the sum of the blocks, each entry placed at the terms of its two slots. `right` and the
    result are by term.
    """
    n_terms = len(right)
    diagonal = np.zeros(n_terms)
    _add_diagonals(slot_start, terms, blocks, diagonal)
    solution = np.zeros(n_terms)
    direction = np.zeros(n_terms)
    product = np.zeros(n_terms)  # (H + ridge I) direction
    residual = right.copy()
    first_norm = 1.0
    previous_norm = 1.0
    for iteration in range(_MAX_ITERATIONS_PER_UNKNOWN * n_terms):
        norm = 0.0
        for term in range(n_terms):
            norm += residual[term] ** 2 / (diagonal[term] + ridge)
        if iteration == 0:
            first_norm = norm
        if norm <= _SQUARED_RESIDUAL_TOLERANCE * first_norm:
            break
        for term in range(n_terms):
            preconditioned = residual[term] / (diagonal[term] + ridge)
            direction[term] = preconditioned + direction[term] * norm / previous_norm
            product[term] = ridge * direction[term]
        _add_product(slot_start, terms, blocks, vector=direction, product=product)
        curvature = 0.0
        for term in range(n_terms):
            curvature += direction[term] * product[term]
        for term in range(n_terms):
            solution[term] += direction[term] * norm / curvature
            residual[term] -= product[term] * norm / curvature
        previous_norm = norm
    return solution


@inlined
def _add_diagonals(
    slot_start: np.ndarray, terms: np.ndarray, blocks: np.ndarray, diagonal: np.ndarray
) -> None:
    """By term. Features square to 1, so a block's first entry stands for all of its diagonal."""
    block_start = 0
    for spin in range(len(slot_start) - 1):
        for slot in range(slot_start[spin], slot_start[spin + 1]):
            diagonal[terms[slot]] += blocks[block_start]
        block_start += (slot_start[spin + 1] - slot_start[spin]) ** 2


@inlined
def _add_product(
    slot_start: np.ndarray,
    terms: np.ndarray,
    blocks: np.ndarray,
    vector: np.ndarray,
    product: np.ndarray,
) -> None:
    """Add H `vector` to `product`, both by term."""
    entry = 0
    for spin in range(len(slot_start) - 1):
        for a in range(slot_start[spin], slot_start[spin + 1]):
            total = 0.0
            for b in range(slot_start[spin], slot_start[spin + 1]):
                total += blocks[entry] * vector[terms[b]]
                entry += 1
            product[terms[a]] += total


@kernel
def overlaps(
    slot_start: np.ndarray,
    terms: np.ndarray,
    covariances: np.ndarray,
    ranks: np.ndarray,
    theta: np.ndarray,
) -> np.ndarray:
    """For each term, how much dropping the couplings of lower rank could change its Wald statistic.

    This is the sum, over those that share a star with it, of the squared correlation of the two
    estimates and of the other's squared value. A term that overlaps little can be dropped together
    with them.

    Args:
        slot_start: where each star's slots begin.
        terms: the term in each slot.
        covariances: each star's block of the covariance of the estimates.
        ranks: by term, the order in which they would be dropped.
        theta: by term, the estimates.
    """
    overlap = np.zeros(len(theta))
    block_start = 0
    for spin in range(len(slot_start) - 1):
        first = slot_start[spin]
        size = slot_start[spin + 1] - first
        for a in range(1, size):  # slot 0 is the field
            for b in range(1, size):
                term = terms[first + a]
                other = terms[first + b]
                if ranks[other] >= ranks[term]:
                    continue
                variance = covariances[block_start + a * size + a]
                other_variance = covariances[block_start + b * size + b]
                covariance = covariances[block_start + a * size + b]
                squared_correlation = covariance**2 / (variance * other_variance)
                # Dropping a large term moves the star beyond what its covariance describes.
                overlap[term] += squared_correlation + theta[other] ** 2
        block_start += size * size
    return overlap
