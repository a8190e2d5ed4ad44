"""Dealing the rows of two groups into two new groups of the same sizes, at random.

A dealer is given the pooled rows, with the first group's on top. Each `deal` says how many samples
of each row go to the first group.
"""

import numpy as np

from isingviz.base.errors import InputError
from isingviz.core.resampling import block_numbers, blocks_within_series
from isingviz.core.rows import Dependence
from isingviz.core.samples import Samples

_FEWEST_DEALT = 4  # to each group
_MOST_SAMPLES = 10**9  # numpy's limit for a hypergeometric draw
_MOST_WRITTEN_OUT = 2 * 10**8  # cells: a limit on memory


class SampleDealer:
    """Deals independent samples one by one, however they were counted."""

    def __init__(self, pooled: Samples, n_first_rows: int) -> None:
        self._counts = pooled.counts
        self._n_first = int(pooled.counts[:n_first_rows].sum())
        _require_enough(self._n_first, pooled.n_samples - self._n_first)
        if pooled.n_samples >= _MOST_SAMPLES:
            raise InputError(f"A comparison is limited to {_MOST_SAMPLES:,} samples.")

    @staticmethod
    def prepared(group: Samples, slowest: Dependence, rng: np.random.Generator) -> Samples:
        """A group in the form that is quickest to deal and to fit."""
        return group.merged()

    def deal(self, rng: np.random.Generator) -> np.ndarray:
        return rng.multivariate_hypergeometric(self._counts, self._n_first)


class BlockDealer:
    """Deals whole clusters, or a time series in blocks. None reaches into the other group."""

    def __init__(self, groups: list[Samples], block: int) -> None:
        first, second = (_blocks_of(group, block) for group in groups)
        self._n_first = int(first.max()) + 1
        n_second = int(second.max()) + 1
        _require_enough(self._n_first, n_second)
        self._n_blocks = self._n_first + n_second
        self._block_of_row = np.concatenate([first, self._n_first + second])

    @staticmethod
    def prepared(group: Samples, slowest: Dependence, rng: np.random.Generator) -> Samples:
        """A group as a series that is about as slow as the slowest, with a row for each sample.

        Blocks can be exchanged only if they are equally noisy. So each row of a faster group, or of
        an independent one, is held for several steps, which changes none of its couplings.
        """
        if group.rows.cluster is not None:
            rows = np.repeat(np.arange(len(group.rows)), group.counts)
            return group.take(rows, counts=np.ones(len(rows), np.int64))
        n_steps = max(1, int(slowest.inflation / group.dependence.inflation))
        if n_steps == 1 and not group.rows.is_counted:
            return group
        most_samples = _MOST_WRITTEN_OUT // (n_steps * group.n_spins)
        if group.n_samples > most_samples:
            raise InputError(
                "One group is a slow time series, and the other is too large to be compared with "
                f"it: use at most {most_samples:,} of its samples."
            )
        rows = np.repeat(np.arange(len(group.rows)), group.counts)
        if not group.dependence.is_series:
            rows = rng.permutation(rows)  # counted or sorted rows would make unlike blocks
        rows = np.repeat(rows, n_steps)
        return group.take(rows, counts=np.ones(len(rows), np.int64))

    def deal(self, rng: np.random.Generator) -> np.ndarray:
        goes_first = rng.permutation(self._n_blocks) < self._n_first
        return goes_first[self._block_of_row].astype(np.int64)


def _blocks_of(group: Samples, block: int) -> np.ndarray:
    rows = group.rows
    if rows.cluster is not None:
        return np.unique_inverse(rows.cluster).inverse_indices
    if rows.series is not None:
        return blocks_within_series(rows.series, block)
    return block_numbers(len(rows), block)


def _require_enough(n_first: int, n_second: int) -> None:
    if min(n_first, n_second) < _FEWEST_DEALT:
        raise InputError(
            f"Each group needs at least {_FEWEST_DEALT} samples, or blocks of a time series, or "
            "clusters."
        )
