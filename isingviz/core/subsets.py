"""The terms within clusters of spins, and keys by which to match terms without a loop."""

import numpy as np

from isingviz.core.terms import sorted_members


def term_keys(members: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each row's set of spins, ignoring order and padding; 0 for the empty set."""
    return _spin_keys(members).sum(axis=-1, dtype=np.uint64)


def subset_keys(clusters: np.ndarray) -> np.ndarray:
    """The key of every subset of each cluster, indexed by its mask."""
    keys = np.zeros((len(clusters), 1), np.uint64)
    for column in _spin_keys(clusters).T:
        keys = np.concatenate([keys, keys + column[:, None]], axis=1)
    return keys


def subset_members(clusters: np.ndarray, masks: np.ndarray, width: int) -> np.ndarray:
    """The `members` of the subset that each mask picks from its cluster."""
    size = clusters.shape[1]
    is_picked = (masks[:, None] >> np.arange(size)) & 1
    members = np.full((len(masks), width), -1)
    members[:, :size] = np.where(is_picked, clusters, -1)
    return sorted_members(members)


def find(keys: np.ndarray, among: np.ndarray) -> np.ndarray:
    """The position of each key, or -1."""
    if not len(among):
        return np.full(keys.shape, -1)
    order = np.argsort(among)
    ranks = np.searchsorted(among, keys, sorter=order)
    nearest = order[np.minimum(ranks, len(among) - 1)]
    return np.where(among[nearest] == keys, nearest, -1)


def find_terms(members: np.ndarray, among: np.ndarray) -> np.ndarray:
    """The row of `among` that holds each term of `members`, or -1."""
    return find(term_keys(members), term_keys(among))


def values_at(values: np.ndarray, positions: np.ndarray, absent: float = 0.0) -> np.ndarray:
    """The values at positions that `find` gave, with `absent` where it found nothing."""
    return np.append(values, absent)[positions]


def _spin_keys(spins: np.ndarray) -> np.ndarray:
    """The finaliser of the SplitMix64 generator, with its constants. It sends the padding to 0."""
    keys = (spins + 1).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))
