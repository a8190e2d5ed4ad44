"""Nodes that hold their names, and places at which they do not touch.

Lengths are in points. The constants were chosen for the looks of 2 to 300 variables in print.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import count
from typing import Self

import numpy as np
import pandas as pd

from isingviz.plots.fonts import text_width

COLUMN_WIDTH = 240.0  # 85 mm, of a journal's column
_PAGE_WIDTH = 470.0  # 170 mm with the margins
_PAGE_HEIGHT = 520.0  # leaves room for the legend and a caption
_ASPECT = 1.2  # width over height, where the page allows it

# Sizes for these numbers of variables, and interpolated between them.
_N_VARIABLES = (6, 20, 60, 100, 300)
_NAME_SIZES = (9, 9, 8, 6.5, 6)
_GAPS = (26, 22, 15, 9, 7)  # between nodes, so that an edge between neighbours shows
_LEAST_GAP = 2.0  # in a layout that was given

_RADIUS = 0.95  # of a node's round ends, in sizes of its text
_INTO_ENDS = 0.5  # how far the text reaches into each, in the same unit
_SLACK = 2.0  # a frame's area, over that of its nodes with their gaps
_CRAMPED = 0.75  # the share of that area with which a crowd makes do
_EVENING = 0.5  # how far a layout is moved towards an even spread
_MOST_ENLARGED = 1.3  # a given layout, before its nodes are moved instead
_OVERSHOOT = 0.3  # of a push, which ends the pushing in a finite number of rounds
_ROUNDS_IN_FRAME = 60
_GROWTH = 1.004  # of a drawing in each later round


@dataclass(frozen=True)
class Nodes:
    """Each node is all that lies within `radius` of a level line, which reaches to both sides.

    Attributes:
        name_size: the size of their text.
        reaches: for each node, half the length of that line.
    """

    name_size: float
    reaches: np.ndarray

    @classmethod
    def holding(cls, labels: Collection[str]) -> Self:
        size = float(np.interp(len(labels), _N_VARIABLES, _NAME_SIZES))
        widths = np.array([text_width(label, size) for label in labels])
        return cls(size, np.maximum(widths / 2 - _INTO_ENDS * size, 0))

    @property
    def radius(self) -> float:
        return _RADIUS * self.name_size

    def take(self, chosen: np.ndarray) -> Self:
        return replace(self, reaches=self.reaches[chosen])

    def clearance(self, centres: np.ndarray, points: np.ndarray) -> np.ndarray:
        """From each point to the outline of each node, along a last axis. It is negative inside."""
        across = np.maximum(np.abs(points[..., :1] - centres[:, 0]) - self.reaches, 0)
        return np.hypot(across, points[..., 1:] - centres[:, 1]) - self.radius


def spread(nodes: Nodes, layout: np.ndarray, is_isolated: np.ndarray) -> np.ndarray:
    """Centres that follow a layout loosely, with room for the edges. Isolated nodes go below."""
    gap = _gap(len(layout))
    frame = _frame(nodes)
    centres = np.zeros_like(layout, float)
    joined = ~is_isolated
    if joined.any():
        own_frame = frame * np.sqrt(joined.mean())
        start = _evened(layout[joined]) * own_frame / 2
        centres[joined] = _parted(nodes.take(joined), start, gap, own_frame)
    if is_isolated.any():
        top = centres[:, 1].min() - 2 * nodes.radius - gap
        centres[is_isolated] = _in_rows(nodes.take(is_isolated), frame[0], gap / 2)
        centres[is_isolated, 1] += top
    return centres


def held(nodes: Nodes, layout: np.ndarray) -> np.ndarray:
    """Centres that keep a layout's shape. Only nodes that would touch are moved."""
    shares = np.ptp(layout, axis=0) / _frame(nodes)
    centres = (layout - layout.min(axis=0)) / (shares.max() or 1)
    for scale in np.linspace(1, _MOST_ENLARGED, 7):
        if not _pushes(nodes, scale * centres, _LEAST_GAP).any():
            return scale * centres
    return _parted(nodes, centres, _LEAST_GAP)


