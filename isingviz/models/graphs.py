"""Pairwise models on trees, lattices and other graphs."""

from collections.abc import Hashable, Sequence

import networkx as nx
import numpy as np

from isingviz.base.errors import InputError, require_count
from isingviz.base.seeds import Seed, generator
from isingviz.core.model import Model
from isingviz.core.terms import MAX_MODEL_SPINS
from isingviz.models.layouts import fitted, grid_layout, radial_layout
from isingviz.models.pairwise import pairwise_model
from isingviz.models.values import Values

DEFAULT_COUPLING = 0.4


def tree(
    n_spins: int,
    *,
    couplings: Values = (0.3, 0.8),
    fields: Values = 0.0,
    glass: bool = False,
    beta: float = 1.0,
    seed: Seed = None,
) -> Model:
    """A tree drawn uniformly from all labelled trees.

    Args:
        n_spins: the number of nodes.
        couplings: one number, or a range (low, high) to draw each coupling from.
        fields, glass, beta, seed: as for `lattice`.
    """
    n_spins = require_count("n_spins", n_spins, most=MAX_MODEL_SPINS)
    rng = generator(seed)
    graph = nx.random_labeled_tree(n_spins, seed=_graph_seed(rng))
    return pairwise_model(
        n_spins,
        _sorted_pairs(graph),
        rng,
        couplings=couplings,
        fields=fields,
        glass=glass,
        beta=beta,
        layout=radial_layout(graph),
    )


def lattice(
    rows: int,
    columns: int | None = None,
    *,
    coupling: Values = DEFAULT_COUPLING,
    fields: Values = 0.0,
    glass: bool = False,
    periodic: bool = True,
    weak_edges: Sequence[float] = (),
    beta: float = 1.0,
    seed: Seed = None,
) -> Model:
    """A square lattice, numbered row by row.

    Args:
        rows, columns: its shape. By default it has as many columns as rows.
        coupling: one number, or a range (low, high) to draw each coupling from.
        fields: the same for the fields.
        glass: whether each coupling gets a random sign.
        periodic: whether opposite sides are joined.
        weak_edges: values that each replace the coupling of one random edge.
        beta: the inverse temperature, which multiplies every term but the weak edges.
        seed: the same seed gives the same model.
    """
    rows = require_count("rows", rows)
    columns = rows if columns is None else require_count("columns", columns)
    n_spins = require_count("The number of spins", rows * columns, most=MAX_MODEL_SPINS)
    return pairwise_model(
        n_spins,
        _lattice_pairs(rows, columns, periodic),
        generator(seed),
        couplings=coupling,
        fields=fields,
        glass=glass,
        weak_edges=weak_edges,
        beta=beta,
        layout=grid_layout(rows, columns, periodic),
    )


def random_regular(
    n_spins: int,
    degree: int = 3,
    *,
    coupling: Values = DEFAULT_COUPLING,
    fields: Values = 0.0,
    glass: bool = False,
    weak_edges: Sequence[float] = (),
    beta: float = 1.0,
    seed: Seed = None,
) -> Model:
    """A random graph in which every spin has the same number of neighbours.

    Args:
        n_spins: the number of nodes.
        degree: the number of neighbours. It or `n_spins` must be even.
        coupling, fields, glass, weak_edges, beta, seed: as for `lattice`.
    """
    n_spins = require_count("n_spins", n_spins, most=MAX_MODEL_SPINS)
    degree = require_count("degree", degree, least=0)
    if degree >= n_spins or (n_spins * degree) % 2:
        raise InputError(
            f"No graph on {n_spins} spins gives each {degree} neighbours: "
            "the degree must be less than the number of spins, and one of the two even."
        )
    rng = generator(seed)
    graph = nx.random_regular_graph(degree, n_spins, seed=_graph_seed(rng))
    return pairwise_model(
        n_spins,
        _sorted_pairs(graph),
        rng,
        couplings=coupling,
        fields=fields,
        glass=glass,
        weak_edges=weak_edges,
        beta=beta,
    )


