"""Positions at which to draw spins, within the square from -1 to 1."""

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from isingviz.core.model import Model
from isingviz.core.network import Network

MAX_LAID_OUT = 2000
_PAIRS_PER_SPIN = 3


def layout_of_strongest(network: Network) -> np.ndarray:
    """A layout for a fit, which may be dense, from its strongest pairs alone."""
    return layout_of(network.pairs().strongest(_PAIRS_PER_SPIN * len(network.variables)))


def layout_of(network: Network) -> np.ndarray:
    """The network's own layout, or else one found from its edges."""
    if network.layout is not None:
        return network.layout
    n_spins = len(network.variables)
    if n_spins > MAX_LAID_OUT or not network.edges:
        return ring_layout(n_spins)
    pairs = np.array(network.edges)
    graph = sparse.csr_array((np.ones(len(pairs)), pairs.T.astype(np.int32)), shape=(n_spins,) * 2)
    points = fitted(_least_stress(csgraph.shortest_path(graph, directed=False, unweighted=True)))
    return points / np.maximum(np.abs(points).max(axis=0), 0.6)


def _least_stress(steps: np.ndarray) -> np.ndarray:
    """Points whose distances match the `steps` between spins, near ones most (Gansner, Koren and North 2004)."""
    # Unconnected spins lie a little further apart than connected ones ever do.
    apart = np.isinf(steps)
    steps = np.where(
        apart, max(steps[~apart].max() / 2 + 1.5, 0.4 * np.sqrt(len(steps))), steps
    ).astype(np.float32)
    weights = (steps > 0) / np.maximum(steps, 1) ** 2
    pivots = steps[:, :: max(1, len(steps) // 50)] ** 2
    pivots = pivots - pivots.mean(axis=0) - pivots.mean(axis=1, keepdims=True) + pivots.mean()
    points = (
        np.linalg.svd(pivots, full_matrices=False)[0][:, :2]
        * np.sqrt(len(steps))
        * steps.mean()
        / 2
    )
    points = (points + 0.1 * np.random.default_rng(0).normal(size=points.shape)) @ [1, 1j]
    points, pushes, total = points.astype(np.complex64), weights * steps, weights.sum(axis=1)
    for _ in range(int(np.clip(3e7 / steps.size, 20, 120))):
        apart = pushes / (np.abs(points[:, None] - points) + 1e-6)
        points = (
            np.einsum("ij,j->i", weights - apart, points) + apart.sum(axis=1) * points
        ) / total
    return np.column_stack([points.real, points.imag]).astype(float)


def term_positions(model: Model | Network, layout: np.ndarray) -> np.ndarray:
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
