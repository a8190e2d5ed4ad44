"""A fit in the forms that other tools take."""

from collections import defaultdict
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd

from isingviz.base.errors import InputError
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.names import Names
from isingviz.core.network import Z_95, Network
from isingviz.core.terms import Term

_MOST_SUBSETS = 10**7  # of all terms together: a limit on the work of recoding
_PAIR_TO_ZERO_ONE = 4  # since s s' = (2x - 1)(2x' - 1) = 4 x x' + smaller terms
_INDEX_LETTERS = "ijklmn"


def edge_table(fit: Fit | Model, *, all_couplings: bool = False) -> pd.DataFrame:
    """A row for each established coupling, strongest first, as in `fit.network.strongest()`.

    Args:
        fit: a Fit or a Model.
        all_couplings: list the weaker couplings of the model too, with a column `established`.
            They are never `reliable`.

    Returns:
        A table whose index (i, j) has the positions of the variables, and whose columns `spin_1`
        and `spin_2` have their names. Larger terms add the levels k, l, ... and the columns
        `spin_3`, `spin_4`, ..., which smaller terms fill with -1 and "". `coupling` is in +-1
        coding. A fit with errors adds `stderr`, the 95% interval from `low` to `high`, and whether
        that is `reliable`. A model of pairs alone adds `coupling_01`, in 0/1 coding.
        `smallest_cell` counts the samples in the rarest state of a pair, and is -1 for the rest.
    """
    network = Fit.of(fit).network
    listed = _by_size(network) if all_couplings else network.strongest()
    members = listed.members[:, : listed.order]
    table = pd.DataFrame(spin_columns(members, network.names), _index(members), dtype=object)
    table["coupling"] = listed.strength
    if listed.stderr is not None:
        table["stderr"] = listed.stderr
        table["low"] = listed.strength - Z_95 * listed.stderr
        table["high"] = listed.strength + Z_95 * listed.stderr
        table["reliable"] = listed.reliable & listed.established
    if network.order == 2:
        table["coupling_01"] = _PAIR_TO_ZERO_ONE * listed.strength
    if listed.smallest_cells is not None:
        table["smallest_cell"] = listed.smallest_cells
    if all_couplings:
        table["established"] = listed.established
    return table


def with_weak_couplings(edges: pd.DataFrame, fit: Fit) -> pd.DataFrame:
    """The fit's table of all couplings, with the further columns of `edges`, such as a bootstrap's.

    Those columns are NaN for the couplings that are not established.
    """
    table = edge_table(fit, all_couplings=True)
    places = fit.network.strongest().find(_by_size(fit.network).members)
    for column in edges.columns.difference(table.columns, sort=False):
        table[column] = edges[column].reset_index(drop=True).reindex(places).to_numpy()
    return table


def _by_size(network: Network) -> Network:
    return network.take(np.argsort(-np.abs(network.strength), kind="stable"))


def effect_table(fit: Fit) -> pd.DataFrame:
    """`fit.effects` with each 95% interval from `low` to `high`, the clearest effect first.

    Those that cannot be measured come last.
    """
    table = fit.effects
    if table is None:
        raise InputError("This fit has no effects, since it allowed for no group or covariate.")
    half_widths = Z_95 * table.stderr
    table = table.assign(low=table.effect - half_widths, high=table.effect + half_widths)
    clearness = ((table.effect / table.stderr).abs() * table.reliable).to_numpy()
    return table.iloc[np.argsort(-clearness, kind="stable")].reset_index(drop=True)


def to_networkx(result: Fit | Model) -> nx.Graph:
    """The graph of a Fit or a Model of pairs, as `iv.models.from_graph` takes it.

    Nodes have a `field` and edges a `weight`, in +-1 coding. Edges have the other columns of
    `edge_table` too.
    """
    fit = Fit.of(result)
    network = fit.network
    if network.order > 2:
        raise InputError("A graph holds pairs only, and this model has larger terms.")
    graph = nx.Graph(coding="-1/+1")
    for name, field in zip(network.names, network.fields.tolist(), strict=True):
        graph.add_node(name, field=field)
    for edge in edge_table(fit).rename(columns={"coupling": "weight"}).to_dict("records"):
        one = edge.pop("spin_1")
        other = edge.pop("spin_2")
        graph.add_edge(one, other, **edge)
    return graph


def term_table(fit: Fit | Model) -> pd.DataFrame:
    """A row for each term of the model, fields too.

    Args:
        fit: a Fit or a Model.

    Returns:
        A table in which `value` and `stderr` are in +-1 coding. It has `parameter` if some terms
        share one, and `value_01`, in 0/1 coding, if that coding needs no further terms.
    """
    fit = Fit.of(fit)
    model = fit.model
    table = pd.DataFrame(spin_columns(model.members, model.names), dtype=object)
    table.insert(0, "term", np.where(model.orders == 1, "field", "coupling"))
    table["value"] = model.values
    if len(set(model.ties)) < len(model.ties):
        table["parameter"] = model.ties
    if fit.stderr is not None:
        table["stderr"] = fit.stderr.values
    if fit.established is not None:
        table["established"] = fit.established
    if _can_recode(model):
        recoded = zero_one_terms(model)
        if len(recoded) == len(table):
            table["value_01"] = [recoded[term] for term in model.terms]
    return table


def zero_one_terms(model: Model) -> dict[Term, float]:
    """The same distribution as P(x) ~ exp(sum of value * product of x), for x = 0 or 1.

    With s = 2x - 1, each term adds to every subset of its spins.
    """
    if not _can_recode(model):
        raise InputError("The terms of this model are too large to expand in 0/1 coding.")
    recoded: dict[Term, float] = defaultdict(float)
    for term, value in model.terms.items():
        for size in range(1, len(term) + 1):
            share = value * 2**size * (-1) ** (len(term) - size)
            for subset in combinations(term, size):
                recoded[subset] += share
    return dict(recoded)


def spin_columns(members: np.ndarray, names: Names) -> dict[str, np.ndarray]:
    """The columns spin_1, spin_2, ... that name each term's spins. The padding is left blank."""
    # A Series keeps a name that is a tuple in one cell. The padding, -1, picks the last item.
    cells = pd.Series([*names, ""], dtype=object).to_numpy()
    return {f"spin_{place}": cells[spins] for place, spins in enumerate(members.T, start=1)}


def _index(members: np.ndarray) -> pd.MultiIndex:
    width = members.shape[1]
    levels = list(_INDEX_LETTERS[:width])
    levels += [f"i_{place}" for place in range(len(levels) + 1, width + 1)]
    return pd.MultiIndex.from_arrays(list(members.T), names=levels)


def _can_recode(model: Model) -> bool:
    return bool((2.0**model.orders).sum() <= _MOST_SUBSETS)
