"""The parameters that a study estimates."""

import numpy as np

from isingviz.core.model import Model
from isingviz.core.subsets import find_terms, values_at
from isingviz.core.terms import pairwise_members, stacked
from isingviz.exact.ring import Ring


class Parameters:
    """A periodic chain's tied parameters, or any other model's terms and a field on every spin.

    Attributes:
        ring: the model as a periodic chain, or None if it is not one.
        model: the model, with a field of 0 on each spin that had none, unless it is a ring.
        first_terms: for each parameter, the position in `model` of its first term.
        ties: for each term of `model`, its parameter.
        true: the value of each parameter.
        is_field: for each parameter, whether it is a field.
        kinds: a mask of the parameters for each kind that a table averages over.
    """

    def __init__(self, model: Model) -> None:
        self.ring = Ring.of(model)
        self.model = _with_every_field(model) if self.ring is None else model
        _, self.first_terms, self.ties = np.unique(
            self.model.ties, return_index=True, return_inverse=True
        )
        self.true = self.model.values[self.first_terms]
        self.is_field = self.model.orders[self.first_terms] == 1
        if self.ring is None:
            kinds = {"fields": self.is_field, "couplings": ~self.is_field}
        else:
            kinds = {"all": np.ones_like(self.is_field)}
        self.kinds = {kind: marked for kind, marked in kinds.items() if marked.any()}

    def of(self, fitted: Model) -> np.ndarray:
        """Each parameter as a fit has it: the mean over its terms, with 0 for any that it lacks."""
        values = values_at(fitted.values, find_terms(self.model.members, fitted.members))
        return np.bincount(self.ties, values) / np.bincount(self.ties)


def with_terms_added(model: Model, members: np.ndarray) -> Model:
    """The model, untied, with those of these terms that it lacks at 0."""
    lacking = members[find_terms(members, model.members) < 0]
    return Model.from_members(
        stacked(model.members, lacking),
        np.append(model.values, np.zeros(len(lacking))),
        model.n_spins,
        names=model.names,
        layout=model.layout,
    )


def _with_every_field(model: Model) -> Model:
    no_pairs = np.empty((0, 2), np.int64)
    return with_terms_added(model, pairwise_members(np.arange(model.n_spins), no_pairs))
