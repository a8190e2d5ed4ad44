"""Whether snapshots of many chains look independent.

Autocorrelations are taken about the mean of all chains together. Chains that are stuck apart, or still
drifting, therefore show as correlation that does not decay.
"""

from collections.abc import Callable
from functools import reduce

import numpy as np

from isingviz.core.model import Model
from isingviz.kernels import chains

N_SNAPSHOTS = 16
_LONG_LAGS = range(4, 9)
# Each limit is well above the noise of 16 snapshots of 256 chains, even as the worst of a million observables.
_MAX_NEXT, _MAX_LONG = 0.15, 0.05
_MAX_TERMS = 4096


def looks_mixed(model: Model, snapshots: np.ndarray, rng: np.random.Generator) -> bool:
    """Judge `snapshots[snapshot, spin, chain]` by every spin, by the terms, and by collective modes."""
    # A bit for each chain, and a last row of zeros for the -1 that pads `members`.
    packed = np.zeros((model.n_spins + 1, N_SNAPSHOTS, snapshots.shape[2] // 64), np.uint64)
    packed[:-1] = np.packbits(snapshots < 0, axis=2).view(np.uint64).transpose(1, 0, 2)
    # Random pairs catch domains that are far apart.
    pairs = rng.integers(model.n_spins, size=(min(model.n_spins, _MAX_TERMS), 2))
    for members in (np.arange(model.n_spins)[:, None], pairs, model.members):
        for start in range(0, len(members), 1024):
            if not _signs_forget(reduce(np.bitwise_xor, packed[members[start : start + 1024].T])):
                return False
    references = np.vstack([np.ones(model.n_spins), snapshots[0, :, 1:4].T]).astype(np.float32)
    energy = np.empty((N_SNAPSHOTS, snapshots.shape[2]), np.float32)
    for snapshot, result in zip(snapshots, energy, strict=True):
        chains.energies(model.members, model.values, snapshot, result)
    overlaps = np.stack(
        [np.einsum("ri,ic->rc", references, snapshot.astype(np.float32)) for snapshot in snapshots],
        1,
    )
    return _values_forget(np.concatenate([energy[None], overlaps, np.abs(overlaps)]))


def _signs_forget(packed: np.ndarray) -> bool:
    """For `packed[observable, snapshot, word]`."""

    means = 1 - np.einsum("okw->ok", np.bitwise_count(packed), dtype=np.uint16) / (
        32 * packed.shape[2]
    )
    overall = means.mean(axis=1)

    def covariance(lag: int) -> np.ndarray:
        changes = np.bitwise_count(packed[:, : N_SNAPSHOTS - lag] ^ packed[:, lag:]).reshape(
            len(packed), -1
        )
        ends = means[:, : N_SNAPSHOTS - lag].mean(axis=1) + means[:, lag:].mean(axis=1)
        return (
            1
            - changes.sum(axis=1, dtype=np.uint16) / (32 * changes.shape[1])
            - overall * (ends - overall)
        )

    return _forget(covariance, 2.0 * (np.abs(overall) < 1), 64 * packed[0].size)


def _values_forget(series: np.ndarray) -> bool:
    """For `series[observable, snapshot, chain]`."""
    centred = series - series.mean(axis=(1, 2), keepdims=True)

    def covariance(lag: int) -> np.ndarray:
        early, late = centred[:, : N_SNAPSHOTS - lag], centred[:, lag:]
        return np.einsum("okc,okc->o", early, late) / early[0].size

    return _forget(covariance, np.ptp(series, axis=(1, 2)), series[0].size)


def _forget(covariance: Callable[[int], np.ndarray], span: np.ndarray, n_values: int) -> bool:
    """Whether no observable remembers its past."""
    # Allow for a few rare excursions, which may fall in one chain by chance.
    variance = covariance(0) + 8 * (span**2 + 1e-9) / n_values
    if (np.abs(covariance(1)) > _MAX_NEXT * variance).any():
        return False
    return bool(
        (np.mean([covariance(lag) for lag in _LONG_LAGS], axis=0) <= _MAX_LONG * variance).all()
    )
