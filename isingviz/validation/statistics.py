"""The statistics in which the model check compares the data with simulations of the fit."""

from itertools import combinations, pairwise
from math import comb
from typing import NamedTuple

import numpy as np
import pandas as pd

from isingviz.base.job import Job
from isingviz.base.wording import term_label
from isingviz.core.names import Names
from isingviz.core.resampling import in_order_of, unit_of_row
from isingviz.core.samples import Samples

ACTIVE_COUNT = "active"  # the kind of statistic: the share of rows with so many variables at +1
STATISTIC_TITLES = {
    "means": "means",
    "pairs": "pair correlations",
    "triples": "triple correlations",
    ACTIVE_COUNT: "number of active variables",
}
_ORDER_OF_KIND = {"means": 1, "pairs": 2, "triples": 3}

# Limits on the work and the memory.
_MOST_OF_A_KIND = 1000
_CHUNK_CELLS = 2**21  # statistics times rows
_FEWEST_CHUNK_ROWS = 64
_MOST_BLOCKS = 1000  # beyond which clusters are added up, which leaves them independent


class Averages(NamedTuple):
    """For each statistic: its mean over the rows, their variance, and the variance of that mean."""

    mean: np.ndarray
    variance: np.ndarray
    variance_of_mean: np.ndarray


class CheckedStatistics:
    """Means, connected correlations of pairs and triples, and the law of the number of +1.

    Where a kind has too many, some are drawn at random.
    """

    def __init__(self, names: Names, rng: np.random.Generator) -> None:
        self._names = names
        self._members = {
            kind: _some_terms(len(names), order, rng) for kind, order in _ORDER_OF_KIND.items()
        }
        self._active_counts = np.arange(len(names) + 1)

    def __len__(self) -> int:
        return sum(map(len, self._members.values())) + len(self._active_counts)

    def table(self) -> pd.DataFrame:
        """The `kind` and `label` of each statistic."""
        rows = [
            (kind, term_label(term, self._names, separator=", "))
            for kind, members in self._members.items()
            for term in members.tolist()
        ]
        rows += [(ACTIVE_COUNT, str(count)) for count in self._active_counts]
        return pd.DataFrame(rows, columns=["kind", "label"])

    def averages(self, samples: Samples, job: Job) -> Averages:
        """With clusters or blocks, the variance of a mean comes from the scatter of their means."""
        units = unit_of_row(samples)
        if units is None:
            samples = samples.compacted()
            blocks = np.zeros(len(samples.rows), np.int64)
        elif samples.rows.cluster is None and samples.rows.series is None:
            blocks = units
        else:
            samples, blocks = in_order_of(samples, units % _MOST_BLOCKS)
        block_sums, squares = self._sums(samples, blocks, job)
        mean = block_sums.sum(axis=0) / samples.n_samples
        variance = np.maximum(squares / samples.n_samples - mean**2, 0)
        n_blocks = len(block_sums)
        if n_blocks == 1:
            inflation = samples.rows.weighting_inflation
            return Averages(mean, variance, variance * inflation / samples.n_samples)
        deviations = block_sums - np.outer(np.bincount(blocks, samples.rows.masses), mean)
        of_total = np.sum(deviations**2, axis=0) * n_blocks / (n_blocks - 1)
        return Averages(mean, variance, of_total / samples.n_samples**2)

    def _sums(
        self, samples: Samples, blocks: np.ndarray, job: Job
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each statistic's sum in each block, and the sum of its squares over all rows."""
        spin_sums = np.einsum("r,ri->i", samples.rows.masses, samples.spins)
        spin_means = (spin_sums / samples.n_samples).astype(np.float32)
        block_sums = np.zeros((blocks[-1] + 1, len(self)))
        squares = np.zeros(len(self))
        for start, end in pairwise(_chunk_bounds(blocks, len(self))):
            values = self._values(samples.spins[start:end], spin_means)
            counts = samples.rows.masses[start:end].astype(np.float32)
            block_sums[blocks[start]] += values @ counts
            squares += np.square(values, out=values) @ counts
            job.advance((end - start) / len(blocks))
        return block_sums, squares

    def _values(self, spins: np.ndarray, spin_means: np.ndarray) -> np.ndarray:
        """A row for each statistic, with its value in each row of `spins`."""
        by_spin = spins.T.astype(np.float32, order="C")
        centred = by_spin - spin_means[:, None]
        n_active = (by_spin > 0).sum(axis=0)
        kinds = [
            _products(by_spin, self._members["means"]),
            _products(centred, self._members["pairs"]),
            _products(centred, self._members["triples"]),
            self._active_counts[:, None] == n_active,
        ]
        return np.concatenate(kinds, dtype=np.float32)


def _some_terms(n_spins: int, order: int, rng: np.random.Generator) -> np.ndarray:
    """The `members` of every term of this order, or of a random choice if there are too many."""
    if comb(n_spins, order) <= _MOST_OF_A_KIND:
        terms = list(combinations(range(n_spins), order))
        return np.array(terms, np.int64).reshape(-1, order)
    drawn = [rng.choice(n_spins, order, replace=False) for _ in range(_MOST_OF_A_KIND)]
    return np.unique(np.sort(drawn), axis=0)


def _products(by_spin: np.ndarray, members: np.ndarray) -> np.ndarray:
    products = by_spin[members[:, 0]]
    for spins in members.T[1:]:
        products *= by_spin[spins]
    return products


def _chunk_bounds(blocks: np.ndarray, n_statistics: int) -> np.ndarray:
    """Where to cut the rows so that each chunk is small and lies within one block."""
    chunk_rows = max(_FEWEST_CHUNK_ROWS, _CHUNK_CELLS // n_statistics)
    block_starts = np.flatnonzero(np.diff(blocks)) + 1
    starts = np.union1d(np.arange(0, len(blocks), chunk_rows), block_starts)
    return np.append(starts, len(blocks))
