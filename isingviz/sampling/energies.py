"""The energy of each of many rows."""

import math

import numpy as np

from isingviz.base.job import Job
from isingviz.core.model import Model
from isingviz.kernels.bits import transpose
from isingviz.kernels.chains import WIDTH, energies

_ROWS_PER_TASK = 16 * WIDTH  # what one thread takes at a time


def row_sums(model: Model, spins: np.ndarray, job: Job) -> np.ndarray:
    """For each row of `spins`, the sum of value * product of spins, which is ln P + ln Z."""
    spins = np.ascontiguousarray(spins)
    n_rows = len(spins)
    # The kernel takes the rows as chains, and always fills a whole set of them.
    padded_sums = np.empty(math.ceil(n_rows / WIDTH) * WIDTH)

    def fill(first: int) -> None:
        by_spin = np.ones((model.n_spins, WIDTH), np.int8)
        for start in range(first, min(first + _ROWS_PER_TASK, n_rows), WIDTH):
            rows = slice(start, start + WIDTH)
            transpose(spins[rows], by_spin, *spins[rows].shape)
            energies(model.members, model.values, by_spin, padded_sums[rows])

    job.map(fill, range(0, n_rows, _ROWS_PER_TASK))
    return padded_sums[:n_rows]
