"""Whether the order of the rows is an order in time.

Near rows are alike in a time series, but also in a table that was sorted. So a table is a time
series if it shows memory, and none of the ways of sorting in `sorting.py` explains that.

Constants marked "tuned" are empirical, not derived. The tests of dependence judge any change to
them, on simulated Markov chains and on sorted and grouped tables.
"""

from statistics import NormalDist

import numpy as np

from isingviz.core.timeseries import sorting
from isingviz.core.timeseries.changes import changes_by_chance, n_changes, n_down

# Counting in binary, the worst that sorting can do, changes one variable in up to 2/3 of its steps.
_SINGLE_FLIP_SHARE = 0.68
_SELDOM = 1 / 3  # of the changes that shuffled rows would have; tuned
_FEWEST_STEPS = 4  # from which to judge their share
_FALSE_ALARM_RATE = 1e-4  # for independent rows, over all variables and lags
_FASTEST_TREND = 10  # a sorted table's autocorrelation falls by at most this * lag / rows; tuned
_MEAN_Z = 4.5  # standard deviations, for the mean over all variables; tuned
_ROWS_PER_LAG = 8  # a lag is tested only in a table at least this many times as long
_OVERLAP_ROWS = 256
_FEWEST_TRUSTED_ROWS = 100  # in fewer, a time series may not show


def is_time_series(spins: np.ndarray, is_seen: np.ndarray | None = None) -> bool:
    """Whether near rows are more alike than far ones, by more than sorting would make them.

    `is_seen` marks the cells of `spins` that are no filled gaps, if there are any.
    """
    if not _shows_time(spins):
        return False
    if is_seen is None:
        return True
    # A filled gap in a column that the rows are sorted by hides the sorting.
    trusted = spins[sorting.rows_that_show_sorting(spins, is_seen)]
    return len(trusted) < _FEWEST_TRUSTED_ROWS or _shows_time(trusted)


def _shows_time(spins: np.ndarray) -> bool:
    single_flips = _share_of_single_flips(spins)
    if single_flips < _SINGLE_FLIP_SHARE and not _has_memory(spins, n_runs=1):
        return False
    if sorting.is_sorted_by_total(spins):
        return False
    is_key, n_runs = sorting.sort_keys(spins)
    if is_key.all():
        # So few changes can look sorted by chance, but sorting never changes only single spins.
        return single_flips >= 1
    if single_flips >= _SINGLE_FLIP_SHARE:
        return True
    if sorting.is_expanded_histogram(spins) or sorting.is_sorted_by_score(spins):
        return False
    if not is_key.any():
        return True
    return _has_memory(np.ascontiguousarray(spins[:, ~is_key]), n_runs)


def _share_of_single_flips(spins: np.ndarray) -> float:
    """Of the steps that change anything, those that change one variable, as Glauber dynamics does.

    It is 0 unless variables seldom change.
    """
    if n_changes(spins).sum() > _SELDOM * changes_by_chance(spins).sum():
        return 0.0
    n_flipped = np.count_nonzero(spins[1:] != spins[:-1], axis=1)
    n_flipped = n_flipped[n_flipped > 0]
    if len(n_flipped) < _FEWEST_STEPS:
        return 0.0
    return float(np.mean(n_flipped == 1))


def _has_memory(spins: np.ndarray, n_runs: int) -> bool:
    """Whether variables change less, or more, over one row than over longer lags.

    The table may consist of `n_runs` sorted runs, each with a trend of its own that is no memory.
    """
    n_rows, n_spins = spins.shape
    lags = _lags(n_rows)
    if not lags:
        return False
    critical_z = -NormalDist().inv_cdf(_FALSE_ALARM_RATE / (n_spins * len(lags)))
    down = n_down(spins)
    n_rare = np.minimum(down, n_rows - down)
    common_share = 1 - n_rare / n_rows
    near = n_changes(spins)
    changes_spared = np.maximum(2 * n_rare * common_share - near, 0)
    for lag in lags:
        far = n_changes(spins, lag)
        # A rare variable's noise comes from its few coincidences, and a slow one's from its few
        # changes. The 4 is the variance of one more pair of changes, since counts are whole.
        rare_variance = common_share**2 * (8 * n_rare - 2 * (near + far))
        noise = np.sqrt(np.minimum(rare_variance, near + far) + 4)
        trend = _FASTEST_TREND * n_runs * lag / n_rows * changes_spared
        trend_z = np.minimum(trend, 2 * near) / noise
        rise_z = (far - near) / noise
        if (np.abs(rise_z) > critical_z + trend_z).any():
            return True
        # A memory too faint to show in one variable may show in their mean, whose noise falls
        # with their number only as far as they are uncorrelated.
        mean_z = np.mean(rise_z - trend_z)
        if mean_z > _MEAN_Z / np.sqrt(n_spins) and mean_z > _MEAN_Z * _typical_correlation(spins):
            return True
    return False


def _lags(n_rows: int) -> list[int]:
    """2, 8, 32 and so on."""
    lags = []
    lag = 2
    while _ROWS_PER_LAG * lag <= n_rows:
        lags.append(lag)
        lag *= 4
    return lags


def _typical_correlation(spins: np.ndarray) -> float:
    """The root mean square of the correlation matrix, from the overlaps of some distant rows."""
    rows = spins[:: max(1, len(spins) // _OVERLAP_ROWS)].astype(np.float32)
    standardised = (rows - rows.mean(axis=0)) / (rows.std(axis=0) + 1e-6)
    overlaps = (standardised @ standardised.T)[np.triu_indices(len(rows), 1)]
    return float(np.sqrt(np.mean(overlaps**2)) / spins.shape[1])
