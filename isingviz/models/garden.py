"""The textbook example of correlation without coupling."""

from collections.abc import Sequence

import networkx as nx

from isingviz.base.seeds import Seed
from isingviz.core.model import Model
from isingviz.models.graphs import from_graph
from isingviz.models.values import Values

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


def garden(
    *,
    coupling: Values | None = None,
    fields: Values | None = None,
    glass: bool = False,
    weak_edges: Sequence[float] = (),
    beta: float = 1.0,
    seed: Seed = None,
) -> Model:
    """Clouds bring rain, a hot day brings the sprinkler, and both wet the lawn.

    Args:
        coupling: one number or a range (low, high), in place of the garden's own couplings.
        fields: one number or a range. By default there are none.
        glass, weak_edges, beta, seed: as for `lattice`.
    """
    graph = nx.Graph()
    for name, place in _PLACES.items():
        graph.add_node(name, pos=place)
    graph.add_weighted_edges_from(_COUPLINGS)
    return from_graph(
        graph,
        coupling=coupling,
        fields=fields,
        glass=glass,
        weak_edges=weak_edges,
        beta=beta,
        seed=seed,
    )
