"""How observables answer to couplings, and couplings to observables."""

from dataclasses import dataclass

import networkx as nx
import numpy as np

from isingviz.base.errors import InputError
from isingviz.base.job import Job
from isingviz.core.model import Model
from isingviz.core.subsets import values_at
from isingviz.exact.elimination import Elimination

_ROUNDING = 1e-14  # some fifty times the precision of float64
_MAX_CONDITION = 1e8  # beyond which the inverse keeps fewer than half of float64's digits


@dataclass(frozen=True)
class Response:
    """A model's linear response. Entries that are zero but for rounding are zero.

    Attributes:
        model: untied, with its terms ordered so that neighbours are near each other.
        fisher: column k is how the mean of each term moves with the value of term k.
        inverse: column k is how the value of each term moves with the mean of term k.
    """

    model: Model
    fisher: np.ndarray
    inverse: np.ndarray


def response(model: Model, job: Job | None = None) -> Response:
    """The exact Fisher matrix of a model, and its inverse."""
    model = _with_neighbours_together(model)
    fisher = Elimination(model).fisher(job or Job())
    condition = np.linalg.cond(fisher)
    if not condition < _MAX_CONDITION:
        raise InputError(
            "The model is so cold that rounding would swamp its inverse Fisher matrix; lower beta."
        )
    inverse = np.linalg.inv(fisher)
    inverse_rounding = _ROUNDING * condition * np.abs(inverse).max()
    fisher[np.abs(fisher) < _ROUNDING] = 0
    inverse[np.abs(inverse) < inverse_rounding] = 0
    return Response(model, fisher, inverse)


def _with_neighbours_together(model: Model) -> Model:
    """The terms by their last spin in a depth-first walk, and the larger ones first among those."""
    visit_of_spin = np.argsort(_depth_first(model))
    last_visit = values_at(visit_of_spin, model.members, absent=-1).max(axis=1)
    order = np.lexsort([-model.orders, last_visit])
    return Model.from_members(
        model.members[order],
        model.values[order],
        model.n_spins,
        names=model.names,
        layout=model.layout,
    )


def _depth_first(model: Model) -> list[int]:
    graph = nx.empty_graph(model.n_spins)
    edges = [(first, other) for first, *others in model.terms for other in others]
    graph.add_edges_from(sorted(edges))
    return list(nx.dfs_preorder_nodes(graph))
