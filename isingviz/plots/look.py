"""What a user chooses about a figure."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

COMMUNITIES = "communities"

Labels = Mapping[Hashable, str]
Colours = Mapping[Hashable, Hashable] | str
Layout = Mapping[Hashable, Sequence[float]]


@dataclass(frozen=True)
class Look:
    """The names, colours and places of a network's nodes. None leaves each to the figure.

    Attributes:
        labels: the user's short names for some variables.
        colours: the colour group of some variables, or "communities" to find the groups.
        layout: (x, y) for every variable, in any unit, as `iv.plots.layout` gives it.
    """

    labels: Labels | None = None
    colours: Colours | None = None
    layout: Layout | None = None
