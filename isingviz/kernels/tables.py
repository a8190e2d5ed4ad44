"""Counts over the rows of a table of spins."""

import numpy as np

from isingviz.kernels.compiling import kernel

_CELLS_AT_ONCE = 1024  # enough rows side by side to make a loop that is worth vectorising


@kernel
def count_states(
    spins: np.ndarray, counts: np.ndarray, clusters: np.ndarray, tables: np.ndarray
) -> None:
    """Count how often each cluster of spins is in each of its states.

    Args:
        spins: [row, spin].
        counts: how many samples each row stands for.
        clusters: a row of spins for each cluster.
        tables: [cluster, state], added to. Bit k of a state is set if the k-th spin is -1.
    """
    for row in range(len(spins)):
        for cluster in range(len(clusters)):
            state = np.uint64(0)
            for k in range(clusters.shape[1]):
                spin = np.uint64(clusters[cluster, k])  # unsigned, it needs no check for wrapping
                state |= np.uint64(spins[row, spin] < 0) << np.uint64(k)
            tables[cluster, state] += counts[row]


@kernel
def count_changes(early: np.ndarray, late: np.ndarray, changes: np.ndarray) -> None:
    """Add to `changes`, for each column, the number of rows in which two tables differ."""
    n_spins = len(changes)
    early_cells = early.reshape(-1)
    late_cells = late.reshape(-1)
    chunk_size = n_spins * max(1, _CELLS_AT_ONCE // n_spins)
    by_cell = np.zeros(chunk_size, np.int32)
    for start in range(0, len(early_cells), chunk_size):
        before = early_cells[start : start + chunk_size]
        after = late_cells[start : start + chunk_size]
        for cell in range(len(before)):
            by_cell[cell] += before[cell] != after[cell]
    for cell in range(chunk_size):
        changes[cell % n_spins] += by_cell[cell]
