"""Samples drawn again or cut up. A time series keeps its rows together in blocks."""

from collections.abc import Iterator, Sequence

import numpy as np

from isingviz.core.samples import Samples

N_FOLDS = 5


def reweighted(samples: Samples, counts: np.ndarray) -> Samples:
    """The rows with other counts, worth as much each as before."""
    result = Samples.trusted(samples.spins[counts > 0], counts[counts > 0], samples.names)
    result.dependence = samples.dependence._replace(block=1)
    return result


def joined(parts: Sequence[Samples]) -> Samples:
    spins, counts = (
        np.concatenate([part.spins for part in parts]),
        np.concatenate([part.counts for part in parts]),
    )
    return Samples.trusted(spins, counts, parts[0].names)


def block_of_row(samples: Samples) -> np.ndarray:
    """The number of each row's block; blocks are of nearly equal length."""
    n_rows = len(samples.spins)
    return np.arange(n_rows) * max(1, n_rows // samples.dependence.block) // n_rows


def resampled(samples: Samples, rng: np.random.Generator) -> Samples:
    """A bootstrap sample."""
    if samples.dependence.block == 1:
        return reweighted(
            samples, rng.multinomial(samples.n_samples, samples.counts / samples.n_samples)
        )
    blocks = block_of_row(samples)
    return reweighted(
        samples,
        np.bincount(rng.integers(blocks[-1] + 1, size=blocks[-1] + 1), minlength=blocks[-1] + 1)[
            blocks
        ],
    )


def folds(samples: Samples) -> Iterator[tuple[Samples, Samples]]:
    """Training and test parts. Rows that are no time series are dealt whatever their order."""
    if samples.dependence.block > 1:
        shares = np.eye(N_FOLDS, dtype=np.int64)[block_of_row(samples) % N_FOLDS]
    else:
        samples = samples.merged()
        shares = np.random.default_rng(0).multinomial(samples.counts, np.full(N_FOLDS, 1 / N_FOLDS))
    for held in shares.T:
        if 0 < held.sum() < samples.n_samples:
            yield (
                reweighted(samples, samples.counts - held).compacted(),
                reweighted(samples, held).compacted(),
            )
