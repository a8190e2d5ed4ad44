"""Spins packed 32 to a word: `words[w, row]` holds columns 32w to 32w + 31, and a set bit means -1."""

import numpy as np

from isingviz.kernels import inlined, kernel
from isingviz.kernels.lanes import LANES, interleave, load, store

WORD = 32


@kernel
def pack(spins: np.ndarray, first_row: int, end_row: int, words: np.ndarray) -> None:
    """Fill the given rows of `words` from the same rows of `spins`."""
    n_spins = spins.shape[1]
    for row in range(first_row, end_row):
        for w in range(len(words)):
            chunk = spins[row, w * WORD : min((w + 1) * WORD, n_spins)]
            word = np.uint32(0)
            for bit in range(len(chunk)):
                word = np.uint32(word | np.uint32(chunk[bit] < 0) << np.uint32(bit))
            words[w, row] = word


@kernel
def select(words: np.ndarray, columns: np.ndarray, selected: np.ndarray) -> None:
    """Pack the given columns of `words` side by side into `selected`, which starts as zeros; -1 is all +1."""
    for position in range(len(columns)):
        if columns[position] < 0:
            continue
        source, target = words[columns[position] // WORD], selected[position // WORD]
        source_bit = np.uint32(1 << (columns[position] % WORD))
        target_bit = np.uint32(1 << (position % WORD))
        for row in range(len(target)):
            target[row] |= target_bit if source[row] & source_bit else np.uint32(0)


@kernel
def transpose(source: np.ndarray, target: np.ndarray, n_rows: int, n_columns: int) -> None:
    """Copy that much of `source`'s top left corner, transposed, into `target`. numpy is ten times slower."""
    square, spare = np.empty(LANES * LANES, np.int8), np.empty(LANES * LANES, np.int8)
    whole_rows, whole_columns = n_rows - n_rows % LANES, n_columns - n_columns % LANES
    for first in range(0, whole_columns, 256):  # so that the rows being written stay in the cache
        for row in range(0, whole_rows, LANES):
            for column in range(first, min(first + 256, whole_columns), LANES):
                _shuffle(source, row * source.shape[1] + column, source.shape[1], square, 0, LANES)
                _shuffle(square, 0, LANES, spare, 0, LANES)
                _shuffle(spare, 0, LANES, square, 0, LANES)
                _shuffle(square, 0, LANES, target, column * target.shape[1] + row, target.shape[1])
        for column in range(first, min(first + 256, whole_columns)):
            for row in range(whole_rows, n_rows):
                target[column, row] = source[row, column]
    for column in range(whole_columns, n_columns):
        for row in range(n_rows):
            target[column, row] = source[row, column]


@inlined
def _shuffle(
    source: np.ndarray,
    start: int,
    step: int,
    target: np.ndarray,
    target_start: int,
    target_step: int,
) -> None:
    """A perfect shuffle of a square of lanes; four of them transpose it."""
    for k in range(LANES // 2):
        low, high = interleave(
            load(source, start + k * step), load(source, start + (k + LANES // 2) * step)
        )
        store(target, target_start + 2 * k * target_step, low)
        store(target, target_start + (2 * k + 1) * target_step, high)
