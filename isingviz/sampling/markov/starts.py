"""A state in which to start chains, so that an ordered phase is not overlooked.

A term is satisfied when the product of its spins has the sign of its value. That is an equation
modulo 2, held here as an integer: bit i + 1 says that the term holds spin i, and bit 0 that an odd
number of its spins must be -1.
"""

import numpy as np

from isingviz.core.model import Model

_MAX_SOLVED_SPINS = 20_000  # the equations take memory that is quadratic: up to 50 MB
_TERMS_TRIED_PER_SPIN = 4  # a limit on time; at most one for each spin is independent


def satisfying_state(model: Model) -> np.ndarray:
    """A state that satisfies the strongest independent terms, and so all if that is possible.

    With terms of three spins or more, chains from random starts may never find that state's phase,
    however much weight it has. A pairwise or very large model gets all +1.
    """
    if model.n_spins > _MAX_SOLVED_SPINS or model.order <= 2:
        return np.ones(model.n_spins, np.int8)
    equations = _echelon_form(model)
    spins = np.ones(model.n_spins, np.int8)
    known_bits = 1  # the right side, and the spins that are -1 so far
    for pivot in sorted(equations):
        is_violated = (equations[pivot] & known_bits).bit_count() % 2 == 1
        if is_violated:
            spins[pivot] = -1
            known_bits |= _bit_of(pivot)
    return spins


def _echelon_form(model: Model) -> dict[int, int]:
    """Independent equations by their pivot, from Gaussian elimination of the strongest terms."""
    by_strength = np.argsort(-np.abs(model.values), kind="stable")
    equations: dict[int, int] = {}
    for term in by_strength[: _TERMS_TRIED_PER_SPIN * model.n_spins]:
        equation = sum(_bit_of(spin) for spin in model.members[term].tolist() if spin >= 0)
        if model.values[term] < 0:
            equation |= 1
        pivot = _highest_spin(equation)
        while pivot in equations:
            equation ^= equations[pivot]
            pivot = _highest_spin(equation)
        # With no spin left, the term follows from stronger ones, or contradicts them.
        if pivot >= 0:
            equations[pivot] = equation
    return equations


def _bit_of(spin: int) -> int:
    return 2 << spin


def _highest_spin(equation: int) -> int:
    """Negative if the equation holds no spin."""
    return equation.bit_length() - 2
