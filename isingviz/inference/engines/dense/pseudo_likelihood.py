"""The joint pseudo-likelihood of many pairs, under a smooth penalty, by L-BFGS."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import optimize

from isingviz.base.errors import ConvergenceError
from isingviz.base.job import Job
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.core.terms import pairwise_members

_FIELD_PRECISION = 0.05  # of a weak prior, which keeps the field of a rare spin finite
_BLOCK_CELLS = 2**17  # so that a block of rows stays in the cache
_FEWEST_BLOCK_ROWS = 256
_LARGEST_EXPONENT = 80  # that float32 can hold
_FLOAT32_SUM = 1e7  # the size of a sum beyond which rounding would hide its last gains
_MAX_ITERATIONS = 5000
_LARGEST_FINAL_GRADIENT = 0.2  # in standard errors
_GRADIENT_ROUNDING = 1e-7  # times the root of the number of samples


class Shrinkage(NamedTuple):
    """A penalty that is quadratic within `width` standard errors of its centre, and linear beyond.

    A narrow one acts as the lasso, and suits sparse truths. An infinitely wide one is a ridge about
    the couplings' own mean.
    """

    strength: float
    width: float


def summed_dense_loss(model: Model, samples: Samples) -> float:
    """The sum over samples and spins of -ln P(spin | the others), for a pairwise model."""
    blocks = _odds_against(model.J, model.h, samples, np.float64)
    return sum(_summed_loss(odds, counts) for _, counts, odds in blocks)


class DenseFitter:
    """Fits the fields and `pairs` under one shrinkage after another, each from the last optimum.

    L-BFGS sees a `point` of parameters in units of their standard errors, with the fields taken
    about the spins' means. That makes the Hessian nearly the identity, so it needs few steps.
    """

    def __init__(self, samples: Samples, pairs: np.ndarray, job: Job) -> None:
        self._samples = samples
        self._pairs = pairs
        self._job = job
        # One more sample of 0 keeps the means inside -1 and 1.
        sums = np.einsum("r,ri->i", samples.counts, samples.spins)
        self._means = sums / (samples.n_samples + 1)
        spread = np.sqrt(1 - self._means**2)
        term_spread = np.append(spread, spread[pairs[:, 0]] * spread[pairs[:, 1]])
        self._units = 1 / term_spread / np.sqrt(samples.n_samples)
        self._point = np.append(np.arctanh(self._means), np.zeros(len(pairs))) / self._units
        is_small = np.linalg.norm(samples.counts) ** 2 * samples.n_spins < _FLOAT32_SUM
        self._dtype = np.float32 if is_small else np.float64

    def fit(self, shrinkage: Shrinkage, tolerance: float) -> Model:
        """`tolerance` is the largest gradient to stop at, in standard errors."""
        samples = self._samples
        result = optimize.minimize(
            self._objective,
            self._point,
            args=(shrinkage,),
            method="L-BFGS-B",
            jac=True,
            options={"gtol": tolerance, "ftol": 0, "maxiter": _MAX_ITERATIONS},
        )
        rounding = _GRADIENT_ROUNDING * np.sqrt(samples.n_samples)
        if np.abs(result.jac).max() > max(_LARGEST_FINAL_GRADIENT, rounding):
            raise ConvergenceError("The dense pseudo-likelihood fit did not converge.")
        self._point = result.x
        J, h = self._arrays(self._point)
        members = pairwise_members(np.arange(samples.n_spins), self._pairs)
        values = np.append(h, J[tuple(self._pairs.T)])
        return Model.from_members(members, values, samples.n_spins, names=samples.names)

    def _arrays(self, point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """J and h."""
        n_spins = self._samples.n_spins
        values = point * self._units
        i, j = self._pairs.T
        J = np.zeros((n_spins, n_spins))
        J[i, j] = J[j, i] = values[n_spins:]
        return J, values[:n_spins] - J @ self._means

    def _objective(self, point: np.ndarray, shrinkage: Shrinkage) -> tuple[float, np.ndarray]:
        """Half the summed loss plus the penalties, and its gradient."""
        self._job.check()
        n_spins = self._samples.n_spins
        loss, by_coupling, by_field = self._loss_and_gradients(*self._arrays(point))
        by_coupling -= np.outer(by_field, self._means)
        i, j = self._pairs.T
        gradient = np.append(by_field, by_coupling[i, j] + by_coupling[j, i]) * self._units / 2

        fields = (point * self._units)[:n_spins]
        field_prior = _FIELD_PRECISION * fields @ fields / 2
        gradient[:n_spins] += _FIELD_PRECISION * fields * self._units[:n_spins]

        penalty, slope = _penalty(point[n_spins:], self._units[n_spins:], shrinkage.width)
        gradient[n_spins:] += shrinkage.strength * slope
        return loss / 2 + field_prior + shrinkage.strength * penalty, gradient

    def _loss_and_gradients(
        self, J: np.ndarray, h: np.ndarray
    ) -> tuple[float, np.ndarray, np.ndarray]:
        """The summed loss, and its gradient in each spin's own couplings and field."""
        loss = 0.0
        by_coupling = np.zeros(J.shape)
        by_field = np.zeros(len(h))
        for spins, counts, odds in _odds_against(J, h, self._samples, self._dtype):
            loss += _summed_loss(odds, counts)
            residuals = odds / (1 + odds) * spins * (-2 * counts[:, None]).astype(self._dtype)
            by_coupling += residuals.T @ spins
            by_field += np.einsum("ri->i", residuals)
        return loss, by_coupling, by_field


def _penalty(couplings: np.ndarray, units: np.ndarray, width: float) -> tuple[float, np.ndarray]:
    """The penalty at unit strength and its gradient, for couplings given in their `units`."""
    if width < np.inf:
        sizes = np.hypot(couplings, width)
        return sizes.sum(), couplings / sizes
    # The centre is the precision-weighted mean coupling, shrunk as if one more pair were zero.
    precisions = units**-2
    centre = (couplings / units).sum() / (precisions.sum() + precisions.max(initial=1))
    deviations = couplings - centre / units
    return deviations @ couplings / 2, deviations


def _odds_against(
    J: np.ndarray, h: np.ndarray, samples: Samples, dtype: type
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """For each block of rows: its spins, its counts, and the odds exp(-2z) against each spin."""
    J = (2 * J).astype(dtype)
    h = (2 * h).astype(dtype)
    n_rows = max(_FEWEST_BLOCK_ROWS, _BLOCK_CELLS // len(h))
    for start in range(0, len(samples.spins), n_rows):
        spins: np.ndarray = samples.spins[start : start + n_rows].astype(dtype)
        odds = np.exp(np.minimum(-spins * (spins @ J + h), _LARGEST_EXPONENT))
        yield spins, samples.counts[start : start + n_rows], odds


def _summed_loss(odds: np.ndarray, counts: np.ndarray) -> float:
    return float(counts @ np.einsum("ri->r", np.log(1 + odds), dtype=float))
