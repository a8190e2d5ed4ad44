"""The 2 x 2 tables of pairs of spins, over the rows in which both are seen."""

import numpy as np

from isingviz.core.decoding.arrays import by_row
from isingviz.core.samples import Samples

_WORDS_AT_ONCE = 2**18  # so that they stay in the cache
_ROWS_AT_ONCE = 2**14
_WORD_BITS = 64


def pair_tables(samples: Samples, pairs: np.ndarray) -> np.ndarray:
    """`[pair, a, b]`: the samples with the pair's first spin at a and its second at b.

    The index 0 stands for -1, and 1 for +1.
    """
    by_spin = by_row(samples.spins.T)
    is_up = _packed(by_spin > 0)
    digits = _binary_digits(samples.counts)
    step = max(1, _WORDS_AT_ONCE // digits.size)

    def n_marked(marks: np.ndarray) -> np.ndarray:
        """A bit marks a row, so counts are added up one binary digit at a time."""
        by_digit = np.bitwise_count(marks[:, None] & digits).sum(axis=-1, dtype=np.int64)
        return by_digit @ (1 << np.arange(len(digits)))

    def n_with(of_first: np.ndarray, of_second: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        totals = np.empty(len(pairs), np.int64)
        for start in range(0, len(pairs), step):
            first, second = pairs[start : start + step].T
            totals[start : start + step] = n_marked(of_first[first] & of_second[second])
        return totals

    n_both_up = n_with(is_up, is_up, pairs)
    n_seen: np.ndarray | int
    if samples.n_missing:
        is_seen = _packed(by_spin != 0)
        n_first_up = n_with(is_up, is_seen, pairs)
        n_second_up = n_with(is_seen, is_up, pairs)
        n_seen = n_with(is_seen, is_seen, pairs)
    else:
        each_with_itself = np.arange(samples.n_spins).repeat(2).reshape(-1, 2)
        n_first_up, n_second_up = n_with(is_up, is_up, each_with_itself)[pairs.T]
        n_seen = samples.n_samples

    tables = np.empty((len(pairs), 2, 2), np.int64)
    tables[:, 1, 1] = n_both_up
    tables[:, 1, 0] = n_first_up - n_both_up
    tables[:, 0, 1] = n_second_up - n_both_up
    tables[:, 0, 0] = n_seen - n_first_up - tables[:, 0, 1]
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


def _binary_digits(counts: np.ndarray) -> np.ndarray:
    """`[digit, word]`: the packed marks of the rows whose count has that digit."""
    largest = int(counts.max())
    narrow = counts.astype(np.min_scalar_type(largest))  # a narrow type is several times quicker
    values = (1 << np.arange(largest.bit_length())).astype(narrow.dtype)
    return _packed((narrow & values[:, None]) != 0)


def _packed(marks: np.ndarray) -> np.ndarray:
    """The marks of each line as bits in 64-bit words."""
    bits = np.packbits(marks, axis=1)
    words = np.zeros((len(marks), -(-marks.shape[1] // _WORD_BITS)), np.uint64)
    words.view(np.uint8)[:, : bits.shape[1]] = bits
    return words
