"""Telling equal rows from distinct ones."""

import numpy as np

_WORD_BITS = 64
_PROBED_ROWS = 1024
_PROBED_SHARE = 64  # the probe spreads over the first 1/64 of a long table
_WORTH_MERGING = 0.9  # the share of distinct rows under which sorting them all pays; tuned


def row_keys(spins: np.ndarray) -> np.ndarray:
    """One sortable value for each row, equal only for rows that are positive in the same places."""
    n_rows, n_spins = spins.shape
    n_words = -(-n_spins // _WORD_BITS)
    if spins.dtype == bool:
        spins = spins.view(np.int8)  # which numpy compares with 0 without widening it
    # Padded to whole words, all rows are packed in one sweep, which is far quicker than one by one.
    is_positive = np.zeros((n_rows, n_words * _WORD_BITS), bool)
    np.greater(spins, 0, out=is_positive[:, :n_spins])
    return np.packbits(is_positive).view(np.uint64 if n_words == 1 else f"V{8 * n_words}")


def keys_with_gaps(spins: np.ndarray, has_gaps: bool, kinds: np.ndarray | None) -> np.ndarray:
    """As `row_keys`, but a gap differs from -1, and so do rows whose `kinds` differ."""
    marks = [spins > 0]
    if has_gaps:
        marks.append(spins < 0)
    if kinds is not None:
        marks.append((kinds[:, None] >> np.arange(int(kinds.max()).bit_length())) & 1 > 0)
    return row_keys(np.hstack(marks) if len(marks) > 1 else marks[0])


def distinct_rows(keys: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One row for each distinct key, in the order of the keys, and the summed counts."""
    order = np.argsort(keys)
    ordered = keys[order]
    starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
    return order[starts], np.add.reduceat(counts[order], starts)


def repeats_often(spins: np.ndarray) -> bool:
    """Whether there are more rows than states, or a probe of the rows holds many twice."""
    n_rows, n_spins = spins.shape
    if n_spins < _WORD_BITS and n_rows > 2**n_spins:
        return True
    stride = max(1, n_rows // _PROBED_ROWS // _PROBED_SHARE)
    probe = np.sort(row_keys(spins[::stride][:_PROBED_ROWS]))
    n_distinct = 1 + np.count_nonzero(probe[1:] != probe[:-1])
    return bool(n_distinct < _WORTH_MERGING * len(probe))
