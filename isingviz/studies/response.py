"""How observables answer to couplings, and couplings to observables."""

from dataclasses import dataclass

import networkx as nx
import numpy as np

from isingviz.base.errors import InputError
from isingviz.base.job import Job
from isingviz.core.model import Model
from isingviz.exact.elimination import Elimination

_ROUNDING = 1e-14


@dataclass(frozen=True)
class Response:
    """Column k of `fisher` is how each term's mean moves with value k; `inverse` is the other way round.

    Terms are untied, and ordered so that neighbours in the model are near each other in the matrices. Entries
    that are zero but for rounding are zero.
    """

    model: Model
    fisher: np.ndarray
    inverse: np.ndarray


def response(model: Model, job: Job | None = None) -> Response:
    spins = _depth_first(model)
    rank = np.append(np.argsort(spins), -1)[model.members]
    order = np.lexsort([-model.orders, rank.max(axis=1)])
    model = Model.from_members(
        model.members[order],
        model.values[order],
        model.n_spins,
        names=model.names,
        layout=model.layout,
    )
    fisher = Elimination(model).fisher(job or Job())
    condition = np.linalg.cond(fisher)
    if not condition < 1e8:
        raise InputError(
            "The model is so cold that rounding would swamp its inverse Fisher matrix; lower beta."
        )
    inverse = np.linalg.inv(fisher)
    fisher[np.abs(fisher) < _ROUNDING] = 0
    inverse[np.abs(inverse) < _ROUNDING * condition * np.abs(inverse).max()] = 0
    return Response(model, fisher, inverse)


def _depth_first(model: Model) -> list[int]:
    graph = nx.empty_graph(model.n_spins)
    graph.add_edges_from(sorted((term[0], other) for term in model.terms for other in term[1:]))
    return list(nx.dfs_preorder_nodes(graph))
