"""An order in which to eliminate spins that keeps the tables small.

Eliminating a spin joins its remaining neighbours, its separator, to each other, and needs a table
with an entry for each of their states.
"""

import hashlib
import heapq
from collections import deque
from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import numpy as np

from isingviz.base.errors import InputError
from isingviz.core.model import Model

_Graph = list[set[int]]  # the neighbours of each spin

_MAX_TABLE_ENTRIES = 2**25  # 256 MiB of conditional probabilities
_CHEAP_ENTRIES_PER_SPIN = 2**10  # an order this cheap ends the search for a better one
_MAX_DEGREE_FOR_FILL = 32  # a limit on the time to count missing edges, which is quadratic

# Failing is slow, and the same graph often returns with other values.
_recent_failures: deque[tuple] = deque(maxlen=64)


class Ordering(NamedTuple):
    spins: list[int]  # in the order of elimination
    separators: list[set[int]]  # each one's neighbours at the time it is eliminated
    n_entries: int  # in all tables together


def find_ordering(model: Model, max_entries: int = _MAX_TABLE_ENTRIES) -> Ordering | None:
    """The best of three greedy orders, or None if each needs more than `max_entries` entries."""
    digest = hashlib.sha256(model.members.tobytes()).digest()
    key = (model.n_spins, max_entries, model.members.shape, digest)
    if key in _recent_failures:
        return None
    graph = _interaction_graph(model, max_entries)
    best = None if graph is None else _best_greedy(graph, max_entries)
    if best is None:
        _recent_failures.append(key)
    return best


def required_ordering(model: Model) -> Ordering:
    """As `find_ordering`, but a model that has none is an `InputError`."""
    ordering = find_ordering(model)
    if ordering is None:
        raise InputError("The treewidth of this model is too large for an exact calculation.")
    return ordering


def perfect_ordering(model: Model) -> Ordering | None:
    """An order that never joins two spins, which exists if and only if the graph is chordal."""
    graph = _interaction_graph(model, _MAX_TABLE_ENTRIES)
    if graph is None:
        return None
    return _greedy(graph, _fill_in, _MAX_TABLE_ENTRIES, max_score=0)


def forest_ordering(model: Model) -> Ordering | None:
    """From the leaves inwards, or None if the model is no forest."""
    ordering = perfect_ordering(model)
    if ordering is None or max(map(len, ordering.separators)) > 1:
        return None
    return ordering


def _interaction_graph(model: Model, max_entries: int) -> _Graph | None:
    """Which spins share a term, or None if that plainly needs more than `max_entries` entries."""
    n_spins = model.n_spins
    if 2 ** (model.order - 1) > max_entries:
        return None
    codes = []
    for first, second in combinations(model.members.T, 2):
        is_pair = second >= 0
        codes.append(np.unique((first * n_spins + second)[is_pair]))
    pairs = np.unique(np.concatenate(codes))
    # Each pair lies in a separator, and no separator may exceed log2(max_entries) spins.
    if len(pairs) > n_spins * np.log2(max_entries):
        return None
    lower, upper = np.divmod(pairs, n_spins)
    graph: _Graph = [set() for _ in range(n_spins)]
    for i, j in zip(lower.tolist(), upper.tolist(), strict=True):
        graph[i].add(j)
        graph[j].add(i)
    return graph


def _best_greedy(graph: _Graph, max_entries: int) -> Ordering | None:
    """Try the heuristics from the quickest to the slowest, until one is cheap enough."""
    best = None
    for score in (_degree, _position, _fill_in):
        copy = [set(neighbours) for neighbours in graph]
        ordering = _greedy(copy, score, max_entries)
        if ordering is None:
            continue
        best = ordering
        max_entries = best.n_entries
        if best.n_entries <= _CHEAP_ENTRIES_PER_SPIN * len(graph):
            break
    return best


def _degree(graph: _Graph, spin: int) -> int:
    return len(graph[spin])


def _position(graph: _Graph, spin: int) -> int:
    """Row by row, which is best on a lattice."""
    return spin


def _fill_in(graph: _Graph, spin: int) -> int:
    """The number of edges that eliminating the spin would add; for a hub, a bound on it."""
    neighbours = graph[spin]
    if len(neighbours) > _MAX_DEGREE_FOR_FILL:
        return len(neighbours) ** 2
    # No neighbour is adjacent to itself, and a missing edge is seen from both of its ends.
    return sum(len(neighbours - graph[other]) - 1 for other in neighbours) // 2


def _greedy(
    graph: _Graph, score: Callable[[_Graph, int], int], max_entries: int, max_score: float = np.inf
) -> Ordering | None:
    """Always eliminate the spin of least `score`. This uses up `graph`."""
    scores: list[int | None] = []  # None once the spin is eliminated
    queue = []
    for spin in range(len(graph)):
        first_score = score(graph, spin)
        scores.append(first_score)
        queue.append((first_score, spin))
    heapq.heapify(queue)
    spins = []
    n_entries = 0
    while queue:
        queued_score, spin = heapq.heappop(queue)
        if queued_score != scores[spin]:
            continue  # a later entry of the queue has replaced this one
        separator = graph[spin]
        n_entries += 1 << len(separator)
        if n_entries > max_entries or queued_score > max_score:
            return None
        spins.append(spin)
        scores[spin] = None
        for other in separator:
            graph[other] |= separator
            graph[other] -= {other, spin}
        for other in separator:
            new_score = score(graph, other)
            if new_score != scores[other]:
                scores[other] = new_score
                heapq.heappush(queue, (new_score, other))
    return Ordering(spins, [graph[spin] for spin in spins], n_entries)
