"""Positions at which to draw spins, within the square from -1 to 1."""

import networkx as nx
import numpy as np

from isingviz.core.model import Model

_MAX_SPRING_SPINS = 499  # above this networkx takes seconds


def layout_of(model: Model) -> np.ndarray:
    """The model's own layout, or else one found from its couplings."""
    if model.layout is not None:
        return model.layout
    if model.n_spins > _MAX_SPRING_SPINS or not model.edges:
        return ring_layout(model.n_spins)
    graph = nx.empty_graph(model.n_spins)
    graph.add_edges_from(model.edges)
    connected = [spin for spin in graph if graph.degree[spin]]
    springs = nx.spring_layout(graph.subgraph(connected), seed=0, iterations=60)
    # Springs would push lone spins far away and squeeze the rest, so those go on an outer ring.
    lone = list(nx.isolates(graph))
    points = np.zeros((model.n_spins, 2))
    points[connected] = fitted(np.array([springs[spin] for spin in connected])) * (0.75 if lone else 1)
    points[lone] = ring_layout(len(lone))
    return points


def term_positions(model: Model, layout: np.ndarray) -> np.ndarray:
    """Where each term is drawn: amid its spins, and further towards the centre the more of them it has."""
    middles = np.append(layout, [[0, 0]], axis=0)[model.members].sum(axis=1) / model.orders[:, None]
    return middles * 0.8 ** np.maximum(model.orders - 2, 0)[:, None]


def fitted(points: np.ndarray) -> np.ndarray:
    """Centred and scaled to the square, keeping the proportions."""
    centred = points - (points.max(axis=0) + points.min(axis=0)) / 2
    return centred / (np.abs(centred).max() or 1)


def ring_layout(n_spins: int) -> np.ndarray:
    angles = np.linspace(0, 2 * np.pi, n_spins, endpoint=False)
    return np.column_stack([np.sin(angles), np.cos(angles)])


def grid_layout(rows: int, columns: int, periodic: bool) -> np.ndarray:
    row, column = np.divmod(np.arange(rows * columns), columns)
    points = fitted(np.column_stack([column, -row]))
    # Bowing the rows and columns keeps the edges that wrap around from hiding behind the others.
    return fitted(points + periodic * points[:, ::-1] ** 2 / max(rows, columns))


def radial_layout(tree: nx.Graph) -> np.ndarray:
    """Rings around the tree's centre, each branch with a wedge in proportion to its leaves."""
    root = nx.tree.center(tree)[0]
    branches = list(nx.bfs_edges(tree, root))
    leaves = [0] * len(tree)
    for parent, child in reversed(branches):
        leaves[child] = leaves[child] or 1
        leaves[parent] += leaves[child]
    depth, start, used = [0] * len(tree), [0] * len(tree), [0] * len(tree)
    for parent, child in branches:
        depth[child], start[child] = depth[parent] + 1, start[parent] + used[parent]
        used[parent] += leaves[child]
    angles = 2 * np.pi * (np.array(start) + np.array(leaves) / 2) / max(leaves[root], 1)
    return fitted(np.array(depth)[:, None] * np.column_stack([np.sin(angles), np.cos(angles)]))
