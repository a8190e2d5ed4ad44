import itertools
from collections import Counter

import numpy as np
import oracle
import pytest

import isingviz as iv
from isingviz.exact.ring import Ring
from isingviz.sampling.counts import draw_tables

FOREST = iv.Model({(0,): 0.3, (2,): -0.2, (3,): 0.4, (0, 1): 0.5, (1, 2): -0.6})


@pytest.mark.parametrize(
    "model",
    [
        FOREST,
        iv.models.chain(4, 2, seed=1),
        iv.models.chain(6, 3, 2, couplings=(-0.5, 0.5), seed=1),
        iv.models.chain(5, 3, seed=1),
    ],
)
def test_tables_follow_the_enumerated_joint_law(model):
    """Against the tables of every possible pair of samples."""
    clusters, tables = draw_tables(model, 2, 40_000, np.random.default_rng(0))
    ring = Ring.of(model)
    down = np.column_stack([oracle.all_states(model.n_spins) < 0, np.zeros(2**model.n_spins, bool)])
    states = down[:, ring.windows if ring else clusters] @ (1 << np.arange(clusters.shape[1]))
    single = np.eye(tables.shape[-1], dtype=np.int64)[states]
    single = single.sum(axis=1) if ring else single
    law = Counter()
    outcomes = list(zip(single, oracle.probabilities(model), strict=True))
    for (a, p), (b, q) in itertools.product(outcomes, repeat=2):
        law[(a + b).tobytes()] += p * q
    seen = Counter(table.tobytes() for table in tables)
    assert seen.keys() <= law.keys()
    observed = np.array([seen[key] for key in law])
    expected = 40_000 * np.array(list(law.values()))
    assert oracle.chi_square_p(observed, expected) > 1e-3


@pytest.mark.parametrize(
    "model", [FOREST, iv.models.tree(50, fields=(0, 1), seed=1), iv.models.chain(50, 4, 2, seed=1)]
)
def test_a_billion_samples_give_back_the_model(model):
    fit = iv.learn(iv.sample_counts(model, 10**9, seed=1), "closed-form")
    errors = np.array([fit.model[term] - model[term] for term in fit.model.terms])
    assert fit.n_samples == 10**9
    assert fit.stderr.values.max() < 1e-3
    assert np.abs(errors / fit.stderr.values).max() < 4


def test_counts_serve_only_their_own_structure():
    counts = iv.sample_counts(FOREST, 100)
    with pytest.raises(iv.InputError, match="needs whole samples"):
        iv.learn(counts, "rise")
    with pytest.raises(iv.InputError, match="another structure"):
        iv.learn(counts, "closed-form", structure=[(0, 3)])
    with pytest.raises(iv.InputError, match="forests and periodic chains"):
        iv.sample_counts(iv.models.lattice(3), 100)
