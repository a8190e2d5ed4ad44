"""Dealing the rows of some groups into new groups of the same sizes, at random.

A dealer is given the pooled rows, one group after another. Each `deal` says, for each group, how
many samples of each row go to it.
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

    def __init__(self, pooled: Samples, group_of_row: np.ndarray) -> None:
        self._counts = pooled.counts
        self._sizes = np.bincount(group_of_row, pooled.counts).astype(np.int64)
        require_enough(self._sizes)
        if pooled.n_samples >= _MOST_SAMPLES:
            raise InputError(f"A comparison is limited to {_MOST_SAMPLES:,} samples.")

    @staticmethod
    def prepared(group: Samples, slowest: Dependence, rng: np.random.Generator) -> Samples:
        """A group in the form that is quickest to deal and to fit."""
        return group.merged()

    def deal(self, rng: np.random.Generator) -> list[np.ndarray]:
        dealt = []
        left = self._counts
        for size in self._sizes[:-1]:
            dealt.append(rng.multivariate_hypergeometric(left, size))
            left = left - dealt[-1]
        return [*dealt, left]


class BlockDealer:
    """Deals whole clusters, or a time series in blocks. None reaches into another group."""

    def __init__(self, groups: list[Samples], block: int) -> None:
        blocks = [_blocks_of(group, block) for group in groups]
        sizes = np.array([own.max() + 1 for own in blocks])
        require_enough(sizes)
        starts = sizes.cumsum() - sizes
        self._n_groups = len(groups)
        self._group_of_block = np.repeat(np.arange(len(groups)), sizes)
        self._block_of_row = np.concatenate(
            [start + own for start, own in zip(starts, blocks, strict=True)]
        )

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
                "One group is a slow time series, and another is too large to be compared with "
                f"it: use at most {most_samples:,} of its samples."
            )
        rows = np.repeat(np.arange(len(group.rows)), group.counts)
        if not group.dependence.is_series:
            rows = rng.permutation(rows)  # counted or sorted rows would make unlike blocks
        rows = np.repeat(rows, n_steps)
        return group.take(rows, counts=np.ones(len(rows), np.int64))

    def deal(self, rng: np.random.Generator) -> list[np.ndarray]:
        places = rng.permutation(len(self._group_of_block))
        group_of_row = self._group_of_block[places][self._block_of_row]
        return [(group_of_row == group).astype(np.int64) for group in range(self._n_groups)]


def _blocks_of(group: Samples, block: int) -> np.ndarray:
    rows = group.rows
    if rows.cluster is not None:
        return np.unique_inverse(rows.cluster).inverse_indices
    if rows.series is not None:
        return blocks_within_series(rows.series, block)
    return block_numbers(len(rows), block)


def require_enough(sizes: np.ndarray) -> None:
    if sizes.min() < _FEWEST_DEALT:
        raise InputError(
            f"Each group needs at least {_FEWEST_DEALT} samples, or blocks of a time series, or "
            "clusters."
        )
