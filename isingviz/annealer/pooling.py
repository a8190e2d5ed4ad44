"""Weighted lines and means over calls, which differ by shot noise and by drift.

A *weight* is one over a variance, and 0 for a value that is unknown.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

INPUT_ROUNDING = 1e-9  # inputs closer than this are the same input
_OVERDISPERSION_P = 1e-3  # the chi-square p-value under which a term scatters more than the rest


class PooledLines(NamedTuple):
    """For each term, the straight line of its estimates against its inputs.

    Attributes:
        centre: the weighted mean of the inputs.
        mean, weight: the line's value there.
        slope, slope_weight: its slope, which is unknown if the input never changed.
        drift: the standard deviation of an estimate between calls, beyond shot noise. It is one
            number for all terms, and NaN if no call was to spare for measuring it.
    """

    centre: np.ndarray
    mean: np.ndarray
    weight: np.ndarray
    slope: np.ndarray
    slope_weight: np.ndarray
    drift: float

    @property
    def stderr(self) -> np.ndarray:
        """Of `mean`."""
        return stderr_of(self.weight)

    @property
    def is_measured(self) -> np.ndarray:
        """Whether any call tells the term."""
        return self.weight > 0


class CommonValue(NamedTuple):
    """The mean of noisy values, its standard error, and how much they differ beyond their noise."""

    mean: float
    stderr: float
    spread: float


class _LeastSquares(NamedTuple):
    lines: PooledLines
    chi_square: np.ndarray  # by term
    degrees_of_freedom: np.ndarray  # by term
    leverage: np.ndarray  # by call and term


def pool_lines(inputs: np.ndarray, estimates: np.ndarray, weights: np.ndarray) -> PooledLines:
    """A line for each term. The arrays have a row for each call and a column for each term."""
    undrifting = _least_squares(inputs, estimates, weights)
    if not undrifting.degrees_of_freedom.any():
        return undrifting.lines

    # By the method of moments: drift explains what the chi-square has beyond its expected value.
    excess = undrifting.chi_square.sum() - undrifting.degrees_of_freedom.sum()
    drift_variance = max(0.0, float(excess / (weights * (1 - undrifting.leverage)).sum()))
    fit = _least_squares(inputs, estimates, _with_added_variance(weights, drift_variance))

    dispersion = _own_dispersion(fit.chi_square, fit.degrees_of_freedom)
    return fit.lines._replace(
        weight=fit.lines.weight / dispersion,
        slope_weight=fit.lines.slope_weight / dispersion,
        drift=drift_variance**0.5,
    )


def common_value(values: np.ndarray, weights: np.ndarray) -> CommonValue:
    """The random-effects mean of DerSimonian and Laird. It is all NaN if no value is known."""
    is_known = weights > 0
    if not is_known.any():
        return CommonValue(np.nan, np.nan, np.nan)
    values = values[is_known]
    weights = weights[is_known]
    variance = _variance_between(values, weights)
    weights = _with_added_variance(weights, variance)
    return CommonValue(
        mean=float(np.average(values, weights=weights)),
        stderr=float(weights.sum() ** -0.5),
        spread=float(variance**0.5),
    )


def ratio(top: np.ndarray | float, bottom: np.ndarray, otherwise: float = 0.0) -> np.ndarray:
    """`top / bottom` where `bottom` is positive."""
    result = np.full(np.broadcast(top, bottom).shape, otherwise)
    return np.divide(top, bottom, out=result, where=bottom > 0)


def stderr_of(weights: np.ndarray) -> np.ndarray:
    """The standard errors that these weights stand for; NaN for the weight 0."""
    return ratio(1, np.sqrt(weights), np.nan)


def root_mean_square(values: np.ndarray) -> float:
    """Of the values that are not NaN; NaN if there are none."""
    known = values[~np.isnan(values)]
    return float(np.sqrt(np.mean(known**2))) if len(known) else np.nan


def _least_squares(inputs: np.ndarray, estimates: np.ndarray, weights: np.ndarray) -> _LeastSquares:
    weight = weights.sum(axis=0)
    centre = ratio((weights * inputs).sum(axis=0), weight)
    mean = ratio((weights * estimates).sum(axis=0), weight)
    offsets = inputs - centre
    offsets = np.where(np.abs(offsets) > INPUT_ROUNDING, offsets, 0)
    slope_weight = (weights * offsets**2).sum(axis=0)
    slope = ratio((weights * offsets * estimates).sum(axis=0), slope_weight)
    lines = PooledLines(
        centre=centre,
        mean=mean,
        weight=weight,
        slope=slope,
        slope_weight=slope_weight,
        drift=np.nan,
    )

    residuals = estimates - mean - slope * offsets
    n_calls = np.count_nonzero(weights > 0, axis=0)
    n_fitted = np.count_nonzero([weight > 0, slope_weight > 0], axis=0)
    return _LeastSquares(
        lines,
        chi_square=(weights * residuals**2).sum(axis=0),
        degrees_of_freedom=n_calls - n_fitted,
        leverage=weights * (ratio(1, weight) + ratio(offsets**2, slope_weight)),
    )


def _own_dispersion(chi_square: np.ndarray, degrees_of_freedom: np.ndarray) -> np.ndarray:
    """The factor on each term's variance: 1, unless it clearly scatters more than drift allows."""
    p_values = special.chdtrc(np.maximum(degrees_of_freedom, 1), chi_square)
    is_overdispersed = (degrees_of_freedom > 0) & (p_values < _OVERDISPERSION_P)
    return np.where(is_overdispersed, ratio(chi_square, degrees_of_freedom), 1)


def _variance_between(values: np.ndarray, weights: np.ndarray) -> float:
    """The variance of the true values, from the excess of Cochran's Q over its expected value."""
    if len(values) == 1:
        return 0.0
    cochran_q = weights @ (values - np.average(values, weights=weights)) ** 2
    excess = cochran_q - (len(values) - 1)
    return max(0.0, excess / (weights.sum() - weights @ weights / weights.sum()))


def _with_added_variance(weights: np.ndarray, variance: float) -> np.ndarray:
    return weights / (1 + variance * weights)
