"""Samples drawn again or cut up. A time series keeps its rows together in blocks."""

from collections.abc import Iterator, Sequence

import numpy as np

from isingviz.core.rows import Dependence, Rows
from isingviz.core.samples import Samples

N_FOLDS = 5


def joined(parts: Sequence[Samples], dependence: Dependence) -> Samples:
    """The rows of several samples of the same variables, which are known to have `dependence`."""
    spins = np.concatenate([part.spins for part in parts])
    counts = np.concatenate([part.counts for part in parts])
    rows = Rows(counts, independent=True, dependence=dependence)
    return Samples.trusted(spins, parts[0].variables, rows)


def block_numbers(n_rows: int, block: int) -> np.ndarray:
    """The number of each row's block. Blocks are nearly equal, and at least `block` long."""
    n_blocks = max(1, n_rows // block)
    return np.arange(n_rows) * n_blocks // n_rows


def block_of_row(samples: Samples) -> np.ndarray:
    return block_numbers(len(samples.rows), samples.dependence.block)


def resampled(samples: Samples, rng: np.random.Generator) -> Samples:
    """A bootstrap sample."""
    if not samples.dependence.is_series:
        counts = rng.multinomial(samples.n_samples, samples.counts / samples.n_samples)
        return samples.take(counts=counts)
    blocks = block_of_row(samples)
    n_blocks = blocks[-1] + 1
    times_drawn = np.bincount(rng.integers(n_blocks, size=n_blocks), minlength=n_blocks)
    return samples.take(counts=times_drawn[blocks])


def folds(samples: Samples) -> Iterator[tuple[Samples, Samples]]:
    """The training and the test part of each fold."""
    if samples.dependence.is_series:
        fold_of_row = block_of_row(samples) % N_FOLDS
        counts_by_fold = np.eye(N_FOLDS, dtype=np.int64)[fold_of_row]
    else:
        # Merged first, so that the folds do not depend on the order of the rows.
        samples = samples.merged()
        chances = np.full(N_FOLDS, 1 / N_FOLDS)
        counts_by_fold = np.random.default_rng(0).multinomial(samples.counts, chances)
    for held_out in counts_by_fold.T:
        if 0 < held_out.sum() < samples.n_samples:
            training = samples.take(counts=samples.counts - held_out)
            yield training.compacted(), samples.take(counts=held_out).compacted()
