"""Telling equal rows from distinct ones."""

import numpy as np

_PROBED_ROWS = 1024
_PROBED_SHARE = 64  # the probe spreads over the first 1/64 of a long table
_WORTH_MERGING = 0.9  # the share of distinct rows under which sorting them all pays; tuned


def row_keys(spins: np.ndarray) -> np.ndarray:
    """One sortable value for each row, equal only for rows that are positive in the same places."""
    bits = np.packbits(spins > 0, axis=1)
    n_words = -(-bits.shape[1] // 8)
    padded = np.zeros((len(spins), 8 * n_words), np.uint8)
    padded[:, : bits.shape[1]] = bits
    return padded.view(np.uint64 if n_words == 1 else f"V{8 * n_words}")[:, 0]


def repeats_often(spins: np.ndarray) -> bool:
    """Whether there are more rows than states, or a probe of the rows holds many twice."""
    n_rows, n_spins = spins.shape
    if n_spins < 64 and n_rows > 2**n_spins:
        return True
    stride = max(1, n_rows // _PROBED_ROWS // _PROBED_SHARE)
    probe = row_keys(spins[::stride][:_PROBED_ROWS])
    return len(np.unique(probe)) < _WORTH_MERGING * len(probe)
