"""Where to draw a chip's qubits, and those that are dead."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from isingviz.annealer.topologies import is_known, perfect_graph, unit_cell_layout
from isingviz.core.model import Model
from isingviz.core.subsets import find_terms
from isingviz.models.layouts import fitted, layout_of

_ROUNDING = 1e-9  # of a coordinate, so that a qubit on the border counts as inside


class ChipDrawing(NamedTuple):
    """Points within the square from -1 to 1.

    Attributes:
        qubits: the point of each working qubit.
        dead_labels, dead_qubits: the label and the point of each dead qubit amid the working ones.
        dead_couplers: the two ends of each dead coupler between working qubits.
    """

    qubits: np.ndarray
    dead_labels: list[Hashable]
    dead_qubits: np.ndarray
    dead_couplers: np.ndarray


def draw_chip(
    qubits: Sequence[Hashable], pairs: np.ndarray, topology: Mapping[str, Any] | None
) -> ChipDrawing:
    """By unit cell if the qubits belong to a known topology, and otherwise as any other graph."""
    if topology is not None and is_known(topology):
        perfect = perfect_graph(topology)
        if all(qubit in perfect for qubit in qubits):
            return _by_unit_cell(qubits, pairs, perfect)
    graph = Model.from_members(pairs, np.ones(len(pairs)), len(qubits))
    return ChipDrawing(layout_of(graph.network()), [], np.empty((0, 2)), np.empty((0, 2, 2)))


def _by_unit_cell(qubits: Sequence[Hashable], pairs: np.ndarray, perfect: nx.Graph) -> ChipDrawing:
    layout = unit_cell_layout(perfect)
    position_of = {qubit: position for position, qubit in enumerate(qubits)}

    # A problem may use only a corner of the chip, and what lies outside it is not dead.
    working = np.array([layout[qubit] for qubit in qubits])
    low = working.min(axis=0) - _ROUNDING
    high = working.max(axis=0) + _ROUNDING
    absent = (qubit for qubit in perfect if qubit not in position_of)
    dead = [qubit for qubit in absent if ((low <= layout[qubit]) & (layout[qubit] <= high)).all()]
    points = fitted(np.array([*working, *(layout[qubit] for qubit in dead)]))

    ends = [(position_of[one], position_of[other]) for one, other in perfect.subgraph(qubits).edges]
    designed_pairs = np.array(ends, np.int64).reshape(-1, 2)
    dead_pairs = designed_pairs[find_terms(designed_pairs, pairs) < 0]
    return ChipDrawing(
        qubits=points[: len(qubits)],
        dead_labels=dead,
        dead_qubits=points[len(qubits) :],
        dead_couplers=points[dead_pairs],
    )
