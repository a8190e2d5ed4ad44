"""The energy of each of many rows."""

import numpy as np

from isingviz.base.job import Job
from isingviz.core.model import Model
from isingviz.kernels import chains
from isingviz.kernels.bits import transpose


def row_sums(model: Model, spins: np.ndarray, job: Job) -> np.ndarray:
    """For each row, the sum of value * product of spins: ln P up to a constant."""
    spins = np.ascontiguousarray(spins)
    result = np.empty(-(-len(spins) // chains.WIDTH) * chains.WIDTH)

    def fill(first: int) -> None:
        lanes = np.ones((model.n_spins, chains.WIDTH), np.int8)
        for start in range(first, min(first + 1024, len(spins)), chains.WIDTH):
            rows = spins[start : start + chains.WIDTH]
            transpose(rows, lanes, *rows.shape)
            chains.energies(
                model.members, model.values, lanes, result[start : start + chains.WIDTH]
            )

    job.map(fill, range(0, len(spins), 1024))
    return result[: len(spins)]
