"""An order in which to eliminate spins that keeps the tables small."""

import hashlib
import heapq
from collections import deque
from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import numpy as np

from isingviz.base.errors import InputError
from isingviz.core.model import Model

Graph = list[set[int]]

MAX_TABLE_ENTRIES = 2**25
_CHEAP_ENTRIES_PER_SPIN = 2**10
_too_wide: deque[tuple] = deque(
    maxlen=64
)  # failing is slow, and the same graph often returns with other values


class Ordering(NamedTuple):
    spins: list[int]
    separators: list[set[int]]  # each spin's neighbours at the time it goes
    n_entries: int


def find_ordering(model: Model, max_entries: int = MAX_TABLE_ENTRIES) -> Ordering | None:
    """The best of three heuristics, or None if each needs more than `max_entries` table entries."""
    key = (
        model.n_spins,
        max_entries,
        model.members.shape,
        hashlib.sha256(model.members.tobytes()).digest(),
    )
    if _too_wide.count(key):
        return None
    graph, best = _graph(model, max_entries), None
    for score in (_degree, _index, _fill) if graph else ():
        best = (
            _greedy([set(near) for near in graph], score, best.n_entries if best else max_entries)
            or best
        )
        if best and best.n_entries <= _CHEAP_ENTRIES_PER_SPIN * model.n_spins:
            break
    if best is None:
        _too_wide.append(key)
    return best


def required_ordering(model: Model) -> Ordering:
    if ordering := find_ordering(model):
        return ordering
    raise InputError("The treewidth of this model is too large for an exact calculation.")


def perfect_ordering(model: Model) -> Ordering | None:
    """An order that never joins two spins, which exists if and only if the graph is chordal."""
    graph = _graph(model, MAX_TABLE_ENTRIES)
    return _greedy(graph, _fill, MAX_TABLE_ENTRIES, max_score=0) if graph else None


def forest_ordering(model: Model) -> Ordering | None:
    """From the leaves inwards, or None if the model is no forest."""
    ordering = perfect_ordering(model)
    return ordering if ordering and max(map(len, ordering.separators)) <= 1 else None


def _graph(model: Model, max_entries: int) -> Graph:
    """Which spins share a term; empty if that is plainly too wide."""
    if 2 ** (model.order - 1) > max_entries:
        return []
    codes = []
    for first, second in combinations(model.members.T, 2):
        codes.append(np.unique((first * model.n_spins + second)[second >= 0]))
    pairs = np.unique(np.concatenate(codes))
    if len(pairs) > model.n_spins * np.log2(max_entries):
        return []
    graph: Graph = [set() for _ in range(model.n_spins)]
    for i, j in zip(*np.array(np.divmod(pairs, model.n_spins)).tolist(), strict=True):
        graph[i].add(j)
        graph[j].add(i)
    return graph


def _degree(graph: Graph, spin: int) -> int:
    return len(graph[spin])


def _index(graph: Graph, spin: int) -> int:
    """Row by row, which is best on a lattice."""
    return spin


def _fill(graph: Graph, spin: int) -> int:
    near = graph[spin]
    return (
        len(near) ** 2
        if len(near) > 32
        else sum(len(near - graph[other]) - 1 for other in near) // 2
    )


def _greedy(
    graph: Graph, score: Callable[[Graph, int], int], max_entries: int, max_score: float = np.inf
) -> Ordering | None:
    scores = [score(graph, spin) for spin in range(len(graph))]
    queue = [(value, spin) for spin, value in enumerate(scores)]
    heapq.heapify(queue)
    spins, n_entries = [], 0
    while queue:
        value, spin = heapq.heappop(queue)
        if value != scores[spin]:
            continue
        near = graph[spin]
        n_entries += 1 << len(near)
        if n_entries > max_entries or value > max_score:
            return None
        spins.append(spin)
        scores[spin] = -1
        for other in near:
            graph[other] |= near
            graph[other] -= {other, spin}
        for other in near:
            if (new := score(graph, other)) != scores[other]:
                scores[other] = new
                heapq.heappush(queue, (new, other))
    return Ordering(spins, [graph[spin] for spin in spins], n_entries)
