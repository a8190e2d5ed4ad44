"""Couplings and fields, drawn for a given list of edges."""

from collections.abc import Hashable, Sequence

import numpy as np

from isingviz.base.errors import InputError
from isingviz.core.model import Model
from isingviz.core.terms import pairwise_members
from isingviz.models.values import Values, checked_beta, draw, random_signs


def pairwise_model(
    n_spins: int,
    pairs: np.ndarray,
    rng: np.random.Generator,
    *,
    couplings: Values | np.ndarray,
    fields: Values | np.ndarray,
    glass: bool,
    beta: float,
    weak_edges: Sequence[float] = (),
    layout: np.ndarray | None = None,
    names: Sequence[Hashable] | None = None,
) -> Model:
    """A model with a coupling on each of `pairs`. The options are those of `lattice`.

    An array gives each coupling or field its own value. A field of 0 is no term. Seeded models
    depend on the order in which this draws from `rng`.
    """
    if len(weak_edges) > len(pairs):
        raise InputError(
            f"There are {len(weak_edges)} weak edges for a graph of {len(pairs)} edges."
        )
    beta = checked_beta(beta)
    coupling_values = beta * _given_or_drawn("couplings", couplings, len(pairs), rng)
    unit_fields = _given_or_drawn("fields", fields, n_spins, rng)
    if glass:
        coupling_values *= random_signs(len(pairs), rng)
    weakened = rng.choice(len(pairs), len(weak_edges), replace=False)
    coupling_values[weakened] = weak_edges

    with_field = np.flatnonzero(unit_fields)
    members = pairwise_members(with_field, pairs)
    values = np.concatenate([beta * unit_fields[with_field], coupling_values])
    return Model.from_members(members, values, n_spins, names=names, layout=layout)


def _given_or_drawn(
    name: str, values: Values | np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    if isinstance(values, np.ndarray) and values.shape == (count,):
        return values.astype(float)
    return draw(name, values, count, rng)
