"""The energy of each of many rows."""

import math

import numpy as np

from isingviz.base.job import Job
from isingviz.core.model import Model
from isingviz.kernels.bits import transpose
from isingviz.kernels.chains.sweeps import CHAINS_AT_ONCE
from isingviz.kernels.chains.weights import fill_log_weights

_ROWS_PER_TASK = 16 * CHAINS_AT_ONCE  # what one thread takes at a time


def row_sums(model: Model, spins: np.ndarray, job: Job) -> np.ndarray:
    """For each row of `spins`, the sum of value * product of spins, which is ln P + ln Z."""
    spins = np.ascontiguousarray(spins)
    n_rows = len(spins)
    # The kernel takes the rows as chains, and always fills a whole set of them.
    padded_sums = np.empty(math.ceil(n_rows / CHAINS_AT_ONCE) * CHAINS_AT_ONCE)

    def fill(first: int) -> None:
        by_spin = np.ones((model.n_spins, CHAINS_AT_ONCE), np.int8)
        for start in range(first, min(first + _ROWS_PER_TASK, n_rows), CHAINS_AT_ONCE):
            rows = slice(start, start + CHAINS_AT_ONCE)
            transpose(spins[rows], by_spin, *spins[rows].shape)
            fill_log_weights(model.members, model.values, by_spin, padded_sums[rows])

    job.map(fill, range(0, n_rows, _ROWS_PER_TASK))
    return padded_sums[:n_rows]
