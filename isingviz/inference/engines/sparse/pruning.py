"""How the search drops a coupling.

A coupling's chi-square is how far 2Q would rise if it were removed and the rest refitted. One whose
chi-square is under the penalty goes. The Wald statistic, (value / standard error)^2, gives that
cheaply for all couplings at once. It misjudges large couplings, so where it matters those get a
likelihood ratio instead.

Constants marked "tuned" are empirical; the recovery cases of the `auto` benchmark judge them.
"""

from typing import NamedTuple

import numpy as np

from isingviz.inference.engines.sparse.joint import PRIOR_PRECISION, Covariances, Joint
from isingviz.kernels import blocks
from isingviz.kernels.stars import refit_without

MARGINAL = 2.5  # penalties: a chi-square under this is too near the penalty to be sure of; tuned
_LOOSE_GAIN = 0.3  # in 2Q: fits need be no tighter than a small share of the penalty
_WALD_IS_ACCURATE = 0.1  # for couplings up to this size; tuned
# A coupling of moderate size that is this far under the penalty goes without a second look; tuned.
_HOPELESS = 1 / 8  # penalties
_MODERATE = 0.5
_MAX_OVERLAP = 0.1  # of couplings that are dropped together; see `blocks.overlaps`; tuned
_WORK_PER_REFIT = 4  # relative to one evaluation of the derivatives


class Estimate(NamedTuple):
    """Where the search stands: some terms, and values at or near their optimum."""

    joint: Joint
    theta: np.ndarray

    def without(self, dropped: np.ndarray) -> "Estimate":
        """`dropped` marks terms, and no field among them."""
        joint = self.joint
        couplings = joint.members[~dropped][joint.n_spins :]
        return Estimate(joint.with_couplings(couplings), self.theta[~dropped])

    def with_added(self, members: np.ndarray) -> "Estimate":
        """The new couplings start at zero."""
        joint = self.joint
        couplings = np.concatenate([joint.members[joint.n_spins :], members])
        theta = np.append(self.theta, np.zeros(len(members)))
        return Estimate(joint.with_couplings(couplings), theta)


class Pruned(NamedTuple):
    """An estimate in which every term's chi-square exceeds the penalty. A field's is infinite."""

    estimate: Estimate
    covariances: Covariances
    chi_squares: np.ndarray


def prune(estimate: Estimate, penalty: float) -> Pruned:
    """Drop the weakest couplings, refitting as they go, until each one left pays the penalty."""
    while True:
        joint = estimate.joint
        theta, hessian = joint.minimise(estimate.theta, _LOOSE_GAIN)
        estimate = Estimate(joint, theta)
        covariances = joint.covariances(hessian)
        chi_squares, is_weak = _judged(estimate, covariances, penalty)
        if not is_weak.any():
            return Pruned(estimate, covariances, chi_squares)
        dropped = _safe_to_drop(estimate, covariances, np.where(is_weak, chi_squares, np.inf))
        estimate = _adjusted_for(dropped, estimate, covariances).without(dropped)


def _judged(
    estimate: Estimate, covariances: Covariances, penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each term's chi-square, and whether it should go in this pass."""
    joint, theta = estimate
    # A term of k spins enters k conditionals, so chance gives it k / 2 times a chi-square.
    chance_factor = joint.orders / 2
    precision = joint.by_term(1 / covariances.blocks[joint.diagonal]) / joint.orders
    chi_squares = theta**2 * precision / chance_factor
    chi_squares[: joint.n_spins] = np.inf

    # The hopeless go first, which spares the likelihood ratios of those that then recover.
    is_hopeless = (chi_squares < _HOPELESS * penalty) & (np.abs(theta) < _MODERATE)
    if is_hopeless.any():
        return chi_squares, is_hopeless

    is_unsure = (np.abs(theta) > _WALD_IS_ACCURATE) & (chi_squares < MARGINAL * penalty)
    ratios = _likelihood_ratios(is_unsure, estimate, covariances)
    chi_squares[is_unsure] = (ratios / chance_factor)[is_unsure]
    return chi_squares, chi_squares < penalty


def _likelihood_ratios(
    marked: np.ndarray, estimate: Estimate, covariances: Covariances
) -> np.ndarray:
    """For each marked term, the rise in 2Q from dropping it alone.

    Its own stars are refitted exactly. The rest of the model acts on them as a Gaussian, through
    the cavity precisions.
    """
    joint, theta = estimate
    marked_slots = marked[joint.terms]
    by_slot = theta[joint.terms]
    rises = np.zeros(len(joint.terms))

    def refit(spins: np.ndarray) -> None:
        refit_without(
            joint.stars,
            spins,
            marked_slots,
            by_slot,
            covariances.cavity_precision,
            covariances.blocks,
            rises,
        )

    spins = np.flatnonzero(np.bincount(joint.spins, marked_slots))
    joint.for_groups(refit, spins, _WORK_PER_REFIT * joint.work[spins])
    return 2 * joint.by_term(rises) + PRIOR_PRECISION * theta**2


def _safe_to_drop(
    estimate: Estimate, covariances: Covariances, weak_chi_squares: np.ndarray
) -> np.ndarray:
    """The weak terms that can go together. The chi-squares of the others are given as infinite.

    Two correlated couplings may each look needless only because of the other. So a weak coupling
    waits for the next pass if it overlaps with a weaker one.
    """
    joint, theta = estimate
    ranks = np.argsort(np.argsort(weak_chi_squares))
    overlap = blocks.overlaps(joint.slot_start, joint.terms, covariances.blocks, ranks, theta)
    return (weak_chi_squares < np.inf) & (overlap < _MAX_OVERLAP)


def _adjusted_for(dropped: np.ndarray, estimate: Estimate, covariances: Covariances) -> Estimate:
    """The values that the quadratic model expects once the `dropped` terms are zero."""
    joint, theta = estimate
    removed = np.where(dropped, theta, 0)[joint.terms]
    pull = removed / covariances.blocks[joint.diagonal]
    return Estimate(joint, theta - joint.by_term(joint.times_blocks(covariances.blocks, pull)))
