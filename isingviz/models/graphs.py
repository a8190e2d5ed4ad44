"""Pairwise models on trees, lattices and other graphs."""

from collections.abc import Hashable, Sequence

import networkx as nx
import numpy as np

from isingviz.base.errors import InputError, require_count
from isingviz.base.seeds import Seed, generator
from isingviz.core.model import Model
from isingviz.core.terms import MAX_MODEL_SPINS, pairwise_members
from isingviz.models.layouts import fitted, grid_layout, radial_layout
from isingviz.models.values import Values, checked_beta, draw


def tree(
    n_spins: int,
    *,
    couplings: Values = (0.3, 0.8),
    fields: Values = 0.0,
    glass: bool = False,
    beta: float = 1.0,
    seed: Seed = None,
) -> Model:
    """A tree drawn uniformly from all labelled trees. `glass` gives each coupling a random sign."""
    rng = generator(seed)
    graph = nx.random_labeled_tree(
        require_count("n_spins", n_spins, most=MAX_MODEL_SPINS), seed=_graph_seed(rng)
    )
    return _pairwise(
        len(graph), _pairs(graph), couplings, fields, glass, (), beta, rng, radial_layout(graph)
    )


def lattice(
    rows: int,
    columns: int | None = None,
    *,
    coupling: Values = 0.4,
    fields: Values = 0.0,
    glass: bool = False,
    periodic: bool = True,
    weak_edges: Sequence[float] = (),
    beta: float = 1.0,
    seed: Seed = None,
) -> Model:
    """A square lattice, numbered row by row. `glass` gives each coupling a random sign.

    Each value in `weak_edges` replaces the coupling of one random edge, and is not multiplied by `beta`.
    """
    rows = require_count("rows", rows)
    columns = rows if columns is None else require_count("columns", columns)
    grid = np.arange(
        require_count("The number of spins", rows * columns, most=MAX_MODEL_SPINS)
    ).reshape(rows, columns)
    sides = [(grid[:, :-1], grid[:, 1:]), (grid[:-1], grid[1:])]
    # A side of two spins is closed already.
    if periodic and columns > 2:
        sides.append((grid[:, 0], grid[:, -1]))
    if periodic and rows > 2:
        sides.append((grid[0], grid[-1]))
    pairs = np.concatenate([np.column_stack([a.ravel(), b.ravel()]) for a, b in sides])
    layout = grid_layout(rows, columns, periodic)
    return _pairwise(
        grid.size, pairs, coupling, fields, glass, weak_edges, beta, generator(seed), layout
    )


def random_regular(
    n_spins: int,
    degree: int = 3,
    *,
    coupling: Values = 0.4,
    fields: Values = 0.0,
    glass: bool = False,
    weak_edges: Sequence[float] = (),
    beta: float = 1.0,
    seed: Seed = None,
) -> Model:
    """A random graph in which every spin has `degree` neighbours. Other options are as for `lattice`."""
    n_spins, degree = (
        require_count("n_spins", n_spins, most=MAX_MODEL_SPINS),
        require_count("degree", degree, least=0),
    )
    if degree >= n_spins or n_spins * degree % 2:
        raise InputError(
            f"No graph on {n_spins} spins gives each {degree} neighbours: "
            "the degree must be less than the number of spins, and one of the two even."
        )
    rng = generator(seed)
    graph = nx.random_regular_graph(degree, n_spins, seed=_graph_seed(rng))
    return _pairwise(n_spins, _pairs(graph), coupling, fields, glass, weak_edges, beta, rng)


def erdos_renyi(
    n_spins: int,
    mean_degree: float = 3.0,
    *,
    coupling: Values = 0.4,
    fields: Values = 0.0,
    glass: bool = False,
    weak_edges: Sequence[float] = (),
    beta: float = 1.0,
    seed: Seed = None,
) -> Model:
    """A graph in which each pair is an edge independently. Other options are as for `lattice`."""
    n_spins = require_count("n_spins", n_spins, least=2, most=MAX_MODEL_SPINS)
    if not 0 <= mean_degree <= n_spins - 1:
        raise InputError(f"mean_degree must lie between 0 and {n_spins - 1}, not {mean_degree!r}.")
    rng = generator(seed)
    graph = nx.fast_gnp_random_graph(n_spins, mean_degree / (n_spins - 1), seed=_graph_seed(rng))
    return _pairwise(n_spins, _pairs(graph), coupling, fields, glass, weak_edges, beta, rng)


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
    """A model on any networkx graph, with its nodes as names, sorted if they are all integers.

    Unless given, couplings are the edges' `weight` (0.4 without one) and fields the nodes' `field` (0).
    The nodes' `pos` becomes the layout.
    """
    if graph.is_directed() or graph.is_multigraph() or nx.number_of_selfloops(graph):
        raise InputError("A model needs an undirected graph without parallel edges or self-loops.")
    names = (
        sorted(graph) if all(isinstance(node, int | np.integer) for node in graph) else list(graph)
    )
    index = {name: position for position, name in enumerate(names)}
    pairs = _pairs(nx.relabel_nodes(graph, index))
    weights = np.array(
        [graph.edges[names[i], names[j]].get("weight", 0.4) for i, j in pairs], float
    )
    biases = np.array([graph.nodes[name].get("field", 0.0) for name in names], float)
    places = nx.get_node_attributes(graph, "pos")
    layout = (
        fitted(np.array([places[name][:2] for name in names]))
        if places and len(places) == len(names)
        else None
    )
    return _pairwise(
        len(names),
        pairs,
        weights if coupling is None else coupling,
        biases if fields is None else fields,
        glass,
        weak_edges,
        beta,
        generator(seed),
        layout,
        names,
    )


def _pairwise(
    n_spins: int,
    pairs: np.ndarray,
    couplings: Values | np.ndarray,
    fields: Values | np.ndarray,
    glass: bool,
    weak_edges: Sequence[float],
    beta: float,
    rng: np.random.Generator,
    layout: np.ndarray | None = None,
    names: Sequence[Hashable] | None = None,
) -> Model:
    def values(name: str, given: Values | np.ndarray, count: int) -> np.ndarray:
        return (
            given
            if isinstance(given, np.ndarray) and given.shape == (count,)
            else draw(name, given, count, rng)
        )

    if len(weak_edges) > len(pairs):
        raise InputError(
            f"There are {len(weak_edges)} weak edges for a graph of {len(pairs)} edges."
        )
    J, h = (
        checked_beta(beta) * values("couplings", couplings, len(pairs)),
        values("fields", fields, n_spins),
    )
    if glass:
        J *= rng.choice([-1, 1], len(pairs))
    J[rng.choice(len(pairs), len(weak_edges), replace=False)] = weak_edges
    spins = np.flatnonzero(h)
    coefficients = np.concatenate([beta * h[spins], J])
    return Model.from_members(
        pairwise_members(spins, pairs), coefficients, n_spins, names=names, layout=layout
    )


def _pairs(graph: nx.Graph) -> np.ndarray:
    pairs = np.sort(np.array(list(graph.edges), np.int64).reshape(-1, 2), axis=1)
    return pairs[np.lexsort(pairs.T[::-1])]


def _graph_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**32))
