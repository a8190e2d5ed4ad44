"""Whether snapshots of many chains look independent.

Autocorrelations are taken about the mean of all chains together. Chains that are stuck apart, or
still drifting, therefore show as correlation that does not decay.
"""

from collections.abc import Callable
from functools import reduce

import numpy as np

from isingviz.core.model import Model
from isingviz.kernels.chains.weights import fill_log_weights

N_SNAPSHOTS = 16
_LONG_LAGS = range(4, 9)
# Limits on the autocorrelation at a lag of one snapshot, and on its mean over the long lags. Each
# is well above the noise of 16 snapshots of 256 chains, even as the worst of a million observables.
_MAX_NEXT_CORRELATION = 0.15
_MAX_LONG_CORRELATION = 0.05

_RARE_EXCURSIONS = 8  # this many extreme values may fall in one chain by chance
_MIN_SQUARED_RANGE = 1e-9  # lets an observable pass that is constant but for rounding
_MAX_RANDOM_PAIRS = 4096  # a limit on time
_PRODUCTS_AT_ONCE = 1024  # a limit on memory, and on the work before a failure is seen
_CHAINS_PER_WORD = 64


def looks_mixed(model: Model, snapshots: np.ndarray, rng: np.random.Generator) -> bool:
    """Judge the chains by every spin, by the terms, and by collective modes.

    Args:
        model: the one that the chains sample.
        snapshots: [snapshot, spin, chain], with `N_SNAPSHOTS` snapshots at equal spacings.
        rng: picks pairs of spins, whose products catch domains that are far apart.
    """
    n_spins = model.n_spins
    packed = _packed(snapshots)
    single_spins = np.arange(n_spins)[:, None]
    random_pairs = rng.integers(n_spins, size=(min(n_spins, _MAX_RANDOM_PAIRS), 2))
    for members in (single_spins, random_pairs, model.members):
        for start in range(0, len(members), _PRODUCTS_AT_ONCE):
            factors = packed[members[start : start + _PRODUCTS_AT_ONCE].T]
            if not _signs_decorrelate(reduce(np.bitwise_xor, factors)):
                return False
    return _values_decorrelate(_collective_modes(model, snapshots))


def _packed(snapshots: np.ndarray) -> np.ndarray:
    """[spin, snapshot, word], with a bit set for each chain in which the spin is -1.

    An extra last spin is always +1, and stands for the -1 that pads `members`.
    """
    _, n_spins, n_chains = snapshots.shape
    packed = np.zeros((n_spins + 1, N_SNAPSHOTS, n_chains // _CHAINS_PER_WORD), np.uint64)
    packed[:-1] = np.packbits(snapshots < 0, axis=2).view(np.uint64).transpose(1, 0, 2)
    return packed


def _collective_modes(model: Model, snapshots: np.ndarray) -> np.ndarray:
    """[observable, snapshot, chain]: the energy, overlaps with four states, and their sizes."""
    _, n_spins, n_chains = snapshots.shape
    log_weights = np.empty((N_SNAPSHOTS, n_chains), np.float32)
    for snapshot, result in zip(snapshots, log_weights, strict=True):
        fill_log_weights(model.members, model.values, snapshot, result)
    all_up = np.ones(n_spins)
    three_chains = snapshots[0, :, 1:4].T
    references = np.vstack([all_up, three_chains]).astype(np.float32)
    by_snapshot = [
        np.einsum("ri,ic->rc", references, snapshot.astype(np.float32)) for snapshot in snapshots
    ]
    overlaps = np.stack(by_snapshot, axis=1)
    return np.concatenate([log_weights[None], overlaps, np.abs(overlaps)])


def _signs_decorrelate(packed: np.ndarray) -> bool:
    """For observables that are +-1, packed as [observable, snapshot, word]."""
    n_observables, _, n_words = packed.shape
    n_chains = _CHAINS_PER_WORD * n_words
    n_down = np.einsum("okw->ok", np.bitwise_count(packed), dtype=np.uint16)
    means = 1 - n_down / (n_chains / 2)
    overall = means.mean(axis=1)

    def autocovariance(lag: int) -> np.ndarray:
        n_pairs = N_SNAPSHOTS - lag
        changes = np.bitwise_count(packed[:, :n_pairs] ^ packed[:, lag:])
        n_changes = changes.reshape(n_observables, -1).sum(axis=1, dtype=np.uint16)
        mean_product = 1 - n_changes / (n_pairs * n_chains / 2)
        early_mean = means[:, :n_pairs].mean(axis=1)
        late_mean = means[:, lag:].mean(axis=1)
        return mean_product - overall * (early_mean + late_mean - overall)

    ranges = np.where(np.abs(overall) < 1, 2.0, 0.0)
    return _decorrelates(autocovariance, ranges, N_SNAPSHOTS * n_chains)


def _values_decorrelate(series: np.ndarray) -> bool:
    """For real observables, as [observable, snapshot, chain]."""
    centred = series - series.mean(axis=(1, 2), keepdims=True)

    def autocovariance(lag: int) -> np.ndarray:
        early = centred[:, : N_SNAPSHOTS - lag]
        late = centred[:, lag:]
        return np.einsum("okc,okc->o", early, late) / early[0].size

    return _decorrelates(autocovariance, np.ptp(series, axis=(1, 2)), series[0].size)


def _decorrelates(
    autocovariance: Callable[[int], np.ndarray], ranges: np.ndarray, n_values: int
) -> bool:
    """Whether every observable keeps within both limits on its autocorrelation.

    Args:
        autocovariance: of each observable, at a given lag.
        ranges: each observable's largest value less its smallest.
        n_values: of each observable, in all snapshots of all chains.
    """
    allowance = _RARE_EXCURSIONS * (ranges**2 + _MIN_SQUARED_RANGE) / n_values
    variance = autocovariance(0) + allowance
    if (np.abs(autocovariance(1)) > _MAX_NEXT_CORRELATION * variance).any():
        return False
    at_long_lags = np.mean([autocovariance(lag) for lag in _LONG_LAGS], axis=0)
    return bool((at_long_lags <= _MAX_LONG_CORRELATION * variance).all())
