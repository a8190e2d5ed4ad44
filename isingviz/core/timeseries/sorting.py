"""The ways in which people sort independent rows, which makes near ones alike."""

import numpy as np

from isingviz.core.timeseries.changes import n_changes

_MOST_RESTARTS = 12  # changes of the first sort key, within groups that the table does not show
_SURE_REPEATS = 20  # pairs of equal rows expected by chance, beyond which finding none is telling
_MOST_KEY_CHANGES = 32  # enough for five keys
_MOST_SCORED_SPINS = 500
_SCORED_ROWS = 4096
_CHANGES_PER_WEIGHT = 4  # with fewer, a regression explains the order of any slow series; tuned
_UNEXPLAINED_ORDER = 0.15  # of the variance of the row number, if a score sorted the rows; tuned


def rows_that_show_sorting(spins: np.ndarray, is_seen: np.ndarray) -> np.ndarray:
    """The complete rows if most are, and otherwise those that have every possible sort key."""
    is_complete = np.all(is_seen, axis=1)
    if is_complete.mean() > 0.5:
        return is_complete
    seen_changes = (spins[1:] != spins[:-1]) & is_seen[1:] & is_seen[:-1]
    may_be_key = np.count_nonzero(seen_changes, axis=0) <= _MOST_KEY_CHANGES
    return np.all(is_seen[:, may_be_key], axis=1)


def is_sorted_by_total(spins: np.ndarray) -> bool:
    """Whether the number of variables at +1 only rises, or only falls."""
    steps = np.diff(spins.sum(axis=1, dtype=np.int32))
    return bool(steps.any() and (steps.min() >= 0 or steps.max() <= 0))


def is_sorted_by_total_within_groups(spins: np.ndarray) -> bool:
    """Whether the number of variables at +1 moves one way, but for a few restarts."""
    steps = np.diff(spins.sum(axis=1, dtype=np.int32))
    return bool(min(np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)) <= _MOST_RESTARTS)


def is_sorted_by_score(spins: np.ndarray) -> bool:
    """Whether a weighted sum of the variables gives the order of the rows, as chance would not."""
    n_rows, n_spins = spins.shape
    if n_spins > _MOST_SCORED_SPINS or np.median(n_changes(spins)) < _CHANGES_PER_WEIGHT * n_spins:
        return False
    rows = spins[:: max(1, n_rows // _SCORED_ROWS)].astype(float)
    rows -= rows.mean(axis=0)
    places = np.linspace(-1, 1, len(rows))
    weights = np.linalg.lstsq(rows, places)[0]
    return bool(np.var(places - rows @ weights) < _UNEXPLAINED_ORDER * np.var(places))


def is_expanded_histogram(spins: np.ndarray) -> bool:
    """Whether equal rows all lie together, although chance would have parted many."""
    starts_a_run = np.append(True, np.diff(spins, axis=0).any(axis=1))
    runs = spins[starts_a_run]
    chance_of_equal_rows = np.prod((1 + runs.mean(axis=0) ** 2) / 2)
    if len(runs) ** 2 / 2 * chance_of_equal_rows <= _SURE_REPEATS:
        return False
    return len(np.unique(np.packbits(runs > 0, axis=1), axis=0)) == len(runs)


def sort_keys(spins: np.ndarray) -> tuple[np.ndarray, int]:
    """The columns that the rows are sorted by, in any order and direction, and the number of runs.

    The first key is the column that changes least. A further key is one that moves in only one
    direction for as long as the earlier keys stand still.
    """
    steps = np.diff(spins, axis=0)
    changes = np.count_nonzero(steps, axis=0)
    fewest = changes[changes > 0].min()
    is_key = np.zeros(spins.shape[1], bool)
    if fewest <= _MOST_RESTARTS:
        is_key[np.argmax(changes == fewest)] = True
    new_keys = is_key
    while True:
        steps = steps[~steps[:, new_keys].any(axis=1)]
        never_rises = steps.max(axis=0, initial=0) == 0
        never_falls = steps.min(axis=0, initial=0) == 0
        new_keys = ~is_key & (never_rises | never_falls)
        if not new_keys.any():
            return is_key, len(spins) - len(steps)
        is_key |= new_keys
