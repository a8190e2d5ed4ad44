"""The distinct states of a few packed columns, and the features of a star in them."""

from typing import NamedTuple

import numpy as np

from isingviz.kernels.bits import WORD
from isingviz.kernels.compiling import inlined, kernel
from isingviz.kernels.lanes import LANES, lanes_like, load, negate_where, store

_MAX_CODES_PER_ROW = 4  # a limit on the look-up table of `tabulate`, before its last doubling
# Left unused before `spare`, which is written in a loop that also takes a sum. LLVM runs a loop
# without vectors if it writes within one unrolled step (up to 32 numbers) beyond where it reads,
# so the sum's rounding would otherwise depend on where the arrays happen to lie.
SPARE_GAP = 64


class Stars(NamedTuple):
    """All spins' stars. Spin i's share of an array is from `*_start[i]` to `*_start[i + 1]`."""

    words: np.ndarray  # the packed samples: the spins, then any products of them
    slot_start: np.ndarray
    terms: np.ndarray  # by slot
    columns: np.ndarray  # by slot, the column of `words` that the spin multiplies; -1 for the field
    cell_start: np.ndarray
    rows: np.ndarray  # by cell, a row of `words` that lies in it
    weights: np.ndarray  # by cell, the summed weight of its rows
    block_start: np.ndarray  # in an array that holds a square matrix over each star's slots


class StarWorkspace(NamedTuple):
    """Arrays by cell for one star at a time. They may be longer than its cells."""

    features: np.ndarray  # [slot, cell]; slot 0 is the spin itself
    z: np.ndarray
    residuals: np.ndarray  # minus the loss's derivative in z
    curvatures: np.ndarray  # its second derivative
    spare: np.ndarray
    spare_words: np.ndarray


@kernel
def tabulate(
    words: np.ndarray, weights: np.ndarray, columns: np.ndarray, cells: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Group the rows by their state of some columns, and return a row and the weight of each cell.

    Args:
        words: the packed samples.
        weights: of the rows.
        columns: those whose states make the cells.
        cells: receives each row's cell, numbered in order of first appearance.
    """
    n_rows = len(cells)
    rows = np.zeros(n_rows, np.int64)
    for row in range(n_rows):
        cells[row] = 0
    n_cells = 1
    n_columns_done = 0
    while n_columns_done < len(columns):
        # Append a bit to each row's code for as many columns as a look-up table can hold.
        n_codes = n_cells
        while n_columns_done < len(columns) and n_codes <= _MAX_CODES_PER_ROW * n_rows:
            column = columns[n_columns_done]
            source = words[column // WORD]
            bit = np.uint32(1 << (column % WORD))
            for row in range(n_rows):
                is_down = np.uint32(1) if source[row] & bit else np.uint32(0)
                cells[row] += cells[row] + is_down
            n_codes *= 2
            n_columns_done += 1
        # Then number the codes that occur.
        cell_plus_one = np.zeros(n_codes, np.uint32)  # 0 for a code not yet seen
        n_cells = 0
        for row in range(n_rows):
            code = cells[row]
            if not cell_plus_one[code]:
                rows[n_cells] = row
                n_cells += 1
                cell_plus_one[code] = n_cells
            cells[row] = cell_plus_one[code] - 1
    totals = np.zeros(n_cells)
    for row in range(n_rows):
        totals[cells[row]] += weights[row]
    return rows[:n_cells].copy(), totals


@inlined
def cell_sums(word: np.ndarray, weights: np.ndarray, cells: np.ndarray, sums: np.ndarray) -> None:
    """Set `sums[WORD * cell + k]` to the sum, over the cell's rows, of weight * the k-th column.

    `word`, `weights` and `cells` are by row.
    """
    for entry in range(0, len(sums), LANES):
        store(sums, entry, 0)
    for row in range(len(cells)):
        weight = lanes_like(sums, weights[row])
        low = int(cells[row]) * WORD
        high = low + LANES
        store(sums, low, load(sums, low) + negate_where(word[row], weight))
        store(sums, high, load(sums, high) + negate_where(word[row] >> LANES, weight))


@kernel
def new_workspace(n_slots: int, n_cells: int) -> StarWorkspace:
    """For stars of up to this size."""
    padded = n_cells + LANES  # the last lanes may reach past the cells
    return StarWorkspace(
        features=np.empty((n_slots, n_cells)),
        z=np.zeros(padded),
        residuals=np.empty(padded),
        curvatures=np.empty(padded),
        spare=np.empty(SPARE_GAP + n_cells)[SPARE_GAP:],
        spare_words=np.empty(n_cells, np.uint32),
    )


@inlined
def fill_features(work: StarWorkspace, stars: Stars, spin: int, rows: np.ndarray) -> None:
    """Unpack the features of the spin's star, in the cells that these `rows` stand for."""
    words = stars.words
    columns = stars.columns[stars.slot_start[spin] : stars.slot_start[spin + 1]]
    own = work.features[0]
    own_word = words[spin // WORD]
    own_shift = np.uint32(spin % WORD)
    # The casts keep the loops in 32 bits and free of checks for wrapping, so that they vectorise.
    for cell in range(len(rows)):
        is_down = np.int32((own_word[np.uint64(rows[cell])] >> own_shift) & 1)
        own[cell] = 1.0 - 2.0 * is_down

    products = work.spare_words  # a word of columns, each times the spin
    word_held = -1
    for slot in range(1, len(columns)):
        if columns[slot] // WORD != word_held:
            word_held = columns[slot] // WORD
            for cell in range(len(rows)):
                all_bits_if_down = np.int32(own[cell]) >> 1
                products[cell] = words[word_held, np.uint64(rows[cell])] ^ all_bits_if_down
        shift = np.uint32(columns[slot] % WORD)
        feature = work.features[slot]
        for cell in range(len(rows)):
            is_negative = np.int32(np.uint32(products[cell] >> shift) & 1)
            feature[cell] = 1.0 - 2.0 * is_negative


@inlined
def fill_z(work: StarWorkspace, theta: np.ndarray, n_cells: int) -> None:
    """z = theta . features, for one star's `theta` by slot."""
    z = work.z
    for cell in range(n_cells):
        z[cell] = 0
    for slot in range(len(theta)):
        value = theta[slot]
        feature = work.features[slot]
        for cell in range(n_cells):
            z[cell] += value * feature[cell]
