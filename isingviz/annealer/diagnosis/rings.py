"""Finding a ring of qubits on a chip."""

from collections.abc import Mapping

import networkx as nx
import numpy as np

from isingviz.annealer.wiring import Wiring
from isingviz.base.errors import InputError, require_count

# Limits on the time of the search, which cannot tell a rare ring from none.
_MAX_LENGTH = 500
_MAX_STEPS = 200_000


def chordless_ring(wiring: Wiring, length: int) -> Wiring:
    """A cycle with no other coupler among its qubits, so that no other bias acts within it.

    Random walks are tried until one closes. Their seed is fixed, so a chip always gives one ring.
    """
    length = require_count("length", length, least=3, most=_MAX_LENGTH)
    graph = wiring.graph()
    rng = np.random.default_rng(0)
    n_steps = 0
    while n_steps < _MAX_STEPS:
        path = _walk(graph, length, rng)
        if len(path) == length:
            return wiring.within(wiring.qubits[position] for position in path)
        n_steps += len(path)
    raise InputError(
        f"No ring of {length} qubits was found on this chip; use a larger chip or another length."
    )


def _walk(graph: nx.Graph, length: int, rng: np.random.Generator) -> list[int]:
    """A chordless ring of this length, or the shorter path at which the walk got stuck."""
    start = int(rng.integers(len(graph)))
    distance_home = nx.single_source_shortest_path_length(graph, start, cutoff=length // 2)
    path = [start]
    while len(path) < length:
        choices = _next_qubits(graph, path, length, distance_home)
        if not choices:
            break
        path.append(choices[rng.integers(len(choices))])
    return path


def _next_qubits(
    graph: nx.Graph, path: list[int], length: int, distance_home: Mapping[int, int]
) -> list[int]:
    """The neighbours of the path's end that make no chord, and from which the ring can close."""
    n_left = length - len(path)
    # Only the second qubit and the last may touch the first, and they must.
    must_touch_start = len(path) == 1 or n_left == 1
    allowed_distances = range(1, 2) if must_touch_start else range(2, n_left + 1)
    interior = set(path[1:-1])
    return [
        qubit
        for qubit in graph[path[-1]]
        if qubit not in path
        and interior.isdisjoint(graph[qubit])
        and distance_home.get(qubit, length) in allowed_distances
    ]
