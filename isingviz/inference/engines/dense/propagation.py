"""Expectation propagation: every pair's coupling under the learned prior (Minka, UAI 2001).

The prior is no normal law, so each coupling gets a normal *site* that stands in for it. A round is:

1. Take a Newton step on Q plus the sites.
2. Take each coupling's own site out again. What is left, the *cavity*, is what the data say of it.
3. Refine the prior on all the cavities.
4. Move each site towards the one that gives its cavity the mean and variance that the prior would.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import comb
from typing import Protocol

import numpy as np

from isingviz.base.errors import ConvergenceError
from isingviz.base.job import Job
from isingviz.inference.engines.dense.conditionals import Evaluation
from isingviz.inference.engines.dense.prior import Cavity, Prior
from isingviz.inference.engines.dense.quadratic import (
    Sites,
    of_pairs,
    off_diagonal,
    solve,
    summed_ends,
    symmetric,
    times_blocks,
)
from isingviz.inference.engines.sparse import PRIOR_PRECISION

_FIELD_PRECISION = 0.05  # weak enough to move a spin's count of +1 by a fraction of one row
_FIRST_PRECISION = 10.0  # of each coupling, until the prior is learned: a size of about 0.3
_ABSENT_PRECISION = 1e6  # for each sample, which holds a coupling at zero
_LEAST_DATA_PRECISION = 1e-6
_DAMPING = 0.5  # the share of the way that a site moves in one round
_PATIENT_ROUNDS = 20  # after which that share falls, to average away an oscillation

_MAX_ROUNDS = 200
_LONGEST_STEP = 1.0
_SHORTEST_SHARE = 1e-3  # of a Newton step
_LOSS_ROUNDING = 1e-7  # relative, for sums in float32
# Root mean square steps of the couplings, in standard errors.
_NEAR = 0.5  # from which on the cavities mean something
_SETTLED = 0.02
_CONVERGED = 0.01  # the largest step of any parameter, under sites that stay
_STALE = 0.5  # in all, after which the Hessian is computed again
_SHARE_PER_ROUND = 0.15  # of the progress that is left


class Objective(Protocol):
    """Q, as `Conditionals` gives it."""

    def evaluate(self, theta: np.ndarray) -> Evaluation: ...

    def hessian_blocks(self, curvatures: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True)
class Curvature:
    """The Hessian of Q as blocks, and each block's inverse given what the other spins add."""

    blocks: np.ndarray
    inverse_blocks: np.ndarray


