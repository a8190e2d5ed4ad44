"""How much a time series tells, from the autocorrelation times of its variables.

An integrated autocorrelation time is the number of rows that are worth one independent sample.
Constants marked "tuned" are empirical: intervals must cover on the tests' simulated Markov chains.
"""

import numpy as np

from isingviz.core.rows import Dependence
from isingviz.core.timeseries.changes import n_changes, n_down

# Limits on the work. The slowest variables are kept.
_MOST_REGRESSED = 2000
_MOST_TIMED = 64
_STRETCH_ROWS = 2**18
_STRETCH_STEP = 64  # rows between changes, for each further _STRETCH_ROWS of a slow series

_MOST_SHORTFALL = 0.75  # of a time that is measured on a short series; tuned
_FEWEST_BLOCKS = 8
_LEAST_RIDGE = 0.02  # relative to a variable's variance; tuned
_UNEVEN = 4  # times the typical pair's time: the slowest pair would double every error
_ENOUGH_TIMES = 200  # typical times in a series, for each term's own to be measured; tuned
_LONGEST_LAG = 4  # times the mean length of the series; a limit on the work
_RIDGE_PILOTS = 4  # the slowest variables, whose time sets the ridge


def measure_dependence(spins: np.ndarray, series: np.ndarray | None = None) -> Dependence:
    """Take the rows as a time series, or as one for each number in `series`.

    The slowest variables set the answer for all.
    """
    if series is not None:
        order = np.argsort(series, kind="stable")
        spins = spins[order]
        series = series[order]
    n_rows = len(spins)
    changes = n_changes(spins)
    if not changes.any():
        return Dependence()
    stretch = _slowest_stretch(spins, changes)
    residuals = _with_most_memory(_residuals(stretch))
    if series is not None:
        series = series[: len(stretch)]
    # A coupling is learned from a product of two residuals, and a field from one.
    pair_times = _times(residuals[1:] * residuals[:-1], series) or [1.0]
    inflation = max(pair_times)
    typical_time = np.median(pair_times)
    is_uneven = bool(inflation > _UNEVEN * typical_time and n_rows > _ENOUGH_TIMES * typical_time)
    field_inflation = max(inflation, *_times(residuals, series))

    # A short series is measured about its own mean, and so looks faster than it is.
    shortfall = min(_MOST_SHORTFALL, 4 * field_inflation / len(stretch))
    correction = 1 / (1 - shortfall)
    inflation = min(inflation * correction, n_rows)
    field_inflation = min(field_inflation * correction, n_rows)

    # The best block for a bootstrap grows as the cube root of rows * time^2 (Carlstein 1986).
    block = min(2 * (n_rows * field_inflation**2) ** (1 / 3), n_rows / _FEWEST_BLOCKS)
    return Dependence(inflation, field_inflation, max(2, int(block)), is_uneven)


def _slowest_stretch(spins: np.ndarray, changes: np.ndarray) -> np.ndarray:
    """The first rows of the variables that change least for their variance, slowest first."""
    n_rows = len(spins)
    varied = np.flatnonzero(changes)
    down = n_down(spins)[varied]
    speed = changes[varied] / (down * (n_rows - down))
    slowest_first = varied[np.argsort(speed, kind="stable")]
    n_stretches = max(1, int(n_rows / changes.max() / _STRETCH_STEP))
    return spins[: n_stretches * _STRETCH_ROWS, slowest_first[:_MOST_REGRESSED]]


def _residuals(spins: np.ndarray) -> np.ndarray:
    """What a regression on the other variables leaves unexplained of each, as rows.

    Couplings are learned from these. A slow collective mode, such as a magnet's direction, costs
    them little.
    """
    n_rows, n_spins = spins.shape
    series = spins.T.astype(np.float32, order="C")
    series -= series.mean(axis=1, keepdims=True)
    products = (series @ series.T).astype(float)
    # Slow variables explain each other by chance, which would make the residuals look fast.
    chance_share = 2 * n_spins * max(_times(series[:_RIDGE_PILOTS])) / n_rows
    products[np.diag_indices(n_spins)] *= 1 + _LEAST_RIDGE + chance_share
    precision = np.linalg.pinv(products / n_rows, hermitian=True)
    return precision.astype(np.float32) @ series


def _with_most_memory(series: np.ndarray) -> np.ndarray:
    """The rows whose autocorrelation at lag 1 is largest, in that order."""
    lagged = np.einsum("it,it->i", series[:, 1:], series[:, :-1])
    squares = np.einsum("it,it->i", series, series)
    autocorrelation = lagged / (squares + 1e-30)
    return series[np.argsort(-np.abs(autocorrelation))[:_MOST_TIMED]]


def _times(lines: np.ndarray, series: np.ndarray | None = None) -> list[float]:
    """The autocorrelation time of each line, which is at least 1."""
    if series is None:
        return [max(1.0, _autocorrelation_time(line - line.mean(), len(line))) for line in lines]
    # The series are laid so far apart, with zeros between them, that no lag reaches across.
    _, numbers, lengths = np.unique(series, return_inverse=True, return_counts=True)
    n_lags = int(min(lengths.max() + 1, _LONGEST_LAG * lengths.mean()))
    places = np.arange(len(series)) + n_lags * numbers
    spaced = (np.bincount(places, line - line.mean()) for line in lines)
    return [max(1.0, _autocorrelation_time(line, n_lags)) for line in spaced]


def _autocorrelation_time(centred: np.ndarray, n_lags: int) -> float:
    """By Geyer's initial positive sequence: sum pairs of autocovariances until one is negative."""
    from scipy import fft  # slow to import, and most tables are no time series

    size = fft.next_fast_len(len(centred) + n_lags, real=True)
    spectrum = np.abs(fft.rfft(centred, size)) ** 2
    n_pairs = n_lags // 2
    autocovariance = fft.irfft(spectrum, size)[: 2 * n_pairs]
    if not n_pairs or autocovariance[0] <= 1e-12:
        return 1.0
    pairs = autocovariance[::2] + autocovariance[1::2]
    initial = pairs[np.minimum.accumulate(pairs) > 0]
    return float(2 * initial.sum() / autocovariance[0] - 1)
