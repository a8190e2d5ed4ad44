"""Sets of variables that are coupled more among themselves than with the rest."""

from dataclasses import replace
from itertools import combinations

import networkx as nx
import numpy as np

from isingviz.core.network import Network

# The Louvain method can stop at a local optimum, so the best of several runs is kept. The limits
# are on the work: a large network gets one run.
_MOST_RUNS = 20
_EDGES_IN_ALL_RUNS = 5000
_MOST_COUPLINGS = 2**15  # the strongest; a limit on the work, above the pairs of 250 variables


def communities(network: Network, *, most_runs: int = _MOST_RUNS) -> np.ndarray:
    """A label from 0 for each variable, in order of first appearance, and the same on every run.

    The partition has the highest modularity that the Louvain method finds (Blondel, Guillaume,
    Lambiotte and Lefebvre 2008). Couplings count by their size, so it does not matter which value
    of a variable is +1. Those too weak to be established count too, since they add up. A
    variable without couplings is a community of its own, as all are if nothing is established.
    """
    graph = _graph(network)
    if not graph.number_of_edges():
        return np.arange(len(graph))
    n_runs = int(np.clip(_EDGES_IN_ALL_RUNS // graph.number_of_edges(), 1, most_runs))
    partitions = [nx.community.louvain_communities(graph, seed=run) for run in range(n_runs)]
    best = max(partitions, key=lambda partition: nx.community.modularity(graph, partition))
    labels = np.empty(len(graph), np.int64)
    for label, members in enumerate(sorted(best, key=min)):
        labels[list(members)] = label
    return labels


def modularity(network: Network, labels: np.ndarray) -> float:
    """The share of all coupling that lies within these communities, less the share by chance."""
    graph = _graph(network)
    if not graph.number_of_edges():
        return 0.0
    partition = [np.flatnonzero(labels == label).tolist() for label in np.unique(labels)]
    return float(nx.community.modularity(graph, partition))


def _graph(network: Network) -> nx.Graph:
    """A larger term is shared out among its pairs, so that each member gets the term's size."""
    is_counted = (network.strength != 0) & network.established.any()
    couplings = replace(network, established=is_counted).strongest(_MOST_COUPLINGS)
    graph = nx.empty_graph(len(network.variables))
    for term, size in zip(couplings.terms, np.abs(couplings.strength).tolist(), strict=True):
        for pair in combinations(term, 2):
            earlier = graph.get_edge_data(*pair, default={"weight": 0.0})["weight"]
            graph.add_edge(*pair, weight=earlier + size / (len(term) - 1))
    return graph
