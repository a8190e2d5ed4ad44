"""The tanh of a spin's local field, which is the spin's mean given the rest: exact, and in 16 bits.

The local field of spin i is its own field plus, for each coupling that holds it, the value times
the product of the other spins.
"""

from typing import Any, NamedTuple

import numpy as np

from isingviz.kernels.compiling import inlined
from isingviz.kernels.lanes import as_shorts, load_shorts, times_fraction

MAX_INT16 = 2**15 - 1
MAX_UINT16 = 2**16 - 1
FIELD_UNIT = 2.0**-13  # before a spin's shift, so that int16 reaches 4, where tanh is 0.9993
TANH_UNIT = 2.0**-14
ROUGH_TANH_ERROR = 20  # in that unit, at most, with the rounding of beta; tested on every input

# With u = 1 - x / 4, the fit 1 - tanh x = a u^2 + b u^5 + c u^8 - d u^11, in `TANH_UNIT`.
_A = 1234
_B = 6806
_C = 21564
_D = 13234
_ALMOST_ONE = int(1 / TANH_UNIT) - 1
_MAX_EXPONENT = 50.0  # tanh is 1 in float64 well before this


class Neighbours(NamedTuple):
    """The couplings by spin: spin i has an entry for each, from `start[i]` to `start[i + 1]`."""

    fields: np.ndarray
    start: np.ndarray
    others: np.ndarray  # by entry, the coupling's other spins, padded with -1
    values: np.ndarray  # by entry
    rough_fields: np.ndarray  # in int16, with a unit for spin i of FIELD_UNIT * 2^shifts[i]
    rough_values: np.ndarray
    shifts: np.ndarray
    margins: np.ndarray  # by spin, in `TANH_UNIT`: the rough tanh is off by less than this


@inlined
def exact_local_field(neighbours: Neighbours, spins: np.ndarray, spin: int, chain: int) -> float:
    """In a single chain."""
    others = neighbours.others
    field = neighbours.fields[spin]
    # Unsigned indices need no check for wrapping.
    for entry in range(np.uint64(neighbours.start[spin]), np.uint64(neighbours.start[spin + 1])):
        sign = spins[np.uint32(others[entry, 0]), chain]
        for slot in range(1, others.shape[1]):
            if others[entry, slot] >= 0:
                sign *= spins[others[entry, slot], chain]
        field += sign * neighbours.values[entry]
    return field


@inlined
def exact_tanh(x: float) -> float:
    """By way of exp, which is quicker than the library's tanh."""
    return 1 - 2 / (1 + np.exp(min(2 * x, _MAX_EXPONENT)))


@inlined
def rough_local_field(neighbours: Neighbours, spins: np.ndarray, spin: int, chain: int) -> Any:
    """As shorts, in the spin's own unit."""
    others = neighbours.others
    n_chains = spins.shape[1]
    field = as_shorts(neighbours.rough_fields[spin])
    entries = range(np.uint64(neighbours.start[spin]), np.uint64(neighbours.start[spin + 1]))
    is_pairwise = others.shape[1] == 1
    if is_pairwise:
        for entry in entries:
            other = load_shorts(spins, others[entry, 0] * n_chains + chain)
            field = field + other * neighbours.rough_values[entry]
        return field
    for entry in entries:
        product = as_shorts(neighbours.rough_values[entry])
        for slot in range(others.shape[1]):
            if others[entry, slot] >= 0:
                product = product * load_shorts(spins, others[entry, slot] * n_chains + chain)
        field = field + product
    return field


@inlined
def rough_tanh(x: Any) -> Any:
    """In `TANH_UNIT`, of shorts from 0 to `MAX_INT16` in `FIELD_UNIT`."""
    u = MAX_UINT16 - (x + x)
    square = times_fraction(u, u)
    cube = times_fraction(square, u)
    inner = _B + times_fraction(cube, _C - times_fraction(cube, _D))
    return _ALMOST_ONE - times_fraction(square, _A + times_fraction(cube, inner))
