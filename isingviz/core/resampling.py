"""Samples drawn again or cut up. Clusters, and the blocks of a time series, stay together."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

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
    """No block reaches across the end of a series."""
    block = samples.dependence.block
    series = samples.rows.series
    if series is None:
        return block_numbers(len(samples.rows), block)
    return blocks_within_series(series, block)


def blocks_within_series(series: np.ndarray, block: int) -> np.ndarray:
    """As `block_numbers` for each series, numbered on from one series to the next."""
    by_series = [block_numbers(length, block) for length in np.unique_counts(series).counts]
    firsts = np.cumsum([0] + [numbers[-1] + 1 for numbers in by_series[:-1]])
    blocks = np.empty(len(series), np.int64)
    blocks[np.argsort(series, kind="stable")] = np.concatenate(
        [first + numbers for first, numbers in zip(firsts, by_series, strict=True)]
    )
    return blocks


def unit_of_row(samples: Samples) -> np.ndarray | None:
    """The number, from 0, of each row's cluster or block. None if the samples are independent."""
    if samples.rows.cluster is not None:
        return np.unique_inverse(samples.rows.cluster).inverse_indices
    return block_of_row(samples) if samples.dependence.is_series else None


def in_order_of(samples: Samples, units: np.ndarray) -> tuple[Samples, np.ndarray]:
    """The samples and their units, with the rows of each unit together."""
    if (np.diff(units) >= 0).all():
        return samples, units
    order = np.argsort(units, kind="stable")
    return _rows_of(samples, order), units[order]


def resampled(samples: Samples, rng: np.random.Generator) -> Samples:
    """A bootstrap sample."""
    units = unit_of_row(samples)
    if units is None:
        counts = rng.multinomial(samples.n_samples, samples.counts / samples.n_samples)
        return samples.take(counts=counts)
    n_units = units.max() + 1
    times_drawn = np.bincount(rng.integers(n_units, size=n_units), minlength=n_units)[units]
    if not has_own_inflations(samples):
        return samples.take(counts=times_drawn)
    # Each copy of a unit is a unit of its own, so that it is worth what the original was.
    copies = [np.flatnonzero(times_drawn > copy) for copy in range(times_drawn.max())]
    drawn = _rows_of(samples, np.concatenate(copies))
    labels = np.concatenate([copy * n_units + units[rows] for copy, rows in enumerate(copies)])
    if samples.rows.cluster is None:
        return drawn.with_rows(replace(drawn.rows, series=labels))
    return drawn.with_rows(replace(drawn.rows, cluster=labels, series=None))


def has_own_inflations(samples: Samples) -> bool:
    """Whether a fit measures what the rows' dependence costs each term, and so needs them apart."""
    rows = samples.rows
    if rows.cluster is not None:
        return True
    is_adjusted = rows.has_predictors or rows.weights is not None
    return samples.dependence.is_series and (is_adjusted or samples.dependence.is_uneven)


def _rows_of(samples: Samples, rows: np.ndarray) -> Samples:
    """These rows, with the dependence of the whole."""
    taken = samples.take(rows)
    return taken.with_rows(replace(taken.rows, dependence=samples.dependence))


def folds(samples: Samples) -> Iterator[tuple[Samples, Samples]]:
    """The training and the test part of each fold."""
    units = unit_of_row(samples)
    if units is not None and has_own_inflations(samples):
        for fold in np.unique(units % N_FOLDS):
            is_held_out = units % N_FOLDS == fold
            if not is_held_out.all():
                yield _rows_of(samples, ~is_held_out), _rows_of(samples, is_held_out)
        return
    if units is not None:
        counts_by_fold = np.eye(N_FOLDS, dtype=np.int64)[units % N_FOLDS]
    else:
        # Merged first, so that the folds do not depend on the order of the rows.
        samples = samples.merged()
        chances = np.full(N_FOLDS, 1 / N_FOLDS)
        counts_by_fold = np.random.default_rng(0).multinomial(samples.counts, chances)
    for held_out in counts_by_fold.T:
        if 0 < held_out.sum() < samples.n_samples:
            training = samples.take(counts=samples.counts - held_out)
            yield training.compacted(), samples.take(counts=held_out).compacted()
