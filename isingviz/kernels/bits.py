"""Other layouts of a table of spins: packed into bits, and transposed.

Packed, `words[w, row]` holds columns 32w to 32w + 31 of a row, and a set bit means -1.
"""

import numpy as np

from isingviz.kernels.compiling import inlined, kernel
from isingviz.kernels.lanes import LANES, interleave, load, store

WORD = 32  # the columns in one word
_STRIP_COLUMNS = 256  # transposed together, so that the rows being written stay in the cache


@kernel
def pack(spins: np.ndarray, first_row: int, end_row: int, words: np.ndarray) -> None:
    """Fill `words` from `spins[row, column]`, for the rows from `first_row` to before `end_row`."""
    n_spins = spins.shape[1]
    for row in range(first_row, end_row):
        for w in range(len(words)):
            chunk = spins[row, w * WORD : min((w + 1) * WORD, n_spins)]
            word = np.uint32(0)
            for bit in range(len(chunk)):
                is_down = np.uint32(chunk[bit] < 0)
                word = np.uint32(word | (is_down << np.uint32(bit)))
            words[w, row] = word


@kernel
def select(words: np.ndarray, columns: np.ndarray, selected: np.ndarray) -> None:
    """Pack the given `columns` of `words` side by side into `selected`, which starts as zeros.

    Column -1 is all +1.
    """
    for position in range(len(columns)):
        column = columns[position]
        if column < 0:
            continue
        source = words[column // WORD]
        source_bit = np.uint32(1 << (column % WORD))
        target = selected[position // WORD]
        target_bit = np.uint32(1 << (position % WORD))
        for row in range(len(target)):
            target[row] |= target_bit if source[row] & source_bit else np.uint32(0)


@kernel
def transpose(source: np.ndarray, target: np.ndarray, n_rows: int, n_columns: int) -> None:
    """`target[:n_columns, :n_rows] = source[:n_rows, :n_columns].T`, ten times as fast as numpy.

    Both are C-contiguous arrays of int8.
    """
    source_width = source.shape[1]
    target_width = target.shape[1]
    square = np.empty(LANES * LANES, np.int8)
    spare = np.empty(LANES * LANES, np.int8)
    whole_rows = n_rows - n_rows % LANES
    whole_columns = n_columns - n_columns % LANES
    for first in range(0, whole_columns, _STRIP_COLUMNS):
        end = min(first + _STRIP_COLUMNS, whole_columns)
        for row in range(0, whole_rows, LANES):
            for column in range(first, end, LANES):
                _shuffle(source, (row * source_width + column, source_width), square, (0, LANES))
                _shuffle(square, (0, LANES), spare, (0, LANES))
                _shuffle(spare, (0, LANES), square, (0, LANES))
                _shuffle(square, (0, LANES), target, (column * target_width + row, target_width))
        for column in range(first, end):
            for row in range(whole_rows, n_rows):
                target[column, row] = source[row, column]
    for column in range(whole_columns, n_columns):
        for row in range(n_rows):
            target[column, row] = source[row, column]


@inlined
def _shuffle(
    source: np.ndarray, read_at: tuple[int, int], target: np.ndarray, write_at: tuple[int, int]
) -> None:
    """A perfect shuffle of a square of 16 x 16 numbers; four of them transpose it.

    Each square is given by the flat offset of its first row, and the step from row to row.
    """
    source_start, source_step = read_at
    target_start, target_step = write_at
    half = LANES // 2
    for row in range(half):
        upper = load(source, source_start + row * source_step)
        lower = load(source, source_start + (row + half) * source_step)
        first, second = interleave(upper, lower)
        store(target, target_start + 2 * row * target_step, first)
        store(target, target_start + (2 * row + 1) * target_step, second)
