"""A state in which to start chains, so that an ordered phase is not overlooked."""

import numpy as np

from isingviz.core.model import Model

_MAX_SPINS = 20_000  # the elimination's memory is quadratic


def satisfying_state(model: Model) -> np.ndarray:
    """A state that satisfies the strongest independent terms, and so every term if that is possible.

    Each term is a parity equation in the spins, and these are solved by elimination. With terms of three spins
    or more, chains from random starts may never find that state's phase, however much weight it has.
    """
    if model.n_spins > _MAX_SPINS or model.order <= 2:
        return np.ones(model.n_spins, np.int8)
    # Bit 0 of an equation is its parity, and bit i + 1 says that it holds spin i.
    pivots: dict[int, int] = {}
    for term in np.argsort(-np.abs(model.values), kind="stable")[: 4 * model.n_spins]:
        equation = sum(2 << spin for spin in model.members[term].tolist() if spin >= 0) | int(
            model.values[term] < 0
        )
        while equation.bit_length() in pivots:
            equation ^= pivots[equation.bit_length()]
        if equation > 1:
            pivots[equation.bit_length()] = equation
    down = 1
    for length in sorted(pivots):
        down |= ((pivots[length] & down).bit_count() & 1) << length - 1
    return np.array([1 - 2 * (down >> spin + 1 & 1) for spin in range(model.n_spins)], np.int8)
