"""Exact samples and moments of a model with small treewidth, by variable elimination."""

from itertools import chain

import numpy as np

from isingviz.base.job import Job
from isingviz.core.model import Model
from isingviz.exact.ordering import Ordering, required_ordering
from isingviz.kernels.bits import transpose
from isingviz.kernels.elimination import Buckets, draw, eliminate, term_means

# Rows are drawn in blocks, each from its own random stream, so a seed's samples depend on these.
_MIN_BLOCK_ROWS = 2048
_MIN_BLOCK_CELLS = 2**18

_SPINS_AT_ONCE = 64  # a limit on the uniform numbers held in memory, for each row of a block


class Elimination:
    """A model as a product of conditionals, one for each spin given those eliminated after it.

    Args:
        model: its terms are fixed, but `solve` takes other values for them.
        ordering: by default the best that can be found.

    Attributes:
        log_z: the logarithm of the partition function.
        probability_up: the tables of P(spin = +1 | separator), laid out as `buckets` says.
    """

    def __init__(self, model: Model, ordering: Ordering | None = None) -> None:
        self.ordering = ordering or required_ordering(model)
        # The kernels number the spins by their rank in the order of elimination.
        self._rank = np.argsort(self.ordering.spins)
        self.buckets = _buckets_of(self.ordering, self._rank.tolist())
        rank_or_padding = np.append(self._rank, model.n_spins)
        members = np.sort(rank_or_padding[model.members], axis=1)
        # A term belongs to the bucket of its first spin to be eliminated.
        self._by_bucket = np.argsort(members[:, 0], kind="stable")
        self._members = members[self._by_bucket]
        self.probability_up = np.empty(self.ordering.n_entries)
        self.solve(model.values)

    def solve(self, values: np.ndarray) -> None:
        """Take other values for the same terms."""
        self.values = values
        sorted_values = values[self._by_bucket]
        self.log_z = eliminate(self.buckets, self._members, sorted_values, self.probability_up)

    def means(self) -> np.ndarray:
        """The exact mean of each term."""
        sorted_means = np.empty(len(self._members))
        term_means(self.buckets, self._members, self.probability_up, sorted_means)
        means = np.empty_like(sorted_means)
        means[self._by_bucket] = sorted_means
        return means

    def fisher(self, job: Job) -> np.ndarray:
        """The Fisher matrix, which is the exact covariance of the terms.

        A term of mean m squares to 1, so raising its value by d turns another's mean m' into
        (m' + t c) / (1 + t m), with t = tanh d and c the mean of the two terms' product. The change
        in m' is thus their covariance over 1 / t + m, and one more elimination gives a whole row.
        """
        values = self.values
        means = self.means()
        rows = np.empty((len(means), len(means)))
        for term, mean in enumerate(means):
            job.check()
            shift = -np.copysign(1, mean)  # against the mean, where the term has room to respond
            tilted = values.copy()
            tilted[term] += shift
            self.solve(tilted)
            rows[term] = (self.means() - means) * (1 / np.tanh(shift) + mean)
        self.solve(values)
        return (rows + rows.T) / 2

    def sample(self, n_samples: int, rng: np.random.Generator, job: Job) -> np.ndarray:
        """`n_samples` independent rows of +-1, the same on any number of the job's threads."""
        n_spins = len(self._rank)
        spins = np.empty((n_samples, n_spins), np.int8)
        block_rows = max(_MIN_BLOCK_ROWS, _MIN_BLOCK_CELLS // n_spins)
        blocks = [spins[start : start + block_rows] for start in range(0, n_samples, block_rows)]
        streams = rng.spawn(len(blocks))

        def fill(index: int) -> None:
            self._draw_rows(blocks[index], streams[index])
            job.advance(len(blocks[index]) / n_samples)

        job.map(fill, range(len(blocks)))
        return spins

    def _draw_rows(self, rows: np.ndarray, rng: np.random.Generator) -> None:
        """Fill `rows`, drawing the spins in the reverse of the order of elimination."""
        n_rows, n_spins = rows.shape
        is_down = np.empty((n_spins, n_rows), np.int8)
        for first in range(n_spins - 1, -1, -_SPINS_AT_ONCE):
            uniforms = rng.random((min(_SPINS_AT_ONCE, first + 1), n_rows))
            draw(self.buckets, self.probability_up, first, uniforms, is_down)
        transpose(1 - 2 * is_down[self._rank], rows, n_spins, n_rows)


def _buckets_of(ordering: Ordering, rank: list[int]) -> Buckets:
    """The elimination tree, in which a spin's parent is the first of its separator to go."""
    separators = [sorted(rank[spin] for spin in separator) for separator in ordering.separators]
    first_child = [-1] * len(rank)
    next_sibling = [-1] * len(rank)
    for child, separator in enumerate(separators):
        if separator:
            parent = separator[0]
            next_sibling[child] = first_child[parent]
            first_child[parent] = child
    widths = np.array([len(separator) for separator in separators])
    return Buckets(
        separators=np.fromiter(chain.from_iterable(separators), np.int64),
        separator_start=np.append(0, widths.cumsum()),
        table_start=np.append(0, (1 << widths).cumsum()),
        first_child=np.array(first_child),
        next_sibling=np.array(next_sibling),
        largest=2 << int(widths.max()),
    )