def _gap(n_variables: int) -> float:
    return float(np.interp(n_variables, _N_VARIABLES, _GAPS))


def _frame(nodes: Nodes) -> np.ndarray:
    """The width and height within which the centres lie. Only a crowd goes beyond a page."""
    n_variables = len(nodes.reaches)
    node_width = 2 * (nodes.reaches.mean() + nodes.radius)
    gap = _gap(n_variables)
    area = _SLACK * n_variables * (node_width + gap) * (2 * nodes.radius + gap)
    page = np.array([max(_PAGE_WIDTH - node_width, COLUMN_WIDTH), _PAGE_HEIGHT])
    if area > page.prod():
        return page * max(np.sqrt(area * _CRAMPED / page.prod()), 1)
    width = min(np.sqrt(area * _ASPECT), page[0])
    return np.array([width, area / width])


def _evened(layout: np.ndarray) -> np.ndarray:
    """Within the square from -1 to 1, with crowds thinned out and empty stretches shortened."""
    _, axes = np.linalg.eigh(np.cov(layout.T))
    level = layout @ axes[:, ::-1]  # with its longest axis across
    centred = level - (level.max(axis=0) + level.min(axis=0)) / 2
    extents = np.abs(centred).max(axis=0)
    # A drawing that is nearly a line stays one.
    scaled = centred / np.maximum(extents, extents.max() / 2 or 1)
    ranks = pd.DataFrame(scaled.round(3)).rank().to_numpy()
    even = 2 * (ranks - ranks.mean(axis=0)) / max(len(layout) - 1, 1) * np.abs(scaled).max(axis=0)
    return (1 - _EVENING) * scaled + _EVENING * even


def _in_rows(nodes: Nodes, width: float, gap: float) -> np.ndarray:
    """Centred rows, from y = 0 down."""
    step = 2 * (nodes.reaches.max() + nodes.radius) + gap
    n_nodes = len(nodes.reaches)
    n_rows = int(np.ceil(n_nodes / (1 + width // step)))
    centres = []
    for row, members in enumerate(np.array_split(np.arange(n_nodes), n_rows)):
        y = -row * (2 * nodes.radius + gap)
        centres += [(x, y) for x in step * (members - members.mean())]
    return np.array(centres)


def _parted(
    nodes: Nodes, centres: np.ndarray, gap: float, frame: np.ndarray | None = None
) -> np.ndarray:
    """Push nodes apart until `gap` lies between any two. The drawing grows if they stay jammed."""
    _, firsts = np.unique(centres, axis=0, return_index=True)
    jitter = np.random.default_rng(0).normal(size=centres.shape)
    jitter[firsts] = 0  # it only gives a direction to nodes that share a place
    centres = centres + jitter
    limits = np.full(2, np.inf) if frame is None else frame / 2
    for done in count():
        pushes = _pushes(nodes, centres, gap)
        if not pushes.any():
            break
        growth = 1 if done < _ROUNDS_IN_FRAME else _GROWTH
        limits = growth * limits
        centres = np.clip(growth * (centres + pushes), -limits, limits)
    return centres


def _pushes(nodes: Nodes, centres: np.ndarray, gap: float) -> np.ndarray:
    """For each node, the sum of its moves away from those that are too near."""
    from scipy.spatial import KDTree  # slow to import

    least = 2 * nodes.radius + gap
    box = (least + 2 * nodes.reaches.max(), least)
    one, other = KDTree(centres / box).query_pairs(1, p=np.inf, output_type="ndarray").T
    offsets = centres[one] - centres[other]
    reach = nodes.reaches[one] + nodes.reaches[other]
    distances = np.hypot(np.maximum(np.abs(offsets[:, 0]) - reach, 0), offsets[:, 1])
    lengths = np.where(distances < least, (least - distances) / 2 + _OVERSHOOT, 0)

    # Wide nodes part most quickly by moving up and down.
    angles = np.arctan2(offsets[:, 1] * (1 + reach / least), offsets[:, 0])
    moves = lengths[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    pushes = np.zeros_like(centres)
    np.add.at(pushes, one, moves)
    np.subtract.at(pushes, other, moves)
    return pushes
