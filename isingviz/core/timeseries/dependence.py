"""Whether rows are a time series, and if so how many of them are worth one independent sample."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from isingviz.core.model import Model
from isingviz.kernels.tables import count_changes

_FASTEST_TREND = 10  # a sorted table's autocorrelation falls by at most this much times lag / rows
_CREEPING = 0.68
_MAX_WHITENED = 2000
_MAX_SERIES = 64
_MAX_ROWS = 2**18  # of the stretch on which autocorrelation times are measured


class Dependence(NamedTuple):
    """The factors by which dependence widens variances, and the rows to keep together when resampling."""

    inflation: float = 1.0  # of couplings
    field_inflation: float = 1.0
    block: int = 1

    def widen(self, stderr: Model) -> Model:
        """Standard errors that assumed independent rows, corrected."""
        if self.block == 1:
            return stderr
        factors = np.where(stderr.orders == 1, self.field_inflation, self.inflation)
        return stderr.with_values(stderr.values * np.sqrt(factors))


def measure(spins: np.ndarray) -> Dependence:
    """Take the rows as a time series. The slowest variables set the answer for all."""
    n_rows = len(spins)
    changes = _changes(spins, 1)
    varied = np.flatnonzero(changes)
    if not len(varied):
        return Dependence()
    down = _down(spins)[varied]
    slowest_first = varied[np.argsort(changes[varied] / (down * (n_rows - down)), kind="stable")]
    stretch = spins[
        : _MAX_ROWS * max(1, int(n_rows / changes.max() / 64)), slowest_first[:_MAX_WHITENED]
    ]
    series = _residuals(stretch)
    memory = np.einsum("it,it->i", series[:, 1:], series[:, :-1]) / (
        np.einsum("it,it->i", series, series) + 1e-30
    )
    series = series[np.argsort(-np.abs(memory))[:_MAX_SERIES]]
    inflation = _longest_time(series[1:] * series[:-1]) if len(series) > 1 else 1.0
    field_inflation = max(inflation, _longest_time(series))
    # A short series is measured about its own mean, and so looks faster than it is.
    correction = 1 / (1 - min(0.75, 4 * field_inflation / len(stretch)))
    inflation, field_inflation = (
        min(time * correction, n_rows) for time in (inflation, field_inflation)
    )
    # Long enough to hold the memory, and short enough to leave several blocks.
    block = min(2 * (n_rows * field_inflation**2) ** (1 / 3), n_rows / 8)
    return Dependence(inflation, field_inflation, max(2, int(block)))


def is_time_series(spins: np.ndarray) -> bool:
    """Whether near rows are more alike than far ones, by more than sorting or grouping would make them."""
    creeping = _creeping(spins)
    if creeping < _CREEPING and not _remembers(spins, n_groups=1):
        return False
    totals = np.diff(spins.sum(axis=1, dtype=np.int32))
    if totals.any() and (totals.min() >= 0 or totals.max() <= 0):
        return False
    keys, n_groups = _sort_keys(spins)
    if creeping >= (1 if keys.all() else _CREEPING):
        return True
    if keys.all() or _never_returns(spins) or _follows_a_score(spins):
        return False
    return not keys.any() or _remembers(np.ascontiguousarray(spins[:, ~keys]), n_groups)


def _creeping(spins: np.ndarray) -> float:
    """If variables seldom change, the share of steps that change just one. Sorting changes several at once."""
    down = _down(spins)
    if 3 * _changes(spins, 1).sum() > (2 * down * (1 - down / len(spins))).sum():
        return 0.0
    changed = np.count_nonzero(spins[1:] != spins[:-1], axis=1)
    return float(np.mean(changed[changed > 0] == 1)) if np.count_nonzero(changed) >= 4 else 0.0


def _follows_a_score(spins: np.ndarray) -> bool:
    """Whether a weighted sum of the variables gives the order of the rows, as it would not by chance."""
    if np.median(_changes(spins, 1)) < 4 * spins.shape[1] or spins.shape[1] > 500:
        return False
    rows = spins[:: max(1, len(spins) // 4096)].astype(float)
    rows, places = rows - rows.mean(axis=0), np.linspace(-1, 1, len(rows))
    return bool(np.var(places - rows @ np.linalg.lstsq(rows, places)[0]) < 0.15 * np.var(places))


def _remembers(spins: np.ndarray, n_groups: int) -> bool:
    """Compare how often each variable changes over one row with how often it does over longer lags."""
    n_rows, n_spins = spins.shape
    lags = [2 * 4**power for power in range(20) if 16 * 4**power <= n_rows]
    if not lags:
        return False
    near, rare = _changes(spins, 1), np.minimum(down := _down(spins), n_rows - down)
    common = 1 - rare / n_rows
    z = -NormalDist().inv_cdf(1e-4 / (n_spins * len(lags)))
    for lag in lags:
        far = _changes(spins, lag)
        # A rare variable's noise comes from its few coincidences, and a slow one's from its few changes.
        variance = np.minimum(common**2 * (8 * rare - 2 * (near + far)), near + far) + 4
        trend = _FASTEST_TREND * n_groups * lag / n_rows * np.maximum(2 * rare * common - near, 0)
        rise, trend = (
            (far - near) / np.sqrt(variance),
            np.minimum(trend, 2 * near) / np.sqrt(variance),
        )
        if (np.abs(rise) > z + trend).any():
            return True
        # A memory too faint to show in one variable may show in their mean.
        if (mean := np.mean(rise - trend)) > 4.5 / np.sqrt(
            n_spins
        ) and mean > 4.5 * _typical_correlation(spins):
            return True
    return False


def _typical_correlation(spins: np.ndarray) -> float:
    """The root mean square of the correlation matrix, from the overlaps of some distant rows."""
    rows = spins[:: max(1, len(spins) // 256)].astype(np.float32)
    rows = (rows - rows.mean(axis=0)) / (rows.std(axis=0) + 1e-6)
    overlaps = (rows @ rows.T)[np.triu_indices(len(rows), 1)]
    return float(np.sqrt(np.mean(overlaps**2)) / spins.shape[1])


def _changes(spins: np.ndarray, lag: int) -> np.ndarray:
    """Around the table as a ring, so that every lag sees the same rows."""
    changes = np.zeros(spins.shape[1], np.int64)
    count_changes(spins[lag:], spins[:-lag], changes)
    count_changes(spins[:lag], spins[-lag:], changes)
    return changes


def _down(spins: np.ndarray) -> np.ndarray:
    return (len(spins) - np.einsum("ri->i", spins, dtype=np.int64)) / 2


def _sort_keys(spins: np.ndarray) -> tuple[np.ndarray, int]:
    """The columns that the rows are sorted by, in any order and direction, and the groups that these make."""
    steps = np.diff(spins, axis=0)
    # Within groups that the table does not show, the first key starts again a few times.
    changes = np.count_nonzero(steps, axis=0)
    keys = (changes == changes[changes > 0].min()) & (changes <= 12)
    keys[keys.argmax() + 1 :] = False
    steps = steps[~steps[:, keys].any(axis=1)]
    while (
        found := ~keys & ((steps.max(axis=0, initial=0) == 0) | (steps.min(axis=0, initial=0) == 0))
    ).any():
        keys |= found
        steps = steps[~steps[:, found].any(axis=1)]
    return keys, len(spins) - len(steps)


def _never_returns(spins: np.ndarray) -> bool:
    """Whether equal rows all lie together although chance would part many, as in an expanded histogram."""
    runs = spins[np.append(True, np.diff(spins, axis=0).any(axis=1))]
    expected = len(runs) ** 2 / 2 * np.prod((1 + runs.mean(axis=0) ** 2) / 2)
    return bool(
        expected > 20 and len(np.unique(np.packbits(runs > 0, axis=1), axis=0)) == len(runs)
    )


def _residuals(spins: np.ndarray) -> np.ndarray:
    """What the other variables leave unexplained of each, as rows.

    Couplings are learned from these. A slow collective mode, such as a magnet's direction, costs them little.
    """
    series = spins.T.astype(np.float32, order="C")
    series -= series.mean(axis=1, keepdims=True)
    products = (series @ series.T).astype(float)
    # Slow variables explain each other by chance, which would make the residuals look fast.
    products[np.diag_indices(len(series))] *= 1.02 + 2 * len(series) * _longest_time(
        series[:4]
    ) / len(spins)
    return np.linalg.pinv(products / len(spins), hermitian=True).astype(np.float32) @ series


def _longest_time(series: np.ndarray) -> float:
    """The largest integrated autocorrelation time of the rows, by Geyer's initial positive sequence."""
    from scipy import fft

    n_rows, longest = series.shape[1], 1.0
    size = fft.next_fast_len(2 * n_rows, real=True)
    for row in series:
        covariance = fft.irfft(np.abs(fft.rfft(row - row.mean(), size)) ** 2, size)[
            : n_rows // 2 * 2
        ]
        if len(covariance) and covariance[0] > 1e-12:
            pairs = covariance[::2] + covariance[1::2]
            longest = max(
                longest,
                float(2 * pairs[np.minimum.accumulate(pairs) > 0].sum() / covariance[0] - 1),
            )
    return longest
