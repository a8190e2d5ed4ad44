"""Sharing the regressions out in groups, and finishing those that stall."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from isingviz.base.job import Job
from isingviz.inference.engines.design import TARGETS_PER_GROUP, Design, Loss, split
from isingviz.inference.engines.nodewise.newton import ExactDescent
from isingviz.inference.engines.nodewise.quasi_newton import Descent, Predictors
from isingviz.kernels.lanes import LANES

_FAILURE_CHANCE = 0.05  # epsilon in the penalty of Lokhov et al. (2018)
# A trace of penalty keeps separable data finite, and moves other fits by about its own size.
_TRACE_PER_SAMPLE = 1e-4
_LEAST_TRACE = 1e-9


def penalty_level(strength: float, n_spins: int, n_samples: float) -> float:
    """lambda = c sqrt(ln(N^2 / 0.05) / M), for the strength c, N spins and M samples."""
    n_pairs = max(n_spins, 1) ** 2
    return float(strength * np.sqrt(np.log(n_pairs / _FAILURE_CHANCE) / n_samples))


@dataclass(frozen=True, kw_only=True)
class Regression:
    """Minimise loss + penalty * sum |coupling| for each target. Fields are not penalised.

    Attributes:
        design: the predictors. Its first columns are the spins.
        targets: the spins to regress.
        allowed: `[spin, column]`, whether that spin may use that predictor.
        tolerance: the distance from the optimum at which a spin stops.
        start: an earlier `Solution.nodewise` to start from.
        rough: leave the spins that stall where they got to.
    """

    design: Design
    targets: np.ndarray
    allowed: np.ndarray
    loss: Loss
    penalty: float
    tolerance: float
    start: np.ndarray | None = None
    rough: bool = False


class Solution(NamedTuple):
    """`nodewise[spin, column]` is each spin's own fit, with its field on the diagonal.

    Attributes:
        undetermined: the spins with a coupling that the data send to infinity, or cannot tell.
        unconverged: the spins whose optimum was not reached.
    """

    nodewise: np.ndarray
    undetermined: list[int]
    unconverged: list[int]


def regress(problem: Regression, job: Job) -> Solution:
    problem = _with_least_penalty(problem)
    solution = Solution(np.zeros(problem.allowed.shape), [], [])
    # On a sparse structure, each group reads only its own neighbours.
    is_sparse = LANES * problem.allowed.sum() < problem.allowed.size
    if is_sparse:
        shared = None
        groups = split(problem.targets, LANES, threads=1)
    else:
        shared = Predictors.of(problem.design, np.arange(problem.design.n_columns), job)
        groups = split(problem.targets, TARGETS_PER_GROUP, job.threads)

    def solve(group: np.ndarray) -> None:
        predictors = shared or _predictors_of(group, problem, job)
        _solve_group(problem, group, predictors, solution=solution, job=job)

    job.map(solve, groups)
    return solution


def _with_least_penalty(problem: Regression) -> Regression:
    trace = max(_TRACE_PER_SAMPLE / problem.design.weights.sum(), _LEAST_TRACE)
    if problem.penalty > trace:
        return problem
    # Unpenalised, logRISE has the optimum of RISE, which is easier to find.
    return replace(problem, penalty=trace, loss=Loss(problem.loss.shape))


def _predictors_of(group: np.ndarray, problem: Regression, job: Job) -> Predictors:
    needed = problem.allowed[group].any(axis=0)
    needed[group] = True
    return Predictors.of(problem.design, np.flatnonzero(needed), job)


def _solve_group(
    problem: Regression, group: np.ndarray, predictors: Predictors, *, solution: Solution, job: Job
) -> None:
    """Fill in the group's part of `solution`."""
    columns = predictors.columns
    own_columns = np.searchsorted(columns, group)
    share_per_spin = 1 / len(problem.targets)
    # An infinite penalty holds a coupling at zero.
    penalty = np.zeros((len(group), len(columns) + 1))
    penalty[:, 1:] = np.where(problem.allowed[group][:, columns], problem.penalty, np.inf)

    descent = Descent(predictors, own_columns, problem.loss, penalty)
    if problem.start is None:
        descent.start_cold()
    else:
        descent.start_at(problem.start[group, group], problem.start[np.ix_(group, columns)])
    theta, stalled = descent.run(problem.tolerance, lambda n: job.advance(n * share_per_spin))

    if not problem.rough:
        for k in stalled.tolist():
            exact = ExactDescent(predictors.design, own_columns[k], problem.loss, penalty[k])
            optimum = exact.run(theta[k], problem.tolerance, job)
            if optimum is None:
                solution.unconverged.append(int(group[k]))
                continue
            theta[k] = optimum.theta
            if optimum.is_undetermined:
                solution.undetermined.append(int(group[k]))
            job.advance(share_per_spin)
    solution.nodewise[np.ix_(group, columns)] = theta[:, 1:]
    solution.nodewise[group, group] = theta[:, 0]
