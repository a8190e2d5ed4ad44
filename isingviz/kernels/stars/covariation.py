"""Conditional influence: how much two spins covary within the cells of a set of others.

In a cell of weight n, let the spins sum to a and b, and their product to c. Their covariation is
c - a b / n. If they are independent, it has mean 0 and the hypergeometric variance
(n^2 - a^2) (n^2 - b^2) / (n^2 (n - 1)).
"""

import numpy as np

from isingviz.kernels.bits import WORD
from isingviz.kernels.compiling import kernel
from isingviz.kernels.stars.cells import cell_sums, tabulate

# Counts are whole, so a rare coincidence must not pass for many standard deviations. One row
# changes a sum of +-1 by 2, and this is the square of that.
_MIN_VARIANCE = 4


@kernel
def influences(
    words: np.ndarray,
    weights: np.ndarray,
    inflation: float,
    spin: int,
    sets: np.ndarray,
    result: np.ndarray,
) -> None:
    """The sum over cells of the size of the covariation, less its mean under independence.

    Args:
        words: the packed samples.
        weights: of the rows.
        inflation: how many rows are as good as one independent row.
        spin: the one whose covariation with every column is wanted.
        sets: a row of columns for each set whose states make the cells.
        result: [set, column], receives that sum in units of the noise of the summed covariation.
    """
    n_rows = len(weights)
    cells = np.empty(n_rows, np.uint32)
    signed_weights = np.empty(n_rows)
    for row in range(n_rows):
        is_down = (words[spin // WORD, row] >> (spin % WORD)) & 1
        signed_weights[row] = -weights[row] if is_down else weights[row]
    for index in range(len(sets)):
        _, totals = tabulate(words, weights, sets[index], cells)
        n_cells = len(totals)
        own_sums = np.zeros(n_cells)
        for row in range(n_rows):
            own_sums[cells[row]] += signed_weights[row]
        column_sums = np.empty(WORD * n_cells)
        product_sums = np.empty(WORD * n_cells)
        for w in range(len(words)):
            cell_sums(words[w], weights, cells, column_sums)
            cell_sums(words[w], signed_weights, cells, product_sums)
            for k in range(min(WORD, result.shape[1] - WORD * w)):
                excess = 0.0
                total_variance = 0.0
                for cell in range(n_cells):
                    n = totals[cell]
                    a = own_sums[cell]
                    b = column_sums[WORD * cell + k]
                    covariation = product_sums[WORD * cell + k] - a * b / n
                    variance = inflation * (n**2 - a**2) * (n**2 - b**2) / n**2 / max(n - 1, 1)
                    size_by_chance = np.sqrt(2 / np.pi * abs(variance))  # of a normal variable
                    excess += abs(covariation) - size_by_chance
                    total_variance += variance
                noise = np.sqrt(total_variance + _MIN_VARIANCE * inflation**2)
                result[index, WORD * w + k] = excess / noise
