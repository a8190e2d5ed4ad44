"""The ways of lines between nodes, and free places for symbols. Lengths are in points."""

import numpy as np

from isingviz.plots.sheet.placing import Nodes

# How far a line's middle may swing out, as a share of its length.
_BENDS = np.array([0, 0.06, -0.06, 0.12, -0.12, 0.19, -0.19, 0.27, -0.27])
_ALONG = np.linspace(0, 1, 33)[:, None]  # the points of a line
_CLEAR = 3.5  # from a line to a node that it passes
_COST_OF_BEND = 18.0  # so the widest is worth taking only to get out from under a node
_MOST_ROUTED = 40_000  # lines times nodes; beyond it few lines find a free way, and slowly

# A sunflower's seeds, which cover the plane evenly from the centre outwards.
_SEEDS = np.arange(600)
_SPIRAL = 2.5 * np.sqrt(_SEEDS) * np.exp(1j * np.pi * (3 - np.sqrt(5)) * _SEEDS)


def routes(nodes: Nodes, centres: np.ndarray, pairs: np.ndarray) -> list[np.ndarray]:
    """The points of a line for each pair of nodes.

    A line that ran under a third node would seem to end there, so it bends around it if it can.
    """
    if len(pairs) * len(centres) > _MOST_ROUTED:
        return list(centres[pairs])
    return [_route(nodes, centres, pair) for pair in pairs]


def middle_in_view(nodes: Nodes, centres: np.ndarray, line: np.ndarray, room: float) -> np.ndarray:
    """The point nearest to the middle of a line's visible part that has `room` around it."""
    points = _points_along(line)
    clearances = nodes.clearance(centres, points).min(axis=1)
    free = np.flatnonzero(clearances >= min(room, clearances.max()))
    return points[free[len(free) // 2]]


def free_places(
    nodes: Nodes, centres: np.ndarray, wanted: np.ndarray, *, lines: list[np.ndarray], room: float
) -> np.ndarray:
    """For each wanted place in turn, the nearest that has `room` to nodes and earlier places.

    If it can, it keeps off the `lines` too.
    """
    from scipy.spatial import KDTree  # slow to import

    offsets = np.column_stack([_SPIRAL.real, _SPIRAL.imag])
    on_lines = KDTree(np.vstack([np.empty((0, 2)), *map(_points_along, lines)]))
    places = np.empty((0, 2))
    for place in wanted:
        candidates = place + offsets
        is_near = nodes.clearance(centres, place) < np.abs(_SPIRAL[-1]) + room
        to_nodes = nodes.take(is_near).clearance(centres[is_near], candidates)
        to_earlier = np.linalg.norm(candidates[:, None] - places, axis=2) - room
        clearances = np.hstack([to_nodes, to_earlier]).min(axis=1, initial=room)
        to_lines = np.minimum(on_lines.query(candidates)[0], room)
        places = np.vstack([places, candidates[np.lexsort((-to_lines, -clearances))[0]]])
    return places


def _points_along(line: np.ndarray) -> np.ndarray:
    return line if len(line) > 2 else line[0] + _ALONG * (line[1] - line[0])


def _route(nodes: Nodes, centres: np.ndarray, pair: np.ndarray) -> np.ndarray:
    start, end = centres[pair]
    is_other = ~np.isin(np.arange(len(centres)), pair)
    sideways = (end - start)[::-1] * (1, -1)
    swings = _BENDS[:, None, None] * 4 * _ALONG * (1 - _ALONG)
    curves = start + _ALONG * (end - start) + swings * sideways
    clearances = nodes.take(is_other).clearance(centres[is_other], curves).min(axis=1)
    intrusions = np.clip(_CLEAR - clearances, 0, 2 * _CLEAR).sum(axis=1)
    best = (intrusions + _COST_OF_BEND * np.abs(_BENDS)).argmin()
    return curves[best] if best else centres[pair]
