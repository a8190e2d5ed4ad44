"""Points in the plane whose distances match those in a graph, the short ones most closely.

This is stress majorisation (Gansner, Koren and North 2004). The constants shape only a drawing.
"""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

_COMPONENT_MARGIN = 1.5  # edge lengths between unconnected spins, beyond the widest part's radius
_CROWD_SPACING = 0.4  # or this times the root of the number of spins, if that is more
_N_PIVOTS = 50  # about this many spins serve as landmarks for the starting points
_JITTER = 0.1  # edge lengths, to part spins that start at the same point
_PAIR_UPDATES = 3e7  # a limit on the time, shared out as iterations within the next two
_FEWEST_ITERATIONS = 20
_MOST_ITERATIONS = 120
_LEAST_DISTANCE = 1e-6  # keeps a point's distance from itself out of a denominator


def stress_layout(n_spins: int, edges: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """(x, y) for each spin, such that each edge has about its length, which is 1 or more."""
    distances = _graph_distances(n_spins, edges, lengths)
    points = _majorise(_starting_points(distances), distances)
    return np.column_stack([points.real, points.imag]).astype(float)


def _graph_distances(n_spins: int, edges: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The length of the shortest path between any two spins, and a finite one where none exists."""
    ends = edges.T.astype(np.int32)
    graph = sparse.csr_array((lengths, ends), shape=(n_spins, n_spins))
    distances = csgraph.shortest_path(graph, directed=False)
    is_unconnected = np.isinf(distances)
    radius = distances[~is_unconnected].max() / 2
    distances[is_unconnected] = max(
        radius + _COMPONENT_MARGIN * lengths.mean(), _CROWD_SPACING * np.sqrt(n_spins)
    )
    return distances.astype(np.float32)


def _starting_points(distances: np.ndarray) -> np.ndarray:
    """Classical scaling of the distances to a few pivots, with each point as x + iy."""
    n_spins = len(distances)
    squares = distances[:, :: max(1, n_spins // _N_PIVOTS)] ** 2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1, keepdims=True) + squares.mean()
    main_axes = np.linalg.svd(centred, full_matrices=False).U[:, :2]
    points = main_axes * np.sqrt(n_spins) * distances.mean() / 2
    points = points + _JITTER * np.random.default_rng(0).normal(size=points.shape)
    return (points[:, 0] + 1j * points[:, 1]).astype(np.complex64)


def _majorise(points: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """Move each point to the weighted mean of where each other point would have it."""
    weights = (distances > 0) / np.maximum(distances, 1) ** 2
    weighted_distances = weights * distances
    total_weights = weights.sum(axis=1)
    affordable = _PAIR_UPDATES / distances.size
    for _ in range(int(np.clip(affordable, _FEWEST_ITERATIONS, _MOST_ITERATIONS))):
        drawn_distances = np.abs(points[:, None] - points) + _LEAST_DISTANCE
        repulsion = weighted_distances / drawn_distances
        from_others = np.einsum("ij,j->i", weights - repulsion, points)
        points = (from_others + repulsion.sum(axis=1) * points) / total_weights
    return points
