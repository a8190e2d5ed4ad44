"""The search behind `auto`: the couplings that minimise 2Q + penalty * (number of pairs).

The penalty is that of the extended BIC, and a term of k spins counts as k / 2 pairs.
From the start, the search repeats two steps:

1. Drop: refit, and remove each coupling whose chi-square is under the penalty (`pruning.py`).
2. Add: score every absent coupling, and put in the most promising at each spin (`proposals.py`).

An added coupling is only on trial: it stays if it survives the next drop. If it explains the data
better than a present one, that one is dropped instead, which makes a swap. Every move is local, so
one round makes many. The search ends when nothing is left to propose: a spin whose couplings stay
the same gets only two trials.

Two false couplings can stand in for one true coupling, and no single move undoes that. So the
search then removes all its marginal couplings at once, descends again, and keeps the better result.
"""

from typing import NamedTuple

import numpy as np

from isingviz.base.errors import InputError
from isingviz.base.job import Job
from isingviz.core.samples import Samples
from isingviz.inference.engines.features import Features
from isingviz.inference.engines.sparse.joint import PRIOR_PRECISION, Joint
from isingviz.inference.engines.sparse.leftover import Leftover
from isingviz.inference.engines.sparse.optimum import Optimum
from isingviz.inference.engines.sparse.proposals import Proposals
from isingviz.inference.engines.sparse.pruning import MARGINAL, Estimate, Pruned, prune
from isingviz.inference.engines.sparse.start import starting_terms

MAX_DEGREE = 1000
_COMPARING_GAIN = 1e-3  # in 2Q: how tightly two results are fitted before they are compared
_LEAST_IMPROVEMENT = 0.01  # in 2Q, and well above the looseness of those fits
_START_SHARE = 0.4  # of the progress bar
_FIRST_ROUND_SHARE = 0.1  # which halves with each round


class Found(NamedTuple):
    optimum: Optimum
    leftover: Leftover


def search_terms(
    samples: Samples, order: int, penalty: float, job: Job, *, most_degree: float
) -> Found | None:
    """Find and fit the couplings of up to `order` spins whose chi-square exceeds `penalty`.

    It gives up, and returns None, once the spins have over `most_degree` couplings on average.
    """
    features = Features.up_to(order, samples.compacted(), job)
    couplings, theta = starting_terms(features, samples.n_effective, job.part(_START_SHARE))
    if _mean_degree(couplings, samples.n_spins) > most_degree:
        return None
    joint = Joint(features, couplings, row_weight=1 / samples.dependence.inflation, job=job)
    proposals = Proposals(features, penalty)

    first = _descend(Estimate(joint, theta), proposals, penalty, most_degree=most_degree)
    if _is_crowded(first.estimate.joint, most_degree):
        return None
    best = first.estimate
    leftover = proposals.leftover

    is_marginal = first.chi_squares < MARGINAL * penalty
    if is_marginal.any():
        refitted, first_score = _scored(first.estimate, penalty)
        second = _descend(refitted.without(is_marginal), proposals, penalty, known=best.joint)
        refitted, second_score = _scored(second.estimate, penalty)
        if second_score <= first_score - _LEAST_IMPROVEMENT:
            best = refitted
            leftover = proposals.leftover
    return Found(Optimum.of(samples, best.joint, best.theta), leftover)


def _descend(
    estimate: Estimate,
    proposals: Proposals,
    penalty: float,
    *,
    known: Joint | None = None,
    most_degree: float = np.inf,
) -> Pruned:
    """Drop and add, until nothing is proposed, the graph is crowded, or it is the `known` one."""
    proposals.forget_trials()
    share = _FIRST_ROUND_SHARE
    while True:
        _check_degrees(estimate.joint)
        pruned = prune(estimate, penalty)
        joint = pruned.estimate.joint
        is_known = known is not None and np.array_equal(known.star_keys, joint.star_keys)
        if is_known or _is_crowded(joint, most_degree):
            return pruned
        proposed = proposals.next(pruned)
        joint.job.advance(share)
        share /= 2
        if not len(proposed):
            return pruned
        estimate = pruned.estimate.with_added(proposed)


def _scored(estimate: Estimate, penalty: float) -> tuple[Estimate, float]:
    """The estimate fitted more tightly, and what the search minimises."""
    joint = estimate.joint
    theta, _ = joint.minimise(estimate.theta, _COMPARING_GAIN)
    twice_q = 2 * joint.loss(theta) + PRIOR_PRECISION * theta @ theta
    # A coupling of k spins pays k / 2 penalties. So do the fields, which every estimate has.
    n_penalties = joint.orders.sum() / 2
    return Estimate(joint, theta), float(twice_q + penalty * n_penalties)


def _mean_degree(couplings: np.ndarray, n_spins: int) -> float:
    return np.count_nonzero(couplings >= 0) / n_spins


def _is_crowded(joint: Joint, most_degree: float) -> bool:
    return _mean_degree(joint.members[joint.n_spins :], joint.n_spins) > most_degree


def _check_degrees(joint: Joint) -> None:
    n_couplings = joint.sizes - 1
    if n_couplings.max() > MAX_DEGREE:
        raise InputError(
            f"A spin has over {MAX_DEGREE:,} couplings, too many to prove one by one; use "
            "predictive."
        )
