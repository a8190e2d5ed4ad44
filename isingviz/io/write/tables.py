"""A fit in the forms that other tools take."""

from collections import defaultdict
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd

from isingviz.base.errors import InputError
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.terms import Term

_MAX_SUBSETS = 10**7


def zero_one_terms(model: Model) -> dict[Term, float]:
    """The same distribution as P(x) ~ exp(sum of value * product of x), for x = 0 or 1 in place of -1 or +1."""
    if (2.0**model.orders).sum() > _MAX_SUBSETS:
        raise InputError("The terms of this model are too large to expand in 0/1 coding.")
    result: dict[Term, float] = defaultdict(float)
    for term, value in model.terms.items():
        for size in range(1, len(term) + 1):
            for part in combinations(term, size):
                result[part] += value * 2**size * (-1) ** (len(term) - size)
    return dict(result)


def term_table(fit: Fit) -> pd.DataFrame:
    """A row for each term. `value` is in +-1 coding; `value_01` is in 0/1 coding, if that needs no further terms."""
    model = fit.model
    labels = pd.Series([*model.names, ""], dtype=object).to_numpy()
    table = pd.DataFrame(
        {f"spin_{k + 1}": labels[spins] for k, spins in enumerate(model.members.T)}, dtype=object
    )
    table.insert(0, "term", np.where(model.orders == 1, "field", "coupling"))
    table["value"] = model.values
    if len(set(model.ties)) < len(model.ties):
        table["parameter"] = model.ties
    if fit.stderr is not None:
        table["stderr"] = fit.stderr.values
    if (2.0**model.orders).sum() <= _MAX_SUBSETS and len(recoded := zero_one_terms(model)) == len(
        table
    ):
        table["value_01"] = [recoded[term] for term in model.terms]
    return table


def edge_table(fit: Fit) -> pd.DataFrame:
    """A row for each edge, strongest first, indexed by its pair (i, j), with its 95% interval if the fit has errors."""
    model = fit.model
    kept = np.flatnonzero((model.orders == 2) & (model.values != 0))
    kept = kept[np.argsort(-np.abs(model.values[kept]), kind="stable")]
    (i, j), values, names = (
        model.members[kept, :2].T,
        model.values[kept],
        pd.Series(model.names, dtype=object).to_numpy(),
    )
    table = pd.DataFrame(
        {"spin_1": names[i], "spin_2": names[j]},
        pd.MultiIndex.from_arrays([i, j], names=["i", "j"]),
        dtype=object,
    )
    table["coupling"] = values
    if fit.stderr is not None:
        errors = fit.stderr.values[kept]
        table = table.assign(stderr=errors, low=values - 1.96 * errors, high=values + 1.96 * errors)
        table["reliable"] = ~table.index.isin(
            [term for term in fit.unreliable if len(term) == 2] or [(-1, -1)]
        )
    return table.assign(coupling_01=4 * values) if model.order <= 2 else table


def to_networkx(result: Fit | Model) -> nx.Graph:
    """Nodes have a `field` and edges a `weight`, in +-1 coding, as `iv.models.from_graph` takes them."""
    fit = result if isinstance(result, Fit) else Fit(result, "given", 0)
    if fit.model.order > 2:
        raise InputError("A graph holds pairs only, and this model has larger terms.")
    table = edge_table(fit).rename(columns={"coupling": "weight"})
    graph = nx.Graph(coding="-1/+1")
    graph.add_nodes_from(
        (name, {"field": field})
        for name, field in zip(fit.model.names, fit.model.h.tolist(), strict=True)
    )
    graph.add_edges_from(
        (row.pop("spin_1"), row.pop("spin_2"), row) for row in table.to_dict("records")
    )
    return graph
