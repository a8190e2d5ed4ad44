"""How well a set of couplings recovers a known graph."""

from dataclasses import dataclass

import numpy as np

from isingviz.base.errors import InputError
from isingviz.base.job import Job
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.inference.engines.design import Design


@dataclass(frozen=True)
class Recovery:
    """Every pair i < j that is a true edge or has a non-zero estimate. `true` is None if the truth is unknown."""

    pairs: np.ndarray
    estimates: np.ndarray  # before the threshold
    kept: np.ndarray
    true: np.ndarray | None

    @property
    def is_edge(self) -> np.ndarray:
        """Without a truth, the kept pairs are taken at their word."""
        return self.kept if self.true is None else self.true != 0

    @property
    def found(self) -> np.ndarray:
        return self.kept & self.is_edge

    @property
    def missed(self) -> np.ndarray:
        return ~self.kept & self.is_edge

    @property
    def false(self) -> np.ndarray:
        return self.kept & ~self.is_edge

    @property
    def gap(self) -> tuple[float, float] | None:
        """The strongest estimate off the edges and the weakest on them, if a threshold fits between."""
        if not self.is_edge.any():
            return None
        sizes = np.abs(self.estimates)
        low, high = float(sizes[~self.is_edge].max(initial=0)), float(sizes[self.is_edge].min())
        return (low, high) if low < high else None


def recovery(estimates: np.ndarray, truth: Model | None, threshold: float = 0.0) -> Recovery:
    """Compare a symmetric matrix of estimates, cut at `threshold`, with the true couplings."""
    if truth is not None and truth.n_spins != len(estimates):
        raise InputError(
            f"The truth has {truth.n_spins} spins and the estimates have {len(estimates)}."
        )
    i, j = np.nonzero(np.triu((estimates != 0) | (False if truth is None else truth.J != 0), 1))
    true = None if truth is None else truth.J[i, j]
    return Recovery(
        np.column_stack([i, j]), estimates[i, j], np.abs(estimates[i, j]) > threshold, true
    )


def correlations(samples: Samples) -> np.ndarray:
    """Pearson's correlation of every pair of spins, with zero on the diagonal and for constant spins.

    Missing cells are filled at random, which weakens it.
    """
    spins = samples.filled(np.random.default_rng(0)) if samples.n_missing else samples.spins
    moments = Design.of(spins, samples.counts.astype(np.float32), Job()).own_moments(Job())
    covariance = moments[:, 1:] - np.outer(moments[:, 0], moments[:, 0])
    spread = np.sqrt(np.where(covariance.diagonal() > 1e-6, covariance.diagonal(), np.inf))
    np.fill_diagonal(covariance, 0)
    return np.clip(covariance / np.outer(spread, spread), -1, 1)


def strongest(matrix: np.ndarray, count: int) -> np.ndarray:
    """A symmetric matrix with all but its `count` largest pairs set to zero."""
    sizes = np.abs(np.triu(matrix, 1)).ravel()
    kept = np.zeros(matrix.size, bool)
    kept[np.argpartition(-sizes, min(count, matrix.size - 1))[:count]] = True
    square = kept.reshape(matrix.shape)
    return np.where(square | square.T, matrix, 0)
