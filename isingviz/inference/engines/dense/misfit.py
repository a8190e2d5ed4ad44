"""By how much a model misses the data's means and pair correlations."""

from typing import NamedTuple, Self

import numpy as np
from scipy import special

from isingviz.inference.engines.dense.moments import Moments

_FALSE_ALARM_RATE = 0.05  # over all means and pairs together


class Miss(NamedTuple):
    """The statistics of one kind that are off by more than chance, and the one furthest off."""

    n_off: int
    spins: tuple[int, ...]
    in_data: float
    in_model: float


class Misfit(NamedTuple):
    """A `Miss` of the spins' shares of +1, and one of the pairs' correlations; None for no miss."""

    shares: Miss | None
    correlations: Miss | None

    @classmethod
    def between(cls, model: Moments, data: Moments, n_effective: float) -> Self:
        variances = model.variances_beside(data, n_effective)
        errors = np.sqrt(variances * (1 / n_effective + 1 / model.n_draws))
        is_off = np.abs(model.centred - data.centred) > critical_z(len(errors)) * errors
        shares = (1 + data.raw) / 2, (1 + model.raw) / 2
        correlations = data.correlations(), model.correlations()
        return cls(
            shares=_miss(np.diag(is_off.diagonal()), *shares),
            correlations=_miss(np.triu(is_off, 1), *correlations),
        )


def critical_z(n_spins: int) -> float:
    """The standard errors that chance seldom exceeds in any mean or pair (Bonferroni)."""
    n_statistics = n_spins * (n_spins + 1) / 2
    return float(-special.ndtri(_FALSE_ALARM_RATE / 2 / n_statistics))


def _miss(is_off: np.ndarray, in_data: np.ndarray, in_model: np.ndarray) -> Miss | None:
    if not is_off.any():
        return None
    gaps = np.where(is_off, np.abs(in_model - in_data), -1)
    i, j = divmod(int(gaps.argmax()), len(gaps))
    spins = (i,) if i == j else (i, j)
    return Miss(int(is_off.sum()), spins, float(in_data[i, j]), float(in_model[i, j]))
