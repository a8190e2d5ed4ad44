"""How often each variable changes from one row to a later one."""

import numpy as np

from isingviz.kernels.tables import count_changes


def n_changes(spins: np.ndarray, lag: int = 1) -> np.ndarray:
    """For each variable, the rows in which it differs from `lag` rows before.

    The table is closed into a ring, so that every lag sees the same rows.
    """
    changes = np.zeros(spins.shape[1], np.int64)
    count_changes(spins[lag:], spins[:-lag], changes)
    count_changes(spins[:lag], spins[-lag:], changes)
    return changes


def n_down(spins: np.ndarray) -> np.ndarray:
    """For each variable, the rows in which it is -1."""
    return (len(spins) - np.einsum("ri->i", spins, dtype=np.int64)) / 2


def changes_by_chance(spins: np.ndarray) -> np.ndarray:
    """What `n_changes` would be on average if the rows were shuffled."""
    down = n_down(spins)
    return 2 * down * (1 - down / len(spins))
