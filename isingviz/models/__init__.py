"""Families of models.

Every family takes `fields`, `glass` for random signs, an inverse temperature `beta` that multiplies
all terms, and a `seed`. Fields and couplings are one number, or a pair (low, high) to draw each of
them from uniformly. `catalogue` lists those that the command and the pages offer.
"""

from isingviz.models.chains import chain
from isingviz.models.cliques import from_cliques
from isingviz.models.garden import garden
from isingviz.models.graphs import erdos_renyi, from_graph, lattice, random_regular, tree

__all__ = [
    "chain",
    "erdos_renyi",
    "from_cliques",
    "from_graph",
    "garden",
    "lattice",
    "random_regular",
    "tree",
]
