"""Linear algebra on matrices shaped as `theta`, with a Hessian that is one block for each spin."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

LinearMap = Callable[[np.ndarray], np.ndarray]

_MAX_ITERATIONS = 60
_RESIDUAL = 1e-4  # of the first, in squares. Newton's method needs no more, since it iterates


class Sites(NamedTuple):
    """A normal stand-in for the prior of each parameter, which adds to what is minimised."""

    precisions: np.ndarray
    means: np.ndarray

    def loss(self, theta: np.ndarray) -> float:
        return inner(theta - self.means, self.gradient(theta)) / 2

    def gradient(self, theta: np.ndarray) -> np.ndarray:
        return self.precisions * (theta - self.means)


def off_diagonal(matrix: np.ndarray) -> np.ndarray:
    return matrix - np.diag(matrix.diagonal())


def symmetric(fields: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The matrix with these entries on its diagonal, and for the pairs i < j in order."""
    upper = np.diag(fields)
    upper[np.triu_indices(len(fields), 1)] = pairs
    return summed_ends(upper)


def of_pairs(matrix: np.ndarray) -> np.ndarray:
    """The entries of the pairs i < j, in order."""
    return matrix[np.triu_indices(len(matrix), 1)]


def summed_ends(by_star: np.ndarray) -> np.ndarray:
    """For each pair, the sum of what its two spins have for it. A field has only one."""
    return by_star + off_diagonal(by_star).T


def inner(first: np.ndarray, second: np.ndarray) -> float:
    """The inner product in which each pair counts once."""
    return float(np.vdot(first, second) + first.diagonal() @ second.diagonal()) / 2


def times_blocks(blocks: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Each spin's block times that spin's row, added up for each parameter."""
    return summed_ends((blocks @ matrix[:, :, None])[:, :, 0])


def solve(times_hessian: LinearMap, inverse_blocks: np.ndarray, right: np.ndarray) -> np.ndarray:
    """By conjugate gradients, with the blocks of an approximate inverse as the preconditioner."""
    solution = np.zeros_like(right)
    residual = right.copy()
    direction = times_blocks(inverse_blocks, residual)
    norm = first_norm = inner(residual, direction)
    for _ in range(_MAX_ITERATIONS):
        if norm <= _RESIDUAL * first_norm:
            break
        product = times_hessian(direction)
        length = norm / inner(direction, product)
        solution += length * direction
        residual -= length * product
        preconditioned = times_blocks(inverse_blocks, residual)
        last_norm = norm
        norm = inner(residual, preconditioned)
        direction = preconditioned + norm / last_norm * direction
    return solution
