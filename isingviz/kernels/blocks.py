"""Linear algebra on a Hessian that is a sum of small dense blocks, one for each spin's star."""

import numpy as np

from isingviz.kernels import kernel


@kernel
def invert(slot_start: np.ndarray, blocks: np.ndarray, diagonal: np.ndarray) -> np.ndarray:
    """The inverse of each positive definite block, with `diagonal` (by slot) added."""
    inverses, start = blocks.copy(), 0
    for spin in range(len(slot_start) - 1):
        size = slot_start[spin + 1] - slot_start[spin]
        matrix = inverses[start : start + size * size].reshape(size, size)
        for a in range(size):
            matrix[a, a] += diagonal[slot_start[spin] + a]
        for pivot in range(size):
            scale = 1 / max(matrix[pivot, pivot], diagonal[slot_start[spin] + pivot])
            matrix[pivot, pivot] = 1
            for b in range(size):
                matrix[pivot, b] *= scale
            for a in range(size):
                if a != pivot:
                    factor, matrix[a, pivot] = matrix[a, pivot], 0
                    for b in range(size):
                        matrix[a, b] -= factor * matrix[pivot, b]
        start += size * size
    return inverses


@kernel
def multiply(slot_start: np.ndarray, blocks: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """Each block times its share of a vector by slot."""
    product, entry = np.zeros(len(vector)), 0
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
    """Solve (the blocks, summed by term, + ridge) x = right by conjugate gradients, to about four digits."""
    size = len(right)
    solution, direction, product, diagonal = (
        np.zeros(size),
        np.zeros(size),
        np.zeros(size),
        np.zeros(size),
    )
    residual, entry = right.copy(), 0
    for spin in range(len(slot_start) - 1):
        for a in range(slot_start[spin], slot_start[spin + 1]):
            diagonal[terms[a]] += blocks[
                entry
            ]  # features square to 1, so a block's diagonal is constant
        entry += (slot_start[spin + 1] - slot_start[spin]) ** 2
    first = previous = 1.0
    for iteration in range(10 * size):
        norm = 0.0
        for t in range(size):
            norm += residual[t] ** 2 / (diagonal[t] + ridge)
        first = first if iteration else norm
        if norm <= 1e-8 * first:
            break
        for t in range(size):
            direction[t] = residual[t] / (diagonal[t] + ridge) + direction[t] * norm / previous
            product[t] = ridge * direction[t]
        entry, along, previous = 0, 0.0, norm
        for spin in range(len(slot_start) - 1):
            for a in range(slot_start[spin], slot_start[spin + 1]):
                total = 0.0
                for b in range(slot_start[spin], slot_start[spin + 1]):
                    total += blocks[entry] * direction[terms[b]]
                    entry += 1
                product[terms[a]] += total
        for t in range(size):
            along += direction[t] * product[t]
        for t in range(size):
            solution[t] += direction[t] * norm / along
            residual[t] -= product[t] * norm / along
    return solution


@kernel
def overlaps(
    slot_start: np.ndarray,
    terms: np.ndarray,
    covariances: np.ndarray,
    ranks: np.ndarray,
    theta: np.ndarray,
) -> np.ndarray:
    """For each term, how much it overlaps with the terms of lower rank in its stars, from 0 up.

    A term that overlaps little can go together with them: their going would hardly change its worth.
    """
    overlap, entry = np.zeros(len(theta)), 0
    for spin in range(len(slot_start) - 1):
        first, size = slot_start[spin], slot_start[spin + 1] - slot_start[spin]
        for a in range(1, size):
            for b in range(1, size):
                mine, other = terms[first + a], terms[first + b]
                if ranks[other] < ranks[mine]:
                    scale = covariances[entry + a * size + a] * covariances[entry + b * size + b]
                    # Dropping a large term moves the star beyond what its covariance describes.
                    overlap[mine] += (
                        covariances[entry + a * size + b] ** 2 / scale + theta[other] ** 2
                    )
        entry += size * size
    return overlap
