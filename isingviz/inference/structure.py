"""A known structure, however the user gives it."""

from typing import Any

import numpy as np

from isingviz.core.errors import InputError
from isingviz.core.model import Model
from isingviz.core.names import Names, positions


def as_structure(structure: Any, names: Names) -> Model | None:
    """A model over the samples' spins, from a model, a networkx graph, or pairs of labels or indices."""
    if structure is None:
        return None
    if isinstance(structure, Model):
        return _reordered(structure, names)
    position: dict[Any, int] = {name: index for index, name in enumerate(names)}
    try:
        terms = [
            tuple(term)
            for term in (structure.edges() if hasattr(structure, "nodes") else getattr(structure, "edges", structure))
        ]
        spins = {spin for term in terms for spin in term}
    except TypeError:
        raise InputError("structure must be a Model, a networkx graph, or a list of pairs of spins.") from None
    if not spins <= position.keys() and all(isinstance(spin, int | np.integer) for spin in spins):
        position = {index: index for index in range(len(names))}
    for spin in spins - position.keys():
        raise InputError(f"The structure names the spin {spin!r}, which the samples lack.")
    return Model({tuple(sorted(position[spin] for spin in term)): 1.0 for term in terms}, names=names)


def _reordered(model: Model, names: Names) -> Model:
    if model.names == names:
        return model
    beyond = len(names)
    members = np.sort(np.append(positions(model.names, names, "structure"), beyond)[model.members], axis=1)
    members[members == beyond] = -1
    return Model.from_members(members, model.values, len(names), names=names, ties=model.ties)
