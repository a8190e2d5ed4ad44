"""The textbook example of correlation without coupling."""

from typing import Any

import networkx as nx

from isingviz.core.model import Model
from isingviz.models.graphs import from_graph

_PLACES = {
    "clouds": (-2, 2),
    "hot day": (2, 2),
    "rain": (-2, 0),
    "sprinkler": (2, 0),
    "wet lawn": (0, -2),
}
_COUPLINGS = [
    ("clouds", "rain", 1.2),
    ("rain", "wet lawn", 1.0),
    ("hot day", "sprinkler", 0.7),
    ("sprinkler", "wet lawn", 0.45),
]


def garden(**options: Any) -> Model:
    """Clouds bring rain, a hot day brings the sprinkler, and both wet the lawn. `options` are as for `from_graph`."""
    graph = nx.Graph()
    graph.add_nodes_from((name, {"pos": place}) for name, place in _PLACES.items())
    graph.add_weighted_edges_from(_COUPLINGS)
    return from_graph(graph, **options)
