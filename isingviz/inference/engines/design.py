"""The samples as the screening solver sees them: packed features, their gradients and their covariance."""

from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple, Self

import numpy as np

from isingviz.base.job import Job
from isingviz.kernels import bits
from isingviz.kernels.gradients import EXPONENTIAL, LOGISTIC, loss_gradients
from isingviz.kernels.lanes import LANES, aligned

GROUP = 64  # targets that one thread takes at a time
_NOT_WANTED = np.empty((0, 0))


class Loss(NamedTuple):
    """The mean over samples of a function of z = s_i (h_i + sum_j J_ij s_j), or the logarithm of that mean."""

    shape: int
    logarithmic: bool = False

    def normaliser(self, curvature: np.ndarray, n_samples: float) -> np.ndarray:
        """What turns the summed gradient into this loss's gradient."""
        if not self.logarithmic:
            return np.full(len(curvature), n_samples)
        # The logarithm has no minimum if a spin is predicted without error, so it ends in its tangent.
        return np.maximum(curvature, least_curvature(n_samples))


def least_curvature(n_samples: float) -> float:
    """The summed curvature under which a spin counts as predicted without error; under 1 proves it."""
    return max(1.0, 1e-6 * n_samples)


SCREENING = Loss(EXPONENTIAL)
LOG_SCREENING = Loss(EXPONENTIAL, logarithmic=True)
PSEUDO_LIKELIHOOD = Loss(LOGISTIC)


@dataclass(frozen=True)
class Design:
    """`n_columns` +-1 columns packed into `words`, with a weight for each row.

    Gradients are computed in the precision of the weights. Parameter 0 is the constant, and parameter
    k + 1 belongs to column k.
    """

    words: np.ndarray
    n_columns: int
    weights: np.ndarray

    @classmethod
    def of(cls, spins: np.ndarray, weights: np.ndarray, job: Job) -> Self:
        n_rows, n_columns = spins.shape
        words = np.empty((-(-n_columns // bits.WORD), n_rows), np.uint32)
        block = max(1, 2**21 // n_columns)
        job.map(
            lambda row: bits.pack(spins, row, min(row + block, n_rows), words),
            range(0, n_rows, block),
        )
        return cls(words, n_columns, weights)

    def select(self, columns: np.ndarray) -> "Design":
        selected = np.zeros((-(-len(columns) // bits.WORD), self.words.shape[1]), np.uint32)
        bits.select(self.words, columns, selected)
        return Design(selected, len(columns), self.weights)

    def products(self, members: np.ndarray) -> "Design":
        """A column for the product of each row of `members`."""
        words = reduce(np.bitwise_xor, (self.select(columns.copy()).words for columns in members.T))
        return Design(words, len(members), self.weights)

    def means(self, n_columns: int) -> np.ndarray:
        """Of the first columns."""
        ones = self.select(np.array([-1]))
        return self.weighted(self.weights.astype(np.float32)).moments(ones)[0, 1 : n_columns + 1]

    def weighted(self, weights: np.ndarray) -> "Design":
        return Design(self.words, self.n_columns, weights)

    def gradients(
        self,
        targets: "Design",
        shape: int,
        theta: np.ndarray,
        row_curvature: np.ndarray = _NOT_WANTED,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The summed gradient and curvature of regressing each column of `targets` on these columns."""
        gradient, curvature = np.zeros(theta.shape), np.zeros(len(theta))
        integer = np.dtype(f"i{self.weights.itemsize}")
        loss_gradients(
            self.words,
            targets.words,
            self.weights,
            integer,
            shape,
            theta,
            gradient,
            curvature,
            row_curvature,
        )
        return gradient, curvature

    def moments(self, targets: "Design") -> np.ndarray:
        """The mean of each target, then of its product with each column."""
        gradient, total = self.gradients(
            targets, EXPONENTIAL, np.zeros((targets.n_columns, self.n_columns + 1))
        )
        gradient /= -total[:, None]
        return gradient

    def own_moments(self, job: Job) -> np.ndarray:
        groups = split(np.arange(self.n_columns), GROUP, job.threads)
        return np.concatenate(job.map(lambda group: self.moments(self.select(group)), groups))


def centred(moments: np.ndarray, dtype: type) -> tuple[np.ndarray, np.ndarray]:
    """The `matrix` and `means` of `kernels.steps`, from a design's moments with itself."""
    size = moments.shape[1]
    width = -(-size // LANES) * LANES
    means = np.concatenate([[0.0], moments[:, 0]])
    matrix = aligned(size * width, dtype).reshape(size, width)
    matrix[:] = 0
    matrix[0, 0] = 1
    matrix[1:, 1:size] = moments[:, 1:] - np.outer(means[1:], means[1:])
    return matrix, means


def split(spins: np.ndarray, most: int, threads: int) -> list[np.ndarray]:
    """Groups of at most `most` spins, shared evenly among the threads, with few lanes left idle."""
    n_tiles = -(-len(spins) // LANES)
    n_groups = min(n_tiles, -(-n_tiles * LANES // (most * threads)) * threads)
    return [
        spins[LANES * (k * n_tiles // n_groups) : LANES * ((k + 1) * n_tiles // n_groups)]
        for k in range(n_groups)
    ]
