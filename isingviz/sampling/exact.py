"""Exact, independent samples of a model with small treewidth."""

import numpy as np

from isingviz.core.job import Job
from isingviz.core.model import Model
from isingviz.kernels.elimination import Buckets, draw, eliminate
from isingviz.sampling.ordering import Ordering

_BLOCK_ROWS = 2048
_BLOCK_SPINS = 64


class Elimination:
    """A model as a product of conditionals, one for each spin given those eliminated after it."""

    def __init__(self, model: Model, ordering: Ordering) -> None:
        self.rank = np.argsort(ordering.spins)
        rank = self.rank.tolist()
        separators = [rank_ for near in ordering.separators for rank_ in sorted(rank[spin] for spin in near)]
        widths = np.array([0, *map(len, ordering.separators)])
        self.buckets = Buckets(np.array(separators, np.int64), widths.cumsum(), (1 << widths).cumsum() - 1)
        members = np.sort(np.append(self.rank, model.n_spins)[model.members], axis=1)
        by_bucket = np.argsort(members[:, 0], kind="stable")
        self.probability_up = np.empty(ordering.n_entries)
        self.log_z = eliminate(self.buckets, members[by_bucket], model.values[by_bucket], self.probability_up)

    def sample(self, n_samples: int, rng: np.random.Generator, job: Job) -> np.ndarray:
        n_spins = len(self.rank)
        spins = np.empty((n_samples, n_spins), np.int8)
        block_rows = max(_BLOCK_ROWS, 2**18 // n_spins)
        starts = range(0, n_samples, block_rows)

        def fill(task: tuple[int, np.random.Generator]) -> None:
            start, stream = task
            block = spins[start : start + block_rows]
            down = np.empty((n_spins, len(block)), np.int8)
            for first in range(n_spins - 1, -1, -_BLOCK_SPINS):
                uniforms = stream.random((min(_BLOCK_SPINS, first + 1), len(block)))
                draw(self.buckets, self.probability_up, first, uniforms, down)
            block[:] = (1 - 2 * down[self.rank]).T
            job.advance(len(block) / n_samples)

        job.map(fill, zip(starts, rng.spawn(len(starts)), strict=True))
        return spins
