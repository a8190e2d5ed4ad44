"""The 2 x 2 tables of pairs, against counting row by row."""

from itertools import permutations, product

import numpy as np
import pytest

import isingviz as iv
from isingviz.core.crosstabs import pair_tables


@pytest.mark.parametrize("share_missing", [0, 0.2])
@pytest.mark.parametrize("largest_count", [1, 255, 256, 2**40])
def test_each_cell_counts_its_samples(share_missing, largest_count):
    rng = np.random.default_rng(0)
    cells = rng.choice([-1.0, 1.0], (130, 4))
    cells[rng.random(cells.shape) < share_missing] = np.nan
    counts = np.append(rng.integers(1, largest_count + 1, 129), largest_count)
    pairs = np.array(list(permutations(range(4), 2)))
    tables = pair_tables(iv.Samples(cells, counts), pairs)
    for (i, j), table in zip(pairs, tables, strict=True):
        for a, b in product((0, 1), repeat=2):
            is_in_cell = (cells[:, i] == 2 * a - 1) & (cells[:, j] == 2 * b - 1)
            assert table[a, b] == counts[is_in_cell].sum()
