"""Terms: the sets of spins whose product a model multiplies by a coefficient.

One term is a tuple of ascending spin positions. Many are an array of `members`, with a row for each
term, padded on the right with -1 to at least two columns.
"""

from collections.abc import Hashable, Mapping
from numbers import Integral

import numpy as np

from isingviz.base.errors import InputError

Term = tuple[int, ...]
MAX_MODEL_SPINS = 10_000_000


def checked_term(term: object) -> Term:
    """The term that a position, or a tuple of positions in any order, stands for."""
    spins = _parts(term)
    if not spins or not all(_is_position(spin) for spin in spins):
        raise InputError(
            f"A term is a tuple of spin indices from 0 to {MAX_MODEL_SPINS - 1:,}, such as (0, 1), "
            f"not {term!r}."
        )
    if len(set(spins)) < len(spins):
        raise InputError(f"The term {term!r} repeats a spin.")
    return tuple(sorted(map(int, spins)))


def spins_named(key: object, position_of: Mapping[Hashable, int]) -> Term:
    """The parts of a key such as ("mood", 3) in their order, with each name as its position.

    A whole number is always a position. A spin that is named by one is found by its text.
    """
    spins = []
    for part in _parts(key):
        if isinstance(part, bool | np.bool_):
            raise InputError("A variable is given by its name or position, not by True or False.")
        if isinstance(part, Integral):
            spins.append(int(part))
        elif isinstance(part, Hashable) and part in position_of:
            spins.append(position_of[part])
        else:
            raise InputError(f"No variable is named {part!r}.")
    return tuple(spins)


def orders_of(members: np.ndarray) -> np.ndarray:
    """The number of spins in each term."""
    # By column, since numpy is slow to sum along a short last axis.
    return np.sum([column >= 0 for column in members.T], axis=0)


def as_terms(members: np.ndarray) -> list[Term]:
    rows = zip(members.tolist(), orders_of(members).tolist(), strict=True)
    return [tuple(row[:order]) for row, order in rows]


def pairwise_members(spins: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The `members` of a model with fields on `spins` and then couplings on `pairs`."""
    fields = np.column_stack([spins, np.full(len(spins), -1)])
    return np.concatenate([fields, pairs.reshape(-1, 2)])


def sorted_members(members: np.ndarray) -> np.ndarray:
    """Rows of spins and -1, in any order, as `members`."""
    past_every_spin = MAX_MODEL_SPINS
    ordered = np.sort(np.where(members < 0, past_every_spin, members), axis=-1)
    return np.where(ordered == past_every_spin, -1, ordered)


def padded(members: np.ndarray, width: int) -> np.ndarray:
    result = np.full((len(members), width), -1)
    result[:, : members.shape[1]] = members
    return result


def stacked(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The terms of two `members`, which may differ in width."""
    width = max(first.shape[1], second.shape[1])
    return np.concatenate([padded(first, width), padded(second, width)])


def reading_order(members: np.ndarray) -> np.ndarray:
    """The positions that list fields first, then pairs, then larger terms, each by their spins."""
    return np.lexsort([*members.T[::-1], orders_of(members)])


def _parts(key: object) -> tuple:
    return tuple(key) if isinstance(key, tuple | list | frozenset) else (key,)


def _is_position(spin: object) -> bool:
    return isinstance(spin, Integral) and 0 <= int(spin) < MAX_MODEL_SPINS
