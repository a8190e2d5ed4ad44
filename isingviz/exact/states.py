"""Small models, by listing all their states. Bit i of a state is set where spin i is -1."""

from collections.abc import Collection

import numpy as np
from scipy import special

from isingviz.base.errors import InputError
from isingviz.core.model import Model
from isingviz.core.rows import Rows
from isingviz.core.samples import Samples
from isingviz.core.subsets import subset_members
from isingviz.kernels.elimination import walsh_hadamard

MAX_ENUMERATED_SPINS = 20


def transform(tables: np.ndarray) -> np.ndarray:
    """The Walsh-Hadamard transform along the last axis."""
    result = np.array(tables, float, order="C")
    walsh_hadamard(result.reshape(-1), result.shape[-1])
    return result


def log_weights(model: Model) -> np.ndarray:
    if model.n_spins > MAX_ENUMERATED_SPINS:
        raise InputError(
            f"Listing all states is limited to {MAX_ENUMERATED_SPINS} spins, and the model has {model.n_spins}."
        )
    masks = np.where(model.members < 0, 0, 1 << np.maximum(model.members, 0)).sum(axis=1)
    return transform(np.bincount(masks, model.values, 2**model.n_spins))


def histogram(model: Model, n_samples: int, rng: np.random.Generator) -> Samples:
    """Counted samples, at a cost that does not depend on their number."""
    counts = rng.multinomial(n_samples, special.softmax(log_weights(model)))
    states = np.flatnonzero(counts)
    down = np.unpackbits(
        states.astype("<u4")[:, None].view(np.uint8), axis=1, count=model.n_spins, bitorder="little"
    )
    spins = 1 - 2 * down.view(np.int8)
    rows = Rows(counts[states], independent=True)
    return Samples.trusted(
        spins, model.variables, rows, notes=["Simulated by exact, independent draws."]
    )


def marginal(model: Model, hidden: Collection[int]) -> Model:
    """The exact model of the spins that are not `hidden`, with the terms of every order that these leave behind."""
    n_spins, visible = model.n_spins, [spin for spin in range(model.n_spins) if spin not in hidden]
    if not visible or len(visible) + len(set(hidden)) != n_spins:
        raise InputError(
            f"Hidden spins are numbered from 0 to {n_spins - 1}, and at least one spin must stay."
        )
    table = log_weights(model).reshape([2] * n_spins)
    summed = special.logsumexp(
        table, axis=tuple(n_spins - 1 - spin for spin in set(hidden))
    ).ravel()
    values = transform(summed) / len(summed)
    masks = 1 + np.flatnonzero(np.abs(values[1:]) > 1e-10)
    members = subset_members(np.arange(len(visible))[None], masks, max(2, len(visible)))
    width = max(2, int(np.bitwise_count(masks).max(initial=0)))
    rest = model.of_spins(np.array(visible))
    return Model.from_members(
        members[:, :width], values[masks], len(visible), names=rest.names, layout=rest.layout
    )
