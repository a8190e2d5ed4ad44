"""A dense joint pseudo-likelihood fit, with its penalty chosen by cross-validation."""

from typing import NamedTuple

import numpy as np
from scipy import optimize

from isingviz.base.errors import ConvergenceError
from isingviz.base.job import Job
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.resampling import folds
from isingviz.core.samples import Samples
from isingviz.core.terms import pairwise_members
from isingviz.inference.degenerate import VariedMethod
from isingviz.inference.engines.features import Features
from isingviz.inference.engines.sparse.joint import Joint
from isingviz.inference.method import Task

_ENOUGH_CELLS = (
    200_000  # of distinct training rows, beyond which further folds would not change the choice
)
_BLOCK_CELLS = 2**17
_FIELD_RIDGE = 0.05


class Penalty(NamedTuple):
    """Quadratic in couplings within `width` of their centre, and linear beyond; both in standard errors.

    A narrow one acts as the lasso, and suits sparse truths. A wide one is a ridge about the couplings' own mean.
    """

    strength: float
    width: float


class Predictive(VariedMethod):
    key = "predictive"
    title = "Predictive"
    summary = (
        "Every pair gets a coupling, shrunk by the penalty that best predicts held-out samples."
    )
    fails_when = "It selects no graph and gives no errors, so a single coupling proves nothing."
    citation = "Höfling and Tibshirani, Journal of Machine Learning Research 10, 883 (2009)"
    max_spins = 2_000

    def fit_varied(self, task: Task) -> Fit:
        samples, n_spins = task.samples, task.samples.n_spins
        pairs = np.argwhere(
            np.triu(
                ~np.eye(n_spins, dtype=bool)
                if task.structure is None
                else task.structure.adjacency()
            )
        )
        parts = []
        for train, test in folds(samples):
            parts.append((_Objective(train, pairs, task.job), test))
            if len(parts) * train.spins.size > _ENOUGH_CELLS * samples.dependence.inflation:
                break
        losses: dict[Penalty, float] = {}
        for width, strongest in ((np.inf, 16.0), (0.25, 2.0)):
            best = np.inf
            for strength in strongest / 2.0 ** np.arange(12):
                penalty = Penalty(strength, width)
                losses[penalty] = sum(
                    held_out_loss(objective.fit(penalty, 0.1), test) for objective, test in parts
                )
                task.job.advance(0.05)
                if losses[penalty] > best:
                    break
                best = losses[penalty]
        whole = _Objective(samples.compacted(), pairs, task.job)
        model = whole.fit(min(losses, key=losses.__getitem__), 0.01)
        return Fit(model, self.key, samples.n_samples, self.values())


def held_out_loss(model: Model, samples: Samples) -> float:
    """The mean over samples and spins of -ln P(spin | the others)."""
    if model.order > 2:
        larger = model.with_terms(model.orders > 1)
        joint = Joint(
            Features.of_terms(larger.members, samples, Job(1)), larger.members, 1.0, Job(1)
        )
        return (
            2
            * joint.loss(np.append(model.h, larger.values))
            / (samples.n_samples * samples.n_spins)
        )
    return _loss(model.J, model.h, samples, np.float64, gradient=False)[0] / (
        samples.n_samples * samples.n_spins
    )


def _loss(
    J: np.ndarray, h: np.ndarray, samples: Samples, dtype: type, *, gradient: bool = True
) -> tuple[float, np.ndarray, np.ndarray]:
    """The sum of ln(1 + exp(-2z)), and its gradient in each spin's own couplings and field."""
    total, by_coupling, by_field = 0.0, np.zeros(J.shape), np.zeros(len(h))
    J, h, step = (2 * J).astype(dtype), (2 * h).astype(dtype), max(256, _BLOCK_CELLS // len(h))
    for start in range(0, len(samples.spins), step):
        spins: np.ndarray = samples.spins[start : start + step].astype(dtype)
        weights = samples.counts[start : start + step]
        odds = np.exp(np.minimum(-spins * (spins @ J + h), 80))
        total += float(weights @ np.einsum("ri->r", np.log(1 + odds), dtype=float))
        if gradient:
            residuals = odds / (1 + odds) * spins * (-2 * weights[:, None]).astype(dtype)
            by_coupling += residuals.T @ spins
            by_field += np.einsum("ri->i", residuals)
    return total, by_coupling, by_field


class _Objective:
    """In units of each parameter's standard error, about the spins' means, so that L-BFGS needs few steps."""

    def __init__(self, samples: Samples, pairs: np.ndarray, job: Job) -> None:
        self.samples, self.job, (self.i, self.j) = samples, job, pairs.T
        self.means = np.einsum("r,ri->i", samples.counts, samples.spins) / (samples.n_samples + 1)
        spread = np.sqrt(1 - self.means**2)
        self.units = (
            1 / np.append(spread, spread[self.i] * spread[self.j]) / np.sqrt(samples.n_samples)
        )
        self.point = np.append(np.arctanh(self.means), np.zeros(len(pairs))) / self.units
        self.members = pairwise_members(np.arange(samples.n_spins), pairs)
        # Rounding in float32 would hide the last gains of a large sum.
        self.dtype = (
            np.float32
            if np.linalg.norm(samples.counts) ** 2 * samples.n_spins < 1e7
            else np.float64
        )

    def _arrays(self, point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        values, n_spins = point * self.units, len(self.means)
        J = np.zeros((n_spins, n_spins))
        J[self.i, self.j] = J[self.j, self.i] = values[n_spins:]
        return J, values[:n_spins] - J @ self.means

    def _evaluate(self, point: np.ndarray, penalty: Penalty) -> tuple[float, np.ndarray]:
        self.job.check()
        n_spins = len(self.means)
        total, by_coupling, by_field = _loss(*self._arrays(point), self.samples, self.dtype)
        by_coupling -= np.outer(by_field, self.means)
        gradient = (
            np.append(by_field, by_coupling[self.i, self.j] + by_coupling[self.j, self.i])
            * self.units
            / 2
        )
        fields, couplings, units = (
            (point * self.units)[:n_spins],
            point[n_spins:],
            self.units[n_spins:],
        )
        gradient[:n_spins] += _FIELD_RIDGE * fields * self.units[:n_spins]
        if penalty.width == np.inf:
            # The centre is the mean coupling, itself shrunk as if one more pair were zero.
            away = (
                couplings
                - (couplings / units).sum()
                / ((units**-2).sum() + (units**-2).max(initial=1))
                / units
            )
            cost, slope = away @ couplings / 2, away
        else:
            size = np.hypot(couplings, penalty.width)
            cost, slope = size.sum(), couplings / size
        gradient[n_spins:] += penalty.strength * slope
        return total / 2 + _FIELD_RIDGE * fields @ fields / 2 + penalty.strength * cost, gradient

    def fit(self, penalty: Penalty, tolerance: float) -> Model:
        """Starting from the last fit."""
        options = {"gtol": tolerance, "ftol": 0, "maxiter": 5000}
        result = optimize.minimize(
            self._evaluate, self.point, (penalty,), "L-BFGS-B", jac=True, options=options
        )
        if np.abs(result.jac).max() > max(0.2, 1e-7 * np.sqrt(self.samples.n_samples)):
            raise ConvergenceError("The dense pseudo-likelihood fit did not converge.")
        self.point = result.x
        J, h = self._arrays(self.point)
        return Model.from_members(
            self.members, np.append(h, J[self.i, self.j]), len(h), names=self.samples.names
        )
