"""Variables that rule out a value of each other, so that their coupling is infinite.

A cell of a pair's 2 x 2 table may be empty because there are few rows. More rows cure that, but not
the cases here.
"""

import numpy as np

from isingviz.core.samples import Samples

# Rows that independence would put in a cell, which chance then leaves empty once in 20,000 times.
_MANY_EXPECTED = 10
_FEWEST_ONE_HOT = 3  # columns; two are each other's opposite, which has a caveat of its own


def has_forbidden_cell(tables: np.ndarray, worth_of_a_sample: float) -> np.ndarray:
    """For each pair's table, whether one cell is empty though its margins would give it many rows.

    Args:
        worth_of_a_sample: in independent ones.
    """
    totals = np.maximum(tables.sum(axis=(1, 2), keepdims=True), 1)
    expected = tables.sum(axis=2, keepdims=True) / totals * tables.sum(axis=1, keepdims=True)
    is_empty = tables == 0
    is_forbidden = is_empty & (expected * worth_of_a_sample >= _MANY_EXPECTED)
    return is_forbidden.any(axis=(1, 2)) & (is_empty.sum(axis=(1, 2)) == 1)


def one_hot_sets(samples: Samples, exclusive_pairs: np.ndarray) -> list[list[int]]:
    """Sets of spins of which exactly one is +1 in each row.

    Args:
        exclusive_pairs: some pairs that are never both +1. Only sets with such a spin are found.
    """
    sets: list[list[int]] = []
    # A row that is all -1, as most rows of spikes are, rules out any such set.
    if not len(exclusive_pairs) or (samples.spins < 0).all(axis=1).any():
        return sets
    is_up = samples.spins > 0
    n_up = np.count_nonzero(is_up, axis=0)
    # The commonest first, since a rare spin can avoid a set's members by chance.
    free = np.argsort(-n_up, kind="stable")[: np.count_nonzero(n_up)]
    up_bits = np.ascontiguousarray(np.packbits(is_up, axis=0).T)
    for first in free[np.isin(free, exclusive_pairs)]:
        if first not in free:
            continue
        members = _exclusive_set(first, free, up_bits)
        if _is_one_hot(samples, members):
            sets.append(sorted(members))
            free = free[~np.isin(free, members)]
    return sets


def _exclusive_set(first: int, candidates: np.ndarray, up_bits: np.ndarray) -> list[int]:
    """`first`, and in turn each candidate that is never +1 with any of those before."""
    members = [int(first)]
    while True:
        overlaps = (up_bits[candidates] & up_bits[members[-1]]).any(axis=1)
        candidates = candidates[~overlaps]
        if not len(candidates):
            return members
        members.append(int(candidates[0]))


def _is_one_hot(samples: Samples, members: list[int]) -> bool:
    """Judged on the rows that have them all, since spins never seen together exclude nothing."""
    if len(members) < _FEWEST_ONE_HOT:
        return False
    cells = samples.spins[:, members]
    is_complete = cells.all(axis=1)
    is_up = cells[is_complete] > 0
    if not (is_up.any(axis=1).all() and is_up.any(axis=0).all()):
        return False
    # Among a few rows, some columns fit together by chance.
    return bool(samples.counts @ is_complete >= _MANY_EXPECTED + len(members))