class Propagation:
    """The state between rounds. `run` may be called again, for other completions of the gaps.

    Args:
        centres: the means of the spins, about which `theta` is centred.

    Attributes:
        inflations: by how much each pair's variance exceeds what Q implies.
    """

    def __init__(self, centres: np.ndarray) -> None:
        n_spins = len(centres)
        n_pairs = comb(n_spins, 2)
        self.centres = centres
        self.theta = np.diag(np.arctanh(centres))
        self.sites = _sites(n_spins, np.full(n_pairs, _FIRST_PRECISION), np.zeros(n_pairs))
        self._star_precisions = np.zeros((n_spins, n_spins))
        self._moved = np.inf  # in standard errors, since the Hessian was computed
        self.inflations = np.ones(n_pairs)
        self.prior: Prior | None = None
        self.cavity: Cavity
        self.curvature: Curvature

    def run(
        self, conditionals: Objective, job: Job, of_observed: Callable[[Cavity], Cavity]
    ) -> Prior:
        """Until the couplings settle. `of_observed` takes the filled cells out of a cavity."""
        evaluation = conditionals.evaluate(self.theta)
        self._moved = np.inf
        for n_rounds in range(1, _MAX_ROUNDS):
            step, evaluation = self._newton_round(evaluation, conditionals)
            means, variances = of_observed(self._cavity())
            self.cavity = Cavity(means, variances * self.inflations)
            job.rest().advance(_SHARE_PER_ROUND)

            size = np.sqrt(np.mean(of_pairs(step) ** 2 / self.cavity.variances))
            self._moved += size
            if self.prior is None:
                if size < _NEAR:
                    self.prior = Prior.learned(self.cavity)
                    self._update_sites(self.prior, 1)
                continue
            share = _DAMPING * min(_PATIENT_ROUNDS / n_rounds, 1) ** 2
            # A weak site that has far to go hardly moves its coupling, so steps alone can mislead.
            if size < _SETTLED and share * self._way_to_go(self.prior) < _SETTLED:
                return self.prior
            self.prior = self.prior.refined(self.cavity)
            self._update_sites(self.prior, share)
        raise ConvergenceError("The fit of every pair did not settle.")

    def keep_only(self, is_present: np.ndarray, n_samples: int) -> None:
        """Give these pairs the weak prior, and hold the others at zero."""
        n_spins = len(self.theta)
        precisions = np.where(is_present, PRIOR_PRECISION, _ABSENT_PRECISION * n_samples)
        self.sites = _sites(n_spins, precisions, np.zeros(len(precisions)))
        self.theta = self.theta * symmetric(np.ones(n_spins), is_present)

    def settle(self, conditionals: Objective, job: Job) -> Cavity:
        """Minimise under the present sites. Returns the cavities, without their inflations."""
        evaluation = conditionals.evaluate(self.theta)
        self._moved = np.inf
        for _ in range(_MAX_ROUNDS):
            step, evaluation = self._newton_round(evaluation, conditionals)
            job.rest().advance(_SHARE_PER_ROUND)
            size = np.abs(step * np.sqrt(self._star_precisions)).max()
            self._moved += size
            if size < _CONVERGED:
                # A stiff site's gradient is too sensitive to stand in for Q's.
                variances = 1 / self.data_precisions
                means = of_pairs(self.theta) - variances * of_pairs(evaluation.gradient)
                return Cavity(means, variances)
        raise ConvergenceError("The fit of the pairs did not settle.")

    def _newton_round(
        self, evaluation: Evaluation, conditionals: Objective
    ) -> tuple[np.ndarray, Evaluation]:
        """Take one step, with a new Hessian if the last is stale. Returns the step, and Q there."""
        if self._moved > _STALE:
            blocks = conditionals.hessian_blocks(evaluation.curvatures)
            self._moved = 0.0
        else:
            blocks = self.curvature.blocks
        self._invert(blocks)
        step = self._newton_step(evaluation)
        return step, self._descend(step, evaluation, conditionals)

    def _invert(self, blocks: np.ndarray) -> None:
        """One round of Gaussian belief propagation, as in the sparse engine."""
        spins = np.arange(len(blocks))
        from_elsewhere = self.sites.precisions + off_diagonal(self._star_precisions).T
        precisions = blocks.copy()
        precisions[:, spins, spins] += from_elsewhere
        inverse_blocks = np.linalg.inv(precisions)
        from_own_star = 1 / inverse_blocks[:, spins, spins] - from_elsewhere
        self._star_precisions = np.maximum(from_own_star, _LEAST_DATA_PRECISION)
        self.curvature = Curvature(blocks, inverse_blocks)

    def _newton_step(self, evaluation: Evaluation) -> np.ndarray:
        def times_hessian(direction: np.ndarray) -> np.ndarray:
            return (
                times_blocks(self.curvature.blocks, direction) + self.sites.precisions * direction
            )

        gradient = evaluation.gradient + self.sites.gradient(self.theta)
        return solve(times_hessian, self.curvature.inverse_blocks, -gradient)

    def _descend(
        self, step: np.ndarray, evaluation: Evaluation, conditionals: Objective
    ) -> Evaluation:
        """Move along the step, halving it until the objective falls."""
        before = evaluation.loss * (1 + _LOSS_ROUNDING) + self.sites.loss(self.theta)
        share = _LONGEST_STEP / max(np.abs(step).max(), _LONGEST_STEP)
        while True:
            trial = self.theta + share * step
            evaluation = conditionals.evaluate(trial)
            if evaluation.loss + self.sites.loss(trial) <= before or share < _SHORTEST_SHARE:
                self.theta = trial
                return evaluation
            share /= 2

    @property
    def data_precisions(self) -> np.ndarray:
        """Q's curvature in each pair, once the other parameters have adjusted."""
        return of_pairs(summed_ends(self._star_precisions))

    def _cavity(self) -> Cavity:
        variances = 1 / self.data_precisions
        means = of_pairs(self.theta) + variances * of_pairs(self.sites.gradient(self.theta))
        return Cavity(means, variances)

    def _way_to_go(self, prior: Prior) -> float:
        """From the means that the sites give the cavities to the prior's, in standard errors."""
        means, variances = self.cavity
        pull = of_pairs(self.sites.precisions) / self.inflations * variances
        under_sites = (means + pull * of_pairs(self.sites.means)) / (1 + pull)
        distances = prior.posterior(self.cavity).mean - under_sites
        return float(np.sqrt(np.mean(distances**2 / variances)))

    def _update_sites(self, prior: Prior, share: float) -> None:
        cavity = self.cavity
        posterior = prior.posterior(cavity)
        # A coupling that may or may not be absent can be less certain than its cavity, which no
        # normal site can give. It then gets the weak prior's precision, and still the right mean.
        precisions = np.maximum(1 / posterior.variance - 1 / cavity.variances, PRIOR_PRECISION)
        means = posterior.mean + (posterior.mean - cavity.means) / (precisions * cavity.variances)
        precisions *= self.inflations  # so that a site has the same say beside Q

        old_variances = 1 / of_pairs(self.sites.precisions)
        old_means = of_pairs(self.sites.means)
        variances = old_variances + share * (1 / precisions - old_variances)
        self.sites = _sites(len(self.theta), 1 / variances, old_means + share * (means - old_means))


def _sites(n_spins: int, precisions: np.ndarray, means: np.ndarray) -> Sites:
    """Those of the pairs, with the weak prior on the fields."""
    return Sites(
        precisions=symmetric(np.full(n_spins, _FIELD_PRECISION), precisions),
        means=symmetric(np.zeros(n_spins), means),
    )
