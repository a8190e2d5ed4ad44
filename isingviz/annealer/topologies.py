"""D-Wave's families of hardware graphs.

A topology is described as in a sampler's properties: {"type": "chimera", "shape": [4, 4, 4]}.
"""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from isingviz.base.errors import require_count

_TILE = 4  # qubits on each side of a Chimera cell, and Zephyr's tile parameter, on real chips


class ChipFamily(NamedTuple):
    """The sizes of one family of chips.

    Attributes:
        smallest: the least size that has any qubit.
        largest: a limit on the graph that a size, perhaps from a file, can make us build.
        n_sides: how many times the size stands at the start of the shape.
        tile: the rest of the shape.
    """

    smallest: int
    largest: int
    n_sides: int
    tile: tuple[int, ...]

    def shape(self, size: int) -> list[int]:
        return [size] * self.n_sides + list(self.tile)

    @property
    def shape_length(self) -> int:
        return self.n_sides + len(self.tile)


CHIP_FAMILIES = {
    "chimera": ChipFamily(smallest=1, largest=32, n_sides=2, tile=(_TILE,)),
    "pegasus": ChipFamily(smallest=2, largest=16, n_sides=1, tile=()),
    "zephyr": ChipFamily(smallest=1, largest=15, n_sides=1, tile=(_TILE,)),
}
_LONGEST_SHAPE = max(family.shape_length for family in CHIP_FAMILIES.values())


def is_known(topology: Mapping[str, Any]) -> bool:
    """Whether `perfect_graph` can build it. The description may come from any file."""
    kind = topology.get("type")
    shape = topology.get("shape")
    has_family = isinstance(kind, str) and kind in CHIP_FAMILIES
    has_shape = isinstance(shape, list | tuple) and 0 < len(shape) <= _LONGEST_SHAPE
    return has_family and has_shape


def perfect_graph(topology: Mapping[str, Any]) -> nx.Graph:
    """The graph of a known topology, without defects."""
    import dwave.graphs  # slow to import

    kind = topology["type"]
    family = CHIP_FAMILIES[kind]
    sizes = [
        require_count(f"The size of a {kind} chip", size, most=family.largest)
        for size in topology["shape"]
    ]
    build = getattr(dwave.graphs, f"{kind}_graph")
    return build(*sizes[: family.shape_length])


def unit_cell_layout(graph: nx.Graph) -> Mapping[Hashable, np.ndarray]:
    """Where D-Wave draws each qubit of a `perfect_graph`."""
    import dwave.graphs  # slow to import

    lay_out = getattr(dwave.graphs, f"{graph.graph['family']}_layout")
    return lay_out(graph)
