"""The one solver behind RISE, logRISE and RPLE: an L1-penalised regression of each spin on the others.

Groups of spins descend together by proximal quasi-Newton steps, each costing one float32 pass over the
samples. A spin stops when its estimated distance from the optimum is under the tolerance. The few that
stall, as strong couplings and separable data make them, go on with exact Newton steps.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from isingviz.base.job import Job
from isingviz.inference.engines.design import GROUP, Design, Loss, centred, least_curvature, split
from isingviz.inference.engines.nodewise.newton import descend_exactly
from isingviz.kernels.gradients import LOGISTIC
from isingviz.kernels.lanes import LANES
from isingviz.kernels.steps import Secant, secant_steps

_MAX_PASSES = 60
_MAX_RANK = 60
_MAX_SOFTNESS = 200


def penalty_level(strength: float, n_spins: int, n_samples: float) -> float:
    return float(strength * np.sqrt(np.log(max(n_spins, 1) ** 2 / 0.05) / n_samples))


class Solution(NamedTuple):
    nodewise: np.ndarray
    undetermined: list[
        int
    ]  # spins with a coupling that the data would send to infinity, or cannot tell
    unconverged: list[int]


class _Features(NamedTuple):
    """The columns that a group of spins is regressed on."""

    columns: np.ndarray
    design: Design
    matrix: np.ndarray
    means: np.ndarray


@dataclass
class Problem:
    """Regress each of `spins` on the columns that its row of `allowed` marks. Column i is spin i."""

    data: Design
    spins: np.ndarray
    allowed: np.ndarray
    loss: Loss
    penalty: float
    tolerance: float
    start: np.ndarray | None
    job: Job

    def __post_init__(self) -> None:
        # A trace of penalty keeps separable data finite, and moves other fits by about its own size.
        trace = max(1e-4 / self.data.weights.sum(), 1e-9)
        if self.penalty <= trace:
            self.penalty, self.loss = trace, Loss(self.loss.shape)  # unpenalised, logRISE is RISE

    def solve(self, *, finish: bool = True) -> Solution:
        """Without `finish`, the spins that stall are left where they got to."""
        solution = Solution(np.zeros(self.allowed.shape), [], [])
        if LANES * self.allowed.sum() < self.allowed.size:
            # On a sparse structure, each group reads only its own neighbours.
            shared, groups = None, split(self.spins, LANES, 1)
        else:
            shared, groups = (
                self._features(np.arange(self.data.n_columns)),
                split(self.spins, GROUP, self.job.threads),
            )

        def solve_group(group: np.ndarray) -> None:
            needed = self.allowed[group].any(axis=0)
            needed[group] = True
            self._solve_group(
                group, shared or self._features(np.flatnonzero(needed)), solution, finish
            )

        self.job.map(solve_group, groups)
        return solution

    def _features(self, columns: np.ndarray) -> _Features:
        design = self.data if len(columns) == self.data.n_columns else self.data.select(columns)
        moments = design.weighted(design.weights.astype(np.float32)).own_moments(self.job)
        matrix, means = centred(moments, np.float32)
        # Rounding can leave a very rare spin without variance.
        np.fill_diagonal(matrix, np.maximum(matrix.diagonal(), 1e-6))
        return _Features(columns, design, matrix, means)

    def _solve_group(
        self, group: np.ndarray, features: _Features, solution: Solution, finish: bool
    ) -> None:
        columns, design = features.columns, features.design
        own = np.searchsorted(columns, group)
        penalty = np.zeros((len(group), len(columns) + 1))
        penalty[:, 1:] = np.where(self.allowed[group][:, columns], self.penalty, np.inf)
        theta, stalled = self._descend(features, own, penalty)
        for k in stalled if finish else ():
            target = design.select(own[k : k + 1])
            optimum, loose = descend_exactly(
                design, target, self.loss, penalty[k], theta[k], self.tolerance, self.job
            )
            if optimum is None:
                solution.unconverged.append(int(group[k]))
                continue
            theta[k] = optimum
            if loose:
                solution.undetermined.append(int(group[k]))
            self.job.advance(1 / len(self.spins))
        solution.nodewise[np.ix_(group, columns)] = theta[:, 1:]
        solution.nodewise[group, group] = theta[:, 0]

    def _descend(
        self, features: _Features, own: np.ndarray, penalty: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Quasi-Newton descent: where each spin got to, and which of them stalled."""
        columns, design, matrix, means = features
        n_samples = design.weights.sum()
        design = design.weighted(design.weights.astype(np.float32))
        count, size = penalty.shape
        theta, gradient, trial, step, bent = np.zeros((5, count, size))
        factors = np.empty((count, _MAX_RANK, size), np.float32)
        state = Secant(
            penalty,
            theta,
            gradient,
            np.zeros(count),
            trial,
            step,
            bent,
            factors,
            np.zeros(count, np.int64),
            np.ones(count),
            np.full(count, np.inf),
        )
        active = np.arange(count)

        def advance(summed: np.ndarray, curvature: np.ndarray) -> None:
            normaliser = self.loss.normaliser(curvature, n_samples)
            summed /= normaliser[:, None]
            secant_steps(state, active, summed, curvature / normaliser, matrix, means)

        if self.start is None:
            # With its field alone, a spin's gradient follows from the covariances: the first pass is free.
            variance = np.maximum(1 - means[own + 1] ** 2, 1e-7)
            theta[:, 0] = trial[:, 0] = np.arctanh(
                np.copysign(np.sqrt(1 - variance), means[own + 1])
            )
            curvature = n_samples * (variance if self.loss.shape == LOGISTIC else np.sqrt(variance))
            advance(matrix[own + 1, :size] * (-curvature / variance)[:, None], curvature)
            # That step is a linear regression, which falls short by more the more variance it explains.
            explained = np.minimum(np.einsum("kp,kp->k", step, bent) * variance, 0.8)
            stretch = (1 - explained[:, None]) ** -0.5
            trial += (stretch - 1) * (trial - theta)
            step *= stretch
            bent *= stretch
        else:
            spins = columns[own]
            trial[:, 0] = self.start[spins, spins]
            trial[:, 1:] = np.where(penalty[:, 1:] < np.inf, self.start[np.ix_(spins, columns)], 0)
            theta[:] = trial

        converged = np.zeros(count, bool)
        targets = design.select(own)
        for passes in range(_MAX_PASSES):
            summed, curvature = design.gradients(targets, self.loss.shape, trial[active])
            advance(summed, curvature)
            trusted = (
                (state.softest[active] < _MAX_SOFTNESS)
                & (curvature >= least_curvature(n_samples))
                & np.isfinite(trial[active, 0])
            )
            # Slow progress hints at soft directions that no step has probed yet, so it calls for a margin.
            done = trusted & (state.distance[active] * max(1, passes / 4) < self.tolerance)
            converged[active[done]] = True
            self.job.advance(np.count_nonzero(done) / len(self.spins))
            active = active[trusted & ~done]
            if not len(active):
                break
            if len(active) < targets.n_columns:
                targets = design.select(own[active])
        return np.where(
            converged[:, None], trial, np.nan_to_num(theta, posinf=0, neginf=0)
        ), np.flatnonzero(~converged)
