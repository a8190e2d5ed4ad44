"""A known structure, however the user gives it."""

from typing import Any

import numpy as np

from isingviz.base.errors import InputError
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.names import Names, structure_positions
from isingviz.core.terms import sorted_members


def as_structure(structure: Any, names: Names) -> Model | None:
    """A model over the samples' spins, from a Model, a Fit, a networkx graph, or terms as tuples of labels."""
    if structure is None:
        return None
    model = _as_model(structure, names)
    if model.names == names:
        return model
    unnamed = tuple(range(len(names)))
    # Whole models of the same size match in order if one side has no names and the labels do not match.
    whole = isinstance(structure, Model | Fit)
    if (
        whole
        and model.n_spins == len(names)
        and unnamed in (model.names, names)
        and set(map(str, model.names)) != set(map(str, names))
    ):
        places = np.arange(len(names))
    else:
        places = structure_positions(model.names, names)
    members = sorted_members(np.append(places, -1)[model.members])
    return Model.from_members(members, model.values, len(names), names=names, ties=model.ties)


def _as_model(structure: Any, names: Names) -> Model:
    if isinstance(structure, Model | Fit):
        return structure.model if isinstance(structure, Fit) else structure
    if (
        getattr(structure, "shape", None) == (len(names),) * 2
        and len(names) > 2
        and np.isin(structure, (0, 1)).all()
    ):
        raise InputError(
            "structure takes pairs, not an adjacency matrix; pass np.argwhere(np.triu(matrix, 1))."
        )
    is_graph = hasattr(structure, "nodes")
    try:
        terms = [tuple(term) for term in (structure.edges() if is_graph else structure)]
        labels = (
            list(structure.nodes)
            if is_graph
            else list(dict.fromkeys(spin for term in terms for spin in term))
        )
    except TypeError:
        raise InputError(
            "structure must be a Model, a Fit, a networkx graph, or a list of pairs of spins."
        ) from None
    index = {label: position for position, label in enumerate(labels)}
    return Model(
        {tuple(sorted(index[spin] for spin in term)): 1.0 for term in terms}, names=labels or names
    )
