import networkx as nx
import numpy as np
import oracle
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

import isingviz as iv
from isingviz.exact.elimination import Elimination
from isingviz.exact.ordering import find_ordering, forest_ordering, perfect_ordering

seeds = st.integers(0, 999)


@given(seeds, st.integers(1, 9), st.integers(1, 4), st.sampled_from([0.5, 500]))
def test_elimination_gives_the_partition_function(seed, n_spins, order, scale):
    model = oracle.random_model(seed, n_spins, order, scale=scale)
    log_z = special.logsumexp(oracle.log_weights(model))
    assert Elimination(model, find_ordering(model)).log_z == pytest.approx(log_z)


@given(seeds)
def test_elimination_gives_the_mean_of_each_term(seed):
    model = oracle.random_model(seed, 8, order=3)
    means = oracle.probabilities(model) @ oracle.features(oracle.all_states(8), model.terms)
    assert np.abs(Elimination(model).means() - means).max() < 1e-12


@given(seeds, st.integers(1, 14))
def test_special_orderings_exist_where_networkx_says_so(seed, n_edges):
    graph = nx.gnm_random_graph(8, n_edges, seed=seed)
    model = iv.Model(dict.fromkeys(graph.edges, 0.3), n_spins=8)
    assert (perfect_ordering(model) is not None) == nx.is_chordal(graph)
    assert (forest_ordering(model) is not None) == nx.is_forest(graph)


def test_a_failure_to_order_is_remembered_only_for_its_own_limit():
    model = iv.models.lattice(6, periodic=False)
    assert find_ordering(model, 100) is None
    assert find_ordering(model, 100) is None
    assert sorted(find_ordering(model).spins) == list(range(36))
