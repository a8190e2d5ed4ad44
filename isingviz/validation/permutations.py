"""Dealing the rows of two groups into two new groups of the same sizes, at random.

A dealer is given the pooled rows, with the first group's on top. Each `deal` says how many samples
of each row go to the first group.
"""

import numpy as np

from isingviz.base.errors import InputError
from isingviz.core.resampling import block_numbers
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
    def prepared(group: Samples, rng: np.random.Generator) -> Samples:
        """A group in the form that is quickest to deal and to fit."""
        return group.merged()

    def deal(self, rng: np.random.Generator) -> np.ndarray:
        return rng.multivariate_hypergeometric(self._counts, self._n_first)


class BlockDealer:
    """Deals a time series in blocks, none of which reaches from one group into the other."""

    def __init__(self, pooled: Samples, n_first_rows: int) -> None:
        block = pooled.dependence.block
        first = block_numbers(n_first_rows, block)
        second = block_numbers(len(pooled.rows) - n_first_rows, block)
        self._n_first = int(first[-1]) + 1
        n_second = int(second[-1]) + 1
        _require_enough(self._n_first, n_second)
        self._n_blocks = self._n_first + n_second
        self._block_of_row = np.concatenate([first, self._n_first + second])

    @staticmethod
    def prepared(group: Samples, rng: np.random.Generator) -> Samples:
        """A group with a row for each sample. Counted rows have no order, so they are shuffled."""
        if not group.rows.is_counted:
            return group
        if group.n_samples * group.n_spins > _MOST_WRITTEN_OUT:
            raise InputError(
                "Counted rows that are compared with a time series are limited to "
                f"{_MOST_WRITTEN_OUT:,} cells in all."
            )
        rows = rng.permutation(np.repeat(np.arange(len(group.rows)), group.counts))
        return group.take(rows, counts=np.ones(len(rows), np.int64))

    def deal(self, rng: np.random.Generator) -> np.ndarray:
        goes_first = rng.permutation(self._n_blocks) < self._n_first
        return goes_first[self._block_of_row].astype(np.int64)


def _require_enough(n_first: int, n_second: int) -> None:
    if min(n_first, n_second) < _FEWEST_DEALT:
        raise InputError(
            f"Each group needs at least {_FEWEST_DEALT} samples, or blocks of a time series."
        )
