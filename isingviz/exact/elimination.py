"""Exact samples and moments of a model with small treewidth."""

from itertools import chain

import numpy as np

from isingviz.base.job import Job
from isingviz.core.model import Model
from isingviz.exact.ordering import Ordering, required_ordering
from isingviz.kernels.bits import transpose
from isingviz.kernels.elimination import Buckets, draw, eliminate, term_means

_BLOCK_ROWS = 2048
_BLOCK_SPINS = 64


class Elimination:
    """A model as a product of conditionals, one for each spin given those eliminated after it."""

    def __init__(self, model: Model, ordering: Ordering | None = None) -> None:
        self.ordering = ordering = ordering or required_ordering(model)
        self.rank = np.argsort(ordering.spins)
        rank = self.rank.tolist()
        separators = [sorted(rank[spin] for spin in near) for near in ordering.separators]
        first_child, next_sibling = [-1] * model.n_spins, [-1] * model.n_spins
        for child, separator in enumerate(separators):
            for parent in separator[:1]:
                next_sibling[child], first_child[parent] = first_child[parent], child
        widths = np.array([0, *map(len, separators)])
        self.buckets = Buckets(
            np.fromiter(chain.from_iterable(separators), np.int64),
            widths.cumsum(),
            (1 << widths).cumsum() - 1,
            np.array(first_child),
            np.array(next_sibling),
            2 << int(widths.max()),
        )
        members = np.sort(np.append(self.rank, model.n_spins)[model.members], axis=1)
        self._by_bucket = np.argsort(members[:, 0], kind="stable")
        self._members = members[self._by_bucket]
        self.probability_up = np.empty(ordering.n_entries)
        self.solve(model.values)

    def solve(self, values: np.ndarray) -> None:
        """Take other values for the same terms."""
        self.values = values
        self.log_z = eliminate(
            self.buckets, self._members, values[self._by_bucket], self.probability_up
        )

    def means(self) -> np.ndarray:
        """The exact mean of each term."""
        by_bucket, means = np.empty((2, len(self._members)))
        term_means(self.buckets, self._members, self.probability_up, by_bucket)
        means[self._by_bucket] = by_bucket
        return means

    def fisher(self, job: Job) -> np.ndarray:
        """The exact covariance of the terms.

        A term squares to 1, so raising its value by d turns each mean m' into (m' + t c) / (1 + t m), with
        t = tanh d and c the mean of the two terms' product. That gives a row from one more elimination.
        """
        values, means = self.values, self.means()
        rows = np.empty((len(means), len(means)))
        for term, mean in enumerate(means):
            job.check()
            tilted, shift = values.copy(), -np.copysign(1, mean)
            tilted[term] += shift
            self.solve(tilted)
            rows[term] = (self.means() - means) * (1 / np.tanh(shift) + mean)
        self.solve(values)
        return (rows + rows.T) / 2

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
            transpose(1 - 2 * down[self.rank], block, *down.shape)
            job.advance(len(block) / n_samples)

        job.map(fill, zip(starts, rng.spawn(len(starts)), strict=True))
        return spins
