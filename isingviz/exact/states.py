"""Small models, by listing all their states.

Bit i of a state is set where spin i is -1, and bit i of a term's mask where the term holds spin i.
"""

from collections.abc import Collection

import numpy as np
from scipy import special

from isingviz.base.errors import InputError
from isingviz.core.model import Model
from isingviz.core.rows import Rows
from isingviz.core.samples import Samples
from isingviz.core.subsets import subset_members
from isingviz.kernels.elimination import walsh_hadamard

MAX_ENUMERATED_SPINS = 20  # a million states
EXACT_DRAWS_NOTE = "Simulated by exact, independent draws."
_ROUNDING_NOISE = 1e-10  # a coefficient this small is what the transform leaves of a zero


def transform(tables: np.ndarray) -> np.ndarray:
    """The Walsh-Hadamard transform along the last axis.

    It turns coefficients by mask into values by state, and counts by state into sums by mask.
    Applied twice, it multiplies by the number of states.
    """
    result = np.array(tables, float, order="C")
    walsh_hadamard(result.reshape(-1), result.shape[-1])
    return result


def log_weights(model: Model) -> np.ndarray:
    """For each state, the sum of value * product of spins, which is ln P + ln Z."""
    if model.n_spins > MAX_ENUMERATED_SPINS:
        raise InputError(
            f"Listing all states is limited to {MAX_ENUMERATED_SPINS} spins, "
            f"and the model has {model.n_spins}."
        )
    bits = np.where(model.members < 0, 0, 1 << np.maximum(model.members, 0))
    by_mask = np.bincount(bits.sum(axis=1), model.values, minlength=2**model.n_spins)
    return transform(by_mask)


def histogram(model: Model, n_samples: int, rng: np.random.Generator) -> Samples:
    """Exact samples as counted rows, at a cost that does not depend on `n_samples`."""
    counts = rng.multinomial(n_samples, special.softmax(log_weights(model)))
    seen = np.flatnonzero(counts)
    spins = _spins_of_states(seen, model.n_spins)
    rows = Rows(counts[seen], independent=True)
    return Samples.trusted(spins, model.variables, rows, notes=[EXACT_DRAWS_NOTE])


def marginal(model: Model, hidden: Collection[int]) -> Model:
    """The exact model of the visible spins, with the terms of every order that the rest leave.

    Args:
        model: of at most `MAX_ENUMERATED_SPINS` spins.
        hidden: the positions of the spins to sum out.
    """
    n_spins = model.n_spins
    hidden = set(hidden)
    visible = [spin for spin in range(n_spins) if spin not in hidden]
    if not visible or len(visible) + len(hidden) != n_spins:
        raise InputError(
            f"Hidden spins are numbered from 0 to {n_spins - 1}, and at least one spin must stay."
        )
    table = log_weights(model).reshape([2] * n_spins)
    hidden_axes = tuple(n_spins - 1 - spin for spin in hidden)  # bit 0 is the last axis
    summed = special.logsumexp(table, axis=hidden_axes).ravel()
    members, values = _terms_of(summed, len(visible))
    rest = model.of_spins(np.array(visible))
    return Model.from_members(members, values, len(visible), names=rest.names, layout=rest.layout)


def _terms_of(by_state: np.ndarray, n_spins: int) -> tuple[np.ndarray, np.ndarray]:
    """The `members` and `values` of the model with these log weights, up to a constant."""
    by_mask = transform(by_state) / len(by_state)
    by_mask[0] = 0  # the constant
    masks = np.flatnonzero(np.abs(by_mask) > _ROUNDING_NOISE)
    members = subset_members(np.arange(n_spins)[None], masks, max(2, n_spins))
    order = int(np.bitwise_count(masks).max(initial=0))
    return members[:, : max(2, order)], by_mask[masks]


def _spins_of_states(states: np.ndarray, n_spins: int) -> np.ndarray:
    state_bytes = states.astype("<u4")[:, None].view(np.uint8)
    is_down = np.unpackbits(state_bytes, axis=1, count=n_spins, bitorder="little")
    return 1 - 2 * is_down.view(np.int8)
