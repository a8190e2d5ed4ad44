"""A known structure, however the user gives it."""

from typing import Any

import numpy as np

from isingviz.base.errors import InputError
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.names import Names, is_unnamed, structure_positions
from isingviz.core.terms import sorted_members


def as_structure(structure: Any, names: Names) -> Model | None:
    """A model over the spins `names`, from a Model, a Fit, a networkx graph or a list of terms."""
    if structure is None:
        return None
    is_model = isinstance(structure, Model | Fit)
    model = Fit.of(structure).claimed_model if is_model else _model_of_terms(structure, names)
    if model.names == names:
        return model
    if is_model and _match_in_order(model.names, names):
        positions = np.arange(len(names))
    else:
        positions = structure_positions(model.names, names)
    # The last entry keeps the -1 that pads `members`.
    members = sorted_members(np.append(positions, -1)[model.members])
    return Model.from_members(members, model.values, len(names), names=names, ties=model.ties)


def _match_in_order(own: Names, wanted: Names) -> bool:
    """Whether there are as many on each side, one side has no names, and the labels differ."""
    if len(own) != len(wanted) or not (is_unnamed(own) or is_unnamed(wanted)):
        return False
    return set(map(str, own)) != set(map(str, wanted))


def _model_of_terms(structure: Any, names: Names) -> Model:
    """Of a graph or a list of terms, over the spins that it names."""
    if _is_adjacency_matrix(structure, len(names)):
        raise InputError(
            "structure takes pairs, not an adjacency matrix; pass np.argwhere(np.triu(matrix, 1))."
        )
    try:
        if hasattr(structure, "nodes"):
            terms = list(structure.edges())
            labels = list(structure.nodes)
        else:
            terms = [tuple(term) for term in structure]
            labels = list(dict.fromkeys(spin for term in terms for spin in term))
    except TypeError:
        raise InputError(
            "structure must be a Model, a Fit, a networkx graph, or a list of pairs of spins."
        ) from None
    position_of = {label: position for position, label in enumerate(labels)}
    numbered = [tuple(sorted(position_of[spin] for spin in term)) for term in terms]
    return Model(dict.fromkeys(numbered, 1.0), names=labels or names)


def _is_adjacency_matrix(structure: Any, n_spins: int) -> bool:
    """A 2 x 2 array is taken for two pairs."""
    is_square = getattr(structure, "shape", None) == (n_spins, n_spins)
    return is_square and n_spins > 2 and bool(np.isin(structure, (0, 1)).all())
