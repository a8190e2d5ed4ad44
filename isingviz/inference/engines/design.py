"""The samples packed into bits, with the gradients and moments of regressions on them."""

from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from isingviz.base.job import Job
from isingviz.kernels import bits
from isingviz.kernels.gradients import EXPONENTIAL, LOGISTIC, loss_gradients
from isingviz.kernels.lanes import LANES, aligned

TARGETS_PER_GROUP = 64  # that one thread regresses at a time
_CELLS_PER_BLOCK = 2**21  # that one thread packs at a time
_NOT_WANTED = np.empty((0, 0))


class Loss(NamedTuple):
    """The mean over samples of a function of z = s_i (h_i + sum_j J_ij s_j), or its logarithm.

    `shape` names that function to the kernels.
    """

    shape: int
    logarithmic: bool = False

    def normaliser(self, curvature: np.ndarray, n_samples: float) -> np.ndarray:
        """What to divide the summed gradient by, to get this loss's gradient."""
        if not self.logarithmic:
            return np.full(len(curvature), n_samples)
        # The logarithm has no minimum if a spin is predicted without error, so it ends in its
        # tangent.
        return np.maximum(curvature, least_curvature(n_samples))


SCREENING = Loss(EXPONENTIAL)
LOG_SCREENING = Loss(EXPONENTIAL, logarithmic=True)
PSEUDO_LIKELIHOOD = Loss(LOGISTIC)


def least_curvature(n_samples: float) -> float:
    """The summed curvature under which a spin counts as predicted without error.

    One wrong prediction alone adds 1. Among very many samples, float32 cannot resolve that.
    """
    return max(1.0, 1e-6 * n_samples)


@dataclass(frozen=True)
class Design:
    """A design matrix: `n_columns` columns of +-1 packed into `words`, with a weight for each row.

    Gradients are computed in the precision of the weights. Parameter 0 is the constant, and
    parameter k + 1 belongs to column k.
    """

    words: np.ndarray
    n_columns: int
    weights: np.ndarray

    @classmethod
    def of(cls, spins: np.ndarray, weights: np.ndarray, job: Job) -> Self:
        n_rows, n_columns = spins.shape
        words = np.empty((_n_words(n_columns), n_rows), np.uint32)
        block = max(1, _CELLS_PER_BLOCK // n_columns)

        def pack(first_row: int) -> None:
            bits.pack(spins, first_row, min(first_row + block, n_rows), words)

        job.map(pack, range(0, n_rows, block))
        return cls(words, n_columns, weights)

    @property
    def n_rows(self) -> int:
        return len(self.weights)

    def select(self, columns: np.ndarray) -> "Design":
        """These columns. Column -1 is +1 in every row."""
        selected = np.zeros((_n_words(len(columns)), self.words.shape[1]), np.uint32)
        bits.select(self.words, columns, selected)
        return Design(selected, len(columns), self.weights)

    def products(self, members: np.ndarray) -> "Design":
        """A column for the product of each row of `members`."""
        factors = (self.select(columns.copy()).words for columns in members.T)
        return Design(reduce(np.bitwise_xor, factors), len(members), self.weights)

    def weighted(self, weights: np.ndarray) -> "Design":
        return Design(self.words, self.n_columns, weights)

    def in_precision(self, dtype: type) -> "Design":
        return self.weighted(self.weights.astype(dtype))

    def gradients(
        self,
        targets: "Design",
        shape: int,
        theta: np.ndarray,
        row_curvature: np.ndarray = _NOT_WANTED,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The summed gradient and curvature of regressing each of `targets` on these columns.

        Args:
            shape: of the loss.
            theta: a row of parameters for each target.
            row_curvature: if given, it receives each row's share of the curvature.
        """
        gradient = np.zeros(theta.shape)
        curvature = np.zeros(len(theta))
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
        """For each target: its mean, then the mean of its product with each column."""
        # At theta = 0, the gradient of exp(-z) is minus these sums, and its curvature their count.
        zeros = np.zeros((targets.n_columns, self.n_columns + 1))
        sums, total = self.gradients(targets, EXPONENTIAL, zeros)
        sums /= -total[:, None]
        return sums

    def own_moments(self, job: Job) -> np.ndarray:
        """`moments` with the columns themselves as the targets."""
        groups = split(np.arange(self.n_columns), TARGETS_PER_GROUP, job.threads)
        return np.concatenate(job.map(lambda group: self.moments(self.select(group)), groups))

    def means(self, n_columns: int) -> np.ndarray:
        """Of the first columns."""
        ones = self.select(np.array([-1]))
        return self.in_precision(np.float32).moments(ones)[0, 1 : n_columns + 1]


def centred(moments: np.ndarray, dtype: type) -> tuple[np.ndarray, np.ndarray]:
    """The covariance `matrix` and `means` of `kernels.steps`, from a design's own moments."""
    size = moments.shape[1]
    means = np.concatenate([[0.0], moments[:, 0]])
    width = whole_lanes(size)
    matrix = aligned(size * width, dtype).reshape(size, width)
    matrix[:] = 0
    matrix[0, 0] = 1
    matrix[1:, 1:size] = moments[:, 1:] - np.outer(means[1:], means[1:])
    return matrix, means


def split(targets: np.ndarray, most: int, threads: int) -> list[np.ndarray]:
    """Groups of at most `most` targets, shared evenly among the threads, with few lanes idle."""
    n_tiles = _divided_up(len(targets), LANES)
    groups_per_thread = _divided_up(n_tiles * LANES, most * threads)
    n_groups = min(n_tiles, groups_per_thread * threads)
    if not n_groups:
        return []
    ends = [LANES * (k * n_tiles // n_groups) for k in range(n_groups + 1)]
    return [targets[start:end] for start, end in pairwise(ends)]


def whole_lanes(size: int) -> int:
    """The width of an array that kernels read `size` entries of, a whole vector at a time."""
    return _divided_up(size, LANES) * LANES


def _n_words(n_columns: int) -> int:
    return _divided_up(n_columns, bits.WORD)


def _divided_up(total: int, part: int) -> int:
    return -(-total // part)
