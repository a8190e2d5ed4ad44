"""The 2 x 2 tables of pairs of spins, over the rows in which both are seen."""

import numpy as np

from isingviz.core.decoding.arrays import by_row
from isingviz.core.samples import Samples

_WORDS_AT_ONCE = 2**18  # so that they stay in the cache
_ROWS_AT_ONCE = 2**14


def pair_tables(samples: Samples, pairs: np.ndarray) -> np.ndarray:
    """`[pair, a, b]`: the samples with the pair's first spin at a and its second at b.

    The index 0 stands for -1, and 1 for +1.
    """
    by_spin = by_row(samples.spins.T)
    has_value = np.stack([_packed(by_spin < 0), _packed(by_spin > 0)], axis=1)
    tables = np.zeros((len(pairs), 2, 2), np.int64)
    step = max(1, _WORDS_AT_ONCE // has_value[0].size)
    # A bit marks a row, so counts are added up one binary digit at a time.
    for digit in range(int(samples.counts.max()).bit_length()):
        has_digit = has_value & _packed((samples.counts[None] >> digit) & 1)
        for start in range(0, len(pairs), step):
            first, second = pairs[start : start + step].T
            both = has_digit[first, :, None] & has_value[second, None, :]
            tables[start : start + step] += np.bitwise_count(both).sum(-1, np.int64) << digit
    return tables


def seen_together(samples: Samples) -> np.ndarray:
    """`[i, j]`: the number of samples in which neither of the two spins is missing."""
    shape = (samples.n_spins, samples.n_spins)
    if not samples.n_missing:
        return np.full(shape, float(samples.n_samples))
    return summed_products(samples.spins != 0, samples.spins != 0, samples.counts)


def summed_products(first: np.ndarray, second: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """`[i, j]`: the sum over the samples of column i of `first` times column j of `second`."""
    sums = np.zeros((first.shape[1], second.shape[1]))
    for start in range(0, len(counts), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        sums += (first[rows].T * counts[rows].astype(float)) @ second[rows].astype(float)
    return sums


def _packed(marks: np.ndarray) -> np.ndarray:
    """The marks of each line as bits in 64-bit words."""
    bits = np.packbits(marks, axis=1)
    return np.pad(bits, ((0, 0), (0, -bits.shape[1] % 8))).view(np.uint64)
