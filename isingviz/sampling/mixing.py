"""Whether snapshots of many chains look independent.

Autocorrelations are taken about the mean of all chains together. Chains that are stuck apart, or still
drifting, therefore show as correlation that does not decay.
"""

import numpy as np

from isingviz.core.model import Model

N_SNAPSHOTS = 16
_LONG_LAGS = range(4, 9)
# Each limit is well above the noise of 16 snapshots of 256 chains, even as the worst of a million observables.
_MAX_NEXT, _MAX_LONG = 0.15, 0.05
_MAX_TERMS = 4096


def looks_mixed(model: Model, snapshots: np.ndarray, rng: np.random.Generator) -> bool:
    """Judge `snapshots[snapshot, spin, chain]` by every spin, by the terms, and by collective modes."""
    spins = np.ascontiguousarray(snapshots.transpose(1, 0, 2))
    # The next of random pairs catch domains that are far apart.
    pairs = rng.integers(model.n_spins, size=(min(model.n_spins, _MAX_TERMS), 2))
    energy = np.zeros(spins.shape[1:])
    for start in range(0, len(model.values), 256):
        members, values = model.members[start : start + 256], model.values[start : start + 256]
        products = _products(spins, members)
        if not _signs_forget(products):
            return False
        energy += np.einsum("t,tkc->kc", values.astype(np.float32), products)
    if not (_signs_forget(spins) and _signs_forget(_products(spins, pairs))):
        return False
    references = np.column_stack([np.ones(model.n_spins, np.int8), spins[:, 0, 1:4]])
    overlaps = np.einsum("ir,ikc->rkc", references.astype(np.float32), spins)
    return _forget(np.concatenate([energy[None], overlaps, np.abs(overlaps)]))


def _products(spins: np.ndarray, members: np.ndarray) -> np.ndarray:
    products = spins[members[:, 0]]
    for column in members.T[1:]:
        products[column >= 0] *= spins[column[column >= 0]]
    return products


def _signs_forget(series: np.ndarray) -> bool:
    return all(_forget(series[start : start + 64].astype(np.float32)) for start in range(0, len(series), 64))


def _forget(series: np.ndarray) -> bool:
    """Whether no row of `series[observable, snapshot, chain]` remembers its past."""
    centred = series - series.mean(axis=(1, 2), keepdims=True)

    def covariance(lag: int) -> np.ndarray:
        early, late = centred[:, : N_SNAPSHOTS - lag], centred[:, lag:]
        return np.einsum("okc,okc->o", early, late) / early[0].size

    # Allow for a few rare excursions, which may fall in one chain by chance.
    variance = covariance(0) + 4 * (np.ptp(series, axis=(1, 2)) ** 2 + 1e-9) / series[0].size * 2
    lasting = np.mean([covariance(lag) for lag in _LONG_LAGS], axis=0)
    return bool((np.abs(covariance(1)) <= _MAX_NEXT * variance).all() and (lasting <= _MAX_LONG * variance).all())
