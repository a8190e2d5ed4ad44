"""The linear response of each term, pooled over calls: effective = beta * (input + bias).

Each term has a bias and a beta of its own. The betas of one kind of term scatter about a common value, which
steadies each one. Calls differ by shot noise and by drift, and the size of the drift is measured from them.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

_PROOF = 5  # a beta counts as identified at this many standard errors


class Pooled(NamedTuple):
    """For each term, over the calls. `weight` is one over the variance of `mean`, and 0 if no call tells."""

    centre: np.ndarray  # of the inputs
    mean: np.ndarray  # of the estimates
    weight: np.ndarray
    slope: np.ndarray
    slope_weight: np.ndarray
    drift: float  # the standard deviation of an estimate between calls, beyond shot noise; NaN if unmeasured

    @property
    def stderr(self) -> np.ndarray:
        return ratio(1, np.sqrt(self.weight), np.nan)


def ratio(top: np.ndarray | float, bottom: np.ndarray, otherwise: float = 0.0) -> np.ndarray:
    return np.divide(
        top, bottom, out=np.full(np.broadcast(top, bottom).shape, otherwise), where=bottom > 0
    )


def pool(inputs: np.ndarray, estimates: np.ndarray, weights: np.ndarray) -> Pooled:
    """A straight line for each column of these arrays by call and term."""
    line, misfit, freedom, leverage = _lines(inputs, estimates, weights)
    if not freedom.any():
        return line
    drift = max(0.0, float((misfit.sum() - freedom.sum()) / (weights * (1 - leverage)).sum()))
    line, misfit, freedom, _ = _lines(inputs, estimates, weights / (1 + drift * weights))
    # A term that is clearly more restless than the rest answers for its own scatter.
    restless = (freedom > 0) & (special.chdtrc(np.maximum(freedom, 1), misfit) < 1e-3)
    widening = np.where(restless, ratio(misfit, freedom), 1)
    return line._replace(
        weight=line.weight / widening, slope_weight=line.slope_weight / widening, drift=drift**0.5
    )


def _lines(
    inputs: np.ndarray, estimates: np.ndarray, weights: np.ndarray
) -> tuple[Pooled, np.ndarray, np.ndarray, np.ndarray]:
    """The weighted fits, their chi-squares and degrees of freedom, and each call's leverage."""
    total = weights.sum(axis=0)
    centre, mean = (ratio((weights * values).sum(axis=0), total) for values in (inputs, estimates))
    offsets = np.where(np.abs(inputs - centre) > 1e-9, inputs - centre, 0)
    spread = (weights * offsets**2).sum(axis=0)
    slope = ratio((weights * offsets * estimates).sum(axis=0), spread)
    misfit = (weights * (estimates - mean - slope * offsets) ** 2).sum(axis=0)
    freedom = (weights > 0).sum(axis=0) - (total > 0) - (spread > 0)
    leverage = weights * (ratio(1, total) + ratio(offsets**2, spread))
    return Pooled(centre, mean, total, slope, spread, np.nan), misfit, freedom, leverage


def common_value(values: np.ndarray, weights: np.ndarray) -> tuple[float, float, float]:
    """The mean, its standard error and the true spread of noisy values (DerSimonian and Laird); NaN without any."""
    values, weights = values[weights > 0], weights[weights > 0]
    if not len(values):
        return np.nan, np.nan, np.nan
    excess = weights @ (values - np.average(values, weights=weights)) ** 2 - (len(values) - 1)
    variance = (
        max(0.0, excess / (weights.sum() - weights @ weights / weights.sum()))
        if len(values) > 1
        else 0.0
    )
    weights = weights / (1 + variance * weights)
    return (
        float(np.average(values, weights=weights)),
        float(weights.sum() ** -0.5),
        float(variance**0.5),
    )


class Response:
    """Of one kind of term. `beta` is None, and the arrays by term are NaN, where the calls cannot tell."""

    def __init__(self, inputs: np.ndarray, estimates: np.ndarray, weights: np.ndarray) -> None:
        self.pooled = pooled = pool(inputs, estimates, weights)
        beta, error, self.spread = common_value(pooled.slope, pooled.slope_weight)
        self.beta: float | None = beta if beta > _PROOF * error else None
        self.stderr: float | None = self.beta and error
        self.betas = self.bias = self.bias_stderr = np.full(inputs.shape[1], np.nan)
        if self.beta is None:
            return
        own = self.spread**2 * pooled.slope_weight / (1 + self.spread**2 * pooled.slope_weight)
        betas = beta + own * (pooled.slope - beta)
        variance = (1 - own) * self.spread**2 + ((1 - own) * error) ** 2
        # A term that does not follow its input has no bias in programmed units, and cannot be corrected.
        self.betas = np.where((pooled.weight > 0) & (betas > 0.2 * beta), betas, np.nan)
        self.bias = pooled.mean / self.betas - pooled.centre
        self.bias_stderr = (
            np.sqrt(pooled.stderr**2 + (pooled.mean / self.betas) ** 2 * variance) / self.betas
        )

    def apparent_beta(self) -> tuple[float, float]:
        """With its standard error, if the biases happen to have no part along the input; NaN for input zero."""
        pooled = self.pooled
        used = np.abs(pooled.centre) > 1e-9
        return common_value(
            pooled.mean[used] / pooled.centre[used], (pooled.weight * pooled.centre**2)[used]
        )[:2]
