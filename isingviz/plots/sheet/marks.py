"""What a sheet holds. Lengths are in points, 72 to the inch, and y points up."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

NOTE_SIZE = 8.0  # of the text in the legend and the key
NAME_INK = "#14181d"
DASH = 3.75
DASH_GAP = 2.25
_HALF_TURN = np.linspace(-np.pi / 2, np.pi / 2, 17)
_RIGHT_END = np.column_stack([np.cos(_HALF_TURN), np.sin(_HALF_TURN)])


class Line(NamedTuple):
    """`tip` is the text of its tooltip."""

    points: np.ndarray
    colour: str
    width: float
    is_dashed: bool = False
    opacity: float = 1.0
    tip: str = ""


class Shape(NamedTuple):
    points: np.ndarray
    fill: str
    outline: str
    tip: str = ""


class Text(NamedTuple):
    x: float
    y: float
    text: str


@dataclass
class Sheet:
    """Marks, from the bottom layer to the top one.

    Attributes:
        name_size: the size of the text in `names`.
        left, right, bottom, top: its borders.
        lines: the couplings, and their samples in the legend.
        symbols: the dots on lines, the squares of larger terms, and the legend's swatches.
        nodes: one for each variable.
        names: one at the centre of each node.
        notes: the text of the legend and the key, each by its left end.
    """

    name_size: float
    left: float = 0.0
    right: float = 0.0
    bottom: float = 0.0
    top: float = 0.0
    lines: list[Line] = field(default_factory=list)
    symbols: list[Shape] = field(default_factory=list)
    nodes: list[Shape] = field(default_factory=list)
    names: list[Text] = field(default_factory=list)
    notes: list[Text] = field(default_factory=list)

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    def layers(self) -> dict[str, list[Any]]:
        """The marks that are drawn alike, from the bottom up, under the name of their source."""
        return {
            "solid": [line for line in self.lines if not line.is_dashed],
            "dashed": [line for line in self.lines if line.is_dashed],
            "symbols": self.symbols,
            "outlines": self.nodes,
            "nodes": self.names,
            "labels": self.notes,
        }


def capsule(centre: np.ndarray, radius: float, reach: float = 0.0) -> np.ndarray:
    """The outline of a circle whose halves are each moved sideways by `reach`."""
    right_end = radius * _RIGHT_END + (reach, 0)
    return centre + np.concatenate([right_end, -right_end])


def square(centre: np.ndarray, half_side: float) -> np.ndarray:
    return centre + half_side * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
