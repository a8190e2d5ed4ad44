"""Simulated inputs of many kinds, none of which the solvers were tuned to."""

import networkx as nx

import isingviz as iv
from isingviz.studies.trial import simulate

models = iv.models
# Each has a model and a sample count.
KINDS = {
    "10 spins": (
        lambda: models.random_regular(10, 3, glass=True, fields=(-0.3, 0.3), seed=7),
        2000,
    ),
    "strong couplings": (lambda: models.lattice(7, coupling=0.9, glass=True, seed=7), 20_000),
    "sparse spikes": (
        lambda: models.erdos_renyi(60, 2, coupling=(0.1, 0.3), fields=(-1.6, -1.2), seed=7),
        50_000,
    ),
    "dense and weak": (
        lambda: models.from_graph(nx.complete_graph(60), coupling=(-0.1, 0.1), seed=7),
        10_000,
    ),
    "hubs": (
        lambda: models.from_graph(
            nx.barabasi_albert_graph(120, 1, seed=7), coupling=0.35, glass=True, seed=7
        ),
        10_000,
    ),
    "counted rows": (
        lambda: models.lattice(4, coupling=0.5, glass=True, fields=(-0.3, 0.3), seed=7),
        1_000_000,
    ),
    "2,000 spins": (
        lambda: models.random_regular(2000, 3, coupling=0.35, glass=True, seed=7),
        5000,
    ),
}


def samples_of(kind, share=1.0):
    build, n_samples = KINDS[kind]
    return simulate(build(), int(share * n_samples), 3)
