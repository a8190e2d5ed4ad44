import networkx as nx
import numpy as np
import pytest

import isingviz as iv
from isingviz.models import catalogue
from isingviz.models.layouts import layout_of
from isingviz.models.recipe import Recipe


def graph_of(model):
    return nx.from_numpy_array(model.J)


def test_graph_families_have_their_graphs():
    assert nx.is_tree(graph_of(iv.models.tree(30, seed=1)))
    assert set(dict(graph_of(iv.models.random_regular(30, 3, seed=1)).degree).values()) == {3}
    assert len(iv.models.erdos_renyi(2000, 3, seed=1).edges) == pytest.approx(3000, rel=0.06)


@pytest.mark.parametrize("periodic", [False, True])
@pytest.mark.parametrize("shape", [(1, 4), (2, 2), (2, 5), (4, 3)])
def test_a_lattice_is_the_grid_graph(shape, periodic):
    grid = nx.grid_2d_graph(*shape, periodic=periodic)
    numbered = nx.convert_node_labels_to_integers(grid, ordering="sorted")
    expected = sorted(tuple(sorted(edge)) for edge in numbered.edges)
    assert iv.models.lattice(*shape, periodic=periodic).edges == expected


def test_weak_edges_keep_their_size_in_a_cold_glass():
    model = iv.models.lattice(4, coupling=1, glass=True, weak_edges=[0.4, -0.4], beta=1.5, seed=1)
    assert sorted(np.abs(model.values)) == [0.4] * 2 + [1.5] * 30
    assert set(model.values) == {-1.5, -0.4, 0.4, 1.5}


@pytest.mark.parametrize(
    ("reach", "period", "n_parameters"), [(2, 1, 2), (3, 1, 4), (4, 2, 12), (3, 3, 7), (5, 2, 24)]
)
def test_a_chain_repeats_its_cell(reach, period, n_parameters):
    model = iv.models.chain(12, reach, period, seed=1)
    assert len(set(model.ties)) == len(set(model.values)) == n_parameters
    assert len(model.terms) == n_parameters * 12 // period
    for term, value in model.terms.items():
        assert model[tuple((spin + period) % 12 for spin in term)] == value


@pytest.mark.parametrize("family", catalogue.RECIPE_MENU.choices.values())
def test_beta_scales_a_seeded_model_that_has_a_layout(family):
    warm = Recipe(family=family, size=20, field=0.3, glass=True, beta=1).build()
    cold = Recipe(family=family, size=20, field=0.3, glass=True, beta=2).build()
    weak = (np.abs(warm.values) == 0.4) & (np.abs(warm.values).max() == 1)  # these stay as they are
    assert cold == warm.with_values(np.where(weak, 1, 2) * warm.values)
    assert warm.h.all()
    assert warm != Recipe(family=family, size=20, field=0.3, glass=True, seed=2).build()
    points = layout_of(warm.network())
    assert len(np.unique(points.round(6), axis=0)) == warm.n_spins
    assert np.abs(points).max() <= 1 + 1e-9


def test_a_glass_of_cliques_differs_only_in_its_signs():
    plain = iv.models.from_cliques([(0, 1, 2), (2, 3)], couplings=(0.1, 0.5), seed=1)
    glass = iv.models.from_cliques([(0, 1, 2), (2, 3)], couplings=(0.1, 0.5), glass=True, seed=1)
    assert glass != plain
    assert glass.with_values(np.abs(glass.values)) == plain


def test_a_networkx_graph_keeps_its_names_weights_and_fields():
    graph = nx.Graph([("rain", "wet", {"weight": -0.7}), ("wet", "hose")])
    graph.nodes["hose"]["field"] = 0.2
    model = iv.models.from_graph(graph)
    assert model.names == ("rain", "wet", "hose")
    assert dict(model.terms) == {(2,): 0.2, (0, 1): -0.7, (1, 2): 0.4}


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: iv.models.chain(9, 4, 2), "multiple of the period"),
        (lambda: iv.models.chain(4, 4, 2), "at least 7 spins"),
        (lambda: iv.models.random_regular(5, 3), "one of the two even"),
        (lambda: iv.models.tree(0), "at least 1"),
        (lambda: iv.models.tree(5, couplings=(1, 2, 3)), "pair"),
        (lambda: iv.models.lattice(10**5), "limited"),
        (lambda: iv.models.lattice(3, beta=-1), "beta"),
        (lambda: iv.models.from_graph(nx.DiGraph([(0, 1)])), "undirected"),
    ],
)
def test_impossible_models_are_explained(build, message):
    with pytest.raises(iv.InputError, match=message):
        build()
