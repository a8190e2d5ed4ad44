import numpy as np
import oracle

import isingviz as iv
from isingviz.sampling.imputation import completed


def test_each_copy_of_a_counted_row_gets_its_own_draw_from_the_conditional_law():
    model = oracle.random_model(1, 4, order=3, density=1, scale=0.3)
    cells = [[1, np.nan, np.nan, -1], [1, 1, 1, 1], [-1, -1, -1, -1]]
    filled = completed(iv.Samples(cells, [20_000, 5, 7]), model, np.random.default_rng(0))
    assert filled.n_samples == 20_012
    states = (filled.spins < 0) @ [1, 2, 4, 8]
    possible = [8, 10, 12, 14]
    observed = np.bincount(states, filled.counts, 16)[possible]
    weights = oracle.probabilities(model)[possible]
    assert oracle.chi_square_p(observed, 20_000 * weights / weights.sum()) > 1e-3