def erdos_renyi(
    n_spins: int,
    mean_degree: float = 3.0,
    *,
    coupling: Values = DEFAULT_COUPLING,
    fields: Values = 0.0,
    glass: bool = False,
    weak_edges: Sequence[float] = (),
    beta: float = 1.0,
    seed: Seed = None,
) -> Model:
    """A graph in which each pair is an edge independently.

    Args:
        n_spins: the number of nodes.
        mean_degree: the expected number of a spin's neighbours.
        coupling, fields, glass, weak_edges, beta, seed: as for `lattice`.
    """
    n_spins = require_count("n_spins", n_spins, least=2, most=MAX_MODEL_SPINS)
    if not 0 <= mean_degree <= n_spins - 1:
        raise InputError(f"mean_degree must lie between 0 and {n_spins - 1}, not {mean_degree!r}.")
    rng = generator(seed)
    edge_probability = mean_degree / (n_spins - 1)
    graph = nx.fast_gnp_random_graph(n_spins, edge_probability, seed=_graph_seed(rng))
    return pairwise_model(
        n_spins,
        _sorted_pairs(graph),
        rng,
        couplings=coupling,
        fields=fields,
        glass=glass,
        weak_edges=weak_edges,
        beta=beta,
    )


def from_graph(
    graph: nx.Graph,
    *,
    coupling: Values | None = None,
    fields: Values | None = None,
    glass: bool = False,
    weak_edges: Sequence[float] = (),
    beta: float = 1.0,
    seed: Seed = None,
) -> Model:
    """A model on any networkx graph.

    Args:
        graph: its nodes become the names, sorted if all are integers, and their `pos` the layout.
        coupling: one number or a range (low, high). By default each edge's `weight`, or else 0.4.
        fields: one number or a range. By default each node's `field`, or else 0.
        glass, weak_edges, beta, seed: as for `lattice`.
    """
    if graph.is_directed() or graph.is_multigraph() or nx.number_of_selfloops(graph):
        raise InputError("A model needs an undirected graph without parallel edges or self-loops.")
    names = list(graph)
    if all(isinstance(name, int | np.integer) for name in names):
        names.sort()
    numbered = nx.relabel_nodes(graph, {name: spin for spin, name in enumerate(names)})
    pairs = _sorted_pairs(numbered)
    weights = [numbered.edges[pair].get("weight", DEFAULT_COUPLING) for pair in pairs.tolist()]
    own_fields = [graph.nodes[name].get("field", 0.0) for name in names]
    return pairwise_model(
        len(names),
        pairs,
        generator(seed),
        couplings=np.array(weights, float) if coupling is None else coupling,
        fields=np.array(own_fields, float) if fields is None else fields,
        glass=glass,
        weak_edges=weak_edges,
        beta=beta,
        layout=_own_layout(graph, names),
        names=names,
    )


def _own_layout(graph: nx.Graph, names: list[Hashable]) -> np.ndarray | None:
    places = nx.get_node_attributes(graph, "pos")
    if not places or len(places) < len(names):
        return None
    return fitted(np.array([places[name][:2] for name in names]))


def _lattice_pairs(rows: int, columns: int, periodic: bool) -> np.ndarray:
    grid = np.arange(rows * columns).reshape(rows, columns)
    neighbours = [(grid[:, :-1], grid[:, 1:]), (grid[:-1], grid[1:])]
    # A side of two spins is closed already.
    if periodic and columns > 2:
        neighbours.append((grid[:, 0], grid[:, -1]))
    if periodic and rows > 2:
        neighbours.append((grid[0], grid[-1]))
    blocks = [np.column_stack([first.ravel(), second.ravel()]) for first, second in neighbours]
    return np.concatenate(blocks)


def _sorted_pairs(graph: nx.Graph) -> np.ndarray:
    edges = np.array(list(graph.edges), np.int64).reshape(-1, 2)
    pairs = np.sort(edges, axis=1)
    return pairs[np.lexsort([pairs[:, 1], pairs[:, 0]])]


def _graph_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**32))
