"""Positions at which to draw spins, within the square from -1 to 1."""

from dataclasses import replace
from itertools import combinations

import networkx as nx
import numpy as np

from isingviz.core.model import Model
from isingviz.core.network import Network
from isingviz.models.stress import stress_layout

MAX_LAID_OUT = 2000  # spins; a limit on time and memory, which grow as their square
_PAIRS_PER_SPIN = 3  # of a dense fit, that shape its layout
_LONGEST_EDGE = 3.0  # of a weak coupling, in lengths of the strongest
_BETWEEN_PARTS = 3.0  # how much longer one is that is not established; tuned on the Senate's votes
_LEAST_EXTENT = 0.6  # a flat drawing is stretched to fill the square, but by at most 1 over this
_INWARD_SHRINK = 0.8  # of a term's distance from the centre, for each spin beyond two


def layout_of_strongest(network: Network) -> np.ndarray:
    """A layout for a fit, which may be dense, in which the strongest couplings are the shortest.

    Those that are not established only say where the unconnected parts of the graph belong.
    """
    if not network.strength[network.established].any():
        return layout_of(network)
    most = _PAIRS_PER_SPIN * len(network.variables)
    part_of = _parts(network.strongest(most))
    first, second = network.members[:, :2].T
    joins_parts = (part_of[first] != part_of[second]) & (network.strength != 0)
    strongest = replace(network, established=network.established | joins_parts).strongest(most)
    roots = np.sqrt(np.abs(strongest.strength))
    lengths = roots.max() / np.maximum(roots, roots.max() / _LONGEST_EDGE)
    lengths[~network.established[network.find(strongest.members)]] *= _BETWEEN_PARTS
    length_of: dict[tuple[int, int], float] = {}
    for term, length in zip(strongest.terms, lengths, strict=True):
        for pair in combinations(sorted(term), 2):
            length_of.setdefault(pair, length)
    return _laid_out(network, list(length_of), np.array(list(length_of.values())))


def layout_of(network: Network) -> np.ndarray:
    """The network's own layout, or else one found from its edges."""
    edges = [] if network.layout is not None else network.edges
    return _laid_out(network, edges, np.ones(len(edges)))


def _parts(network: Network) -> np.ndarray:
    """For each spin, the number of its connected part."""
    graph = nx.empty_graph(len(network.variables))
    for term in network.terms:
        nx.add_path(graph, term)
    part_of = np.empty(len(graph), int)
    for number, spins in enumerate(nx.connected_components(graph)):
        part_of[list(spins)] = number
    return part_of


def _laid_out(network: Network, edges: list[tuple[int, int]], lengths: np.ndarray) -> np.ndarray:
    if network.layout is not None:
        return network.layout
    n_spins = len(network.variables)
    if n_spins > MAX_LAID_OUT or not edges:
        return ring_layout(n_spins)
    points = fitted(stress_layout(n_spins, np.array(edges), lengths))
    extents = np.abs(points).max(axis=0)
    return points / np.maximum(extents, _LEAST_EXTENT)


def term_positions(model: Model | Network, layout: np.ndarray) -> np.ndarray:
    """Where each term is drawn: amid its spins, and nearer the centre the more of them it has."""
    with_padding = np.append(layout, [[0, 0]], axis=0)  # the -1 in `members` picks the last row
    middles = with_padding[model.members].sum(axis=1) / model.orders[:, None]
    extra_spins = np.maximum(model.orders - 2, 0)
    return middles * _INWARD_SHRINK ** extra_spins[:, None]


def fitted(points: np.ndarray) -> np.ndarray:
    """Centred and scaled to the square, keeping the proportions."""
    centre = (points.max(axis=0) + points.min(axis=0)) / 2
    centred = points - centre
    extent = np.abs(centred).max()
    return centred / extent if extent else centred


def ring_layout(n_spins: int) -> np.ndarray:
    return _on_unit_circle(np.linspace(0, 2 * np.pi, n_spins, endpoint=False))


def grid_layout(rows: int, columns: int, periodic: bool) -> np.ndarray:
    row, column = np.divmod(np.arange(rows * columns), columns)
    points = fitted(np.column_stack([column, -row]))
    if not periodic:
        return points
    # Bowing the rows and columns keeps the edges that wrap around from hiding behind the others.
    bow = points[:, ::-1] ** 2 / max(rows, columns)
    return fitted(points + bow)


def radial_layout(tree: nx.Graph) -> np.ndarray:
    """Rings around the tree's centre, each branch with a wedge in proportion to its leaves."""
    root = nx.tree.center(tree)[0]
    branches = list(nx.bfs_edges(tree, root))
    n_leaves = _leaves_below(branches)
    depth = [0] * len(tree)
    # Wedges are measured in leaves. A parent hands out its own wedge to its children in turn.
    wedge_start = [0] * len(tree)
    handed_out = [0] * len(tree)
    for parent, child in branches:
        depth[child] = depth[parent] + 1
        wedge_start[child] = wedge_start[parent] + handed_out[parent]
        handed_out[parent] += n_leaves[child]
    wedge_middles = np.array(wedge_start) + np.array(n_leaves) / 2
    angles = 2 * np.pi * wedge_middles / max(n_leaves[root], 1)
    return fitted(np.array(depth)[:, None] * _on_unit_circle(angles))


def _leaves_below(branches: list[tuple[int, int]]) -> list[int]:
    """For each node, given a tree's (parent, child) from the root down. A leaf counts itself."""
    n_leaves = [0] * (len(branches) + 1)
    for parent, child in reversed(branches):
        n_leaves[child] = max(n_leaves[child], 1)
        n_leaves[parent] += n_leaves[child]
    return n_leaves


def _on_unit_circle(angles: np.ndarray) -> np.ndarray:
    """Clockwise from the top."""
    return np.column_stack([np.sin(angles), np.cos(angles)])
