"""Counting the states of clusters of spins."""

import numpy as np

from isingviz.kernels import kernel


@kernel
def count_states(
    spins: np.ndarray, counts: np.ndarray, clusters: np.ndarray, tables: np.ndarray
) -> None:
    """Add each row's count to `tables[cluster, state]`, where bit k is set if the cluster's k-th spin is -1."""
    for row in range(len(spins)):
        for cluster in range(len(clusters)):
            state = np.uint64(0)
            for k in range(clusters.shape[1]):
                state |= np.uint64(spins[row, np.uint64(clusters[cluster, k])] < 0) << np.uint64(k)
            tables[cluster, state] += counts[row]


@kernel
def count_changes(early: np.ndarray, late: np.ndarray, changes: np.ndarray) -> None:
    """Add, for each column, the number of rows in which the two tables differ."""
    n_spins = len(changes)
    first, second = early.reshape(-1), late.reshape(-1)
    # Many rows side by side make a loop long enough to vectorise.
    partial = np.zeros(n_spins * max(1, 1024 // n_spins), np.int32)
    for start in range(0, len(first), len(partial)):
        a, b = first[start : start + len(partial)], second[start : start + len(partial)]
        for k in range(len(a)):
            partial[k] += a[k] != b[k]
    for k in range(len(partial)):
        changes[k % n_spins] += partial[k]
