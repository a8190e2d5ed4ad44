"""The tables that a fit is exported as."""

import numpy as np
import pytest

import isingviz as iv
from isingviz.io.write.formats import write_table

NAMES = ["mood", "sleep", "pain", "work"]


def test_a_model_of_pairs_has_two_names_for_each_edge():
    model = iv.Model({(0,): 2.0, (0, 1): 0.25, (1, 3): -0.5, (2, 3): 0.0}, names=NAMES)
    table = iv.io.edge_table(model)
    assert table.index.names == ["i", "j"]
    assert list(table.index) == [(1, 3), (0, 1)]
    assert table.to_dict("list") == {
        "spin_1": ["sleep", "mood"],
        "spin_2": ["work", "sleep"],
        "coupling": [-0.5, 0.25],
        "coupling_01": [-2.0, 1.0],
    }


def test_larger_terms_add_padded_columns_and_levels(tmp_path):
    model = iv.Model({(0, 1): 0.25, (1, 2, 3): -0.5}, names=NAMES)
    table = iv.io.edge_table(model)
    assert table.index.names == ["i", "j", "k"]
    assert list(table.index) == [(1, 2, 3), (0, 1, -1)]
    assert table.to_dict("list") == {
        "spin_1": ["sleep", "mood"],
        "spin_2": ["pain", "sleep"],
        "spin_3": ["work", ""],
        "coupling": [-0.5, 0.25],
    }
    write_table(table, tmp_path / "edges.csv")
    structure = iv.io.read_structure(tmp_path / "edges.csv")
    assert structure["sleep", "pain", "work"] == structure["mood", "sleep"] == 1


def test_a_term_of_any_order_has_a_level_for_each_spin():
    table = iv.io.edge_table(iv.Model({tuple(range(9)): 1.0}))
    assert len(set(table.index.names)) == 9
    assert table.spin_9.tolist() == [8]


def test_a_larger_term_has_its_own_interval_and_flag():
    model = iv.Model({(0,): 0.1, (0, 1): 0.25, (1, 2, 3): -0.5})
    stderr = model.with_values([0.3, 0.2, 0.1])
    table = iv.io.edge_table(iv.Fit(model, "auto", 100, stderr=stderr, unreliable=[(1, 2, 3)]))
    assert list(table.low) == pytest.approx([-0.696, -0.142])
    assert list(table.high) == pytest.approx([-0.304, 0.642])
    assert list(table.reliable) == [False, True]


def test_a_search_for_triples_that_finds_none_gives_a_table_of_pairs():
    samples = iv.sample(iv.Model({(0, 1): 0.5}, n_spins=4), 2000, seed=1)
    table = iv.io.edge_table(iv.learn(samples, "rple", order=3, threshold=0.2))
    assert list(table.index) == [(0, 1)]
    assert "spin_3" not in table


def test_a_graph_has_fields_weights_and_names_that_are_tuples():
    model = iv.Model({(0,): 0.1, (0, 1): -0.5}, names=[(0, 0), (0, 1), (1, 0)])
    graph = iv.io.to_networkx(model)
    assert dict(graph.nodes(data="field")) == {(0, 0): 0.1, (0, 1): 0.0, (1, 0): 0.0}
    assert list(graph.edges(data="weight")) == [((0, 0), (0, 1), -0.5)]
    with pytest.raises(iv.InputError, match="pairs only"):
        iv.io.to_networkx(iv.Model({(0, 1, 2): np.pi}))
