"""Counting the states of clusters of spins."""

import numpy as np

from isingviz.kernels import kernel


@kernel
def count_states(spins: np.ndarray, counts: np.ndarray, clusters: np.ndarray, tables: np.ndarray) -> None:
    """Add each row's count to `tables[cluster, state]`, where bit k is set if the cluster's k-th spin is -1."""
    for row in range(len(spins)):
        for cluster in range(len(clusters)):
            state = np.uint64(0)
            for k in range(clusters.shape[1]):
                state |= np.uint64(spins[row, np.uint64(clusters[cluster, k])] < 0) << np.uint64(k)
            tables[cluster, state] += counts[row]
