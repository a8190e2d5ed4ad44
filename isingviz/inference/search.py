"""The search behind `auto`: the terms that minimise 2Q + price * (number of couplings).

Each round proposes the most promising term at each star, refits, and prunes. A proposal that is worth its
price stays, and one that is better than a present term displaces it. Every move is local, so a round makes
many.
"""

from itertools import count
from statistics import NormalDist

import numpy as np

from isingviz.core.errors import InputError
from isingviz.inference.joint import Joint
from isingviz.inference.proposals import Proposals
from isingviz.kernels import blocks
from isingviz.kernels.stars import RIDGE

MAX_DEGREE = 1000
_MAX_OVERLAP = 0.1


def price(n_candidates: int, n_samples: float) -> float:
    """The larger of the extended BIC's price, and that at which 1% of data sets show any false term."""
    n_candidates = max(n_candidates, 1)
    return max(NormalDist().inv_cdf(0.005 / n_candidates) ** 2, float(np.log(2 * n_candidates * max(n_samples, 1))))


class Search:
    """`joint` and `theta` are the present model."""

    def __init__(self, joint: Joint, theta: np.ndarray, price: float) -> None:
        self.joint, self.theta, self.price = joint, theta, price
        self.proposals = Proposals(joint.features, price)

    def run(self) -> None:
        self._descend()
        # Two false terms can stand in for one true term, and no single move undoes that.
        doubtful = self._worth < 2.5 * self.price
        if doubtful.any():
            found, cost = (self.joint, self.theta, self.proposals.leftover), self._cost()
            self._change(~doubtful, self.joint.members[:0])
            self._descend()
            if self._cost() > cost:
                self.joint, self.theta, self.proposals.leftover = found

    def _descend(self) -> None:
        self.proposals.forget_trials()
        for round in count():
            self._prune()
            proposed = self.proposals.next(self.joint, self.theta, self._covariances)
            self.joint.job.advance(0.1 * 0.5**round)
            if not len(proposed):
                return
            self._change(np.ones(len(self.theta), bool), proposed)

    def _cost(self) -> float:
        joint = self.joint
        self.theta = theta = joint.minimise(self.theta, 1e-3)[0]
        losses = joint.losses(theta[joint.terms], np.arange(joint.n_spins))
        return float(2 * losses.sum() + RIDGE * theta @ theta + self.price * len(joint.terms) / 2)

    def _change(self, kept: np.ndarray, added: np.ndarray) -> None:
        old = self.joint
        couplings = np.concatenate([old.members[kept][old.n_spins :], added])
        if np.bincount(couplings[couplings >= 0]).max(initial=0) > MAX_DEGREE:
            raise InputError(f"A spin has over {MAX_DEGREE:,} couplings, too many to prove one by one; use predictive.")
        self.joint = Joint(old.features, couplings, old.scale, old.job, old)
        self.theta = np.append(self.theta[kept], np.zeros(len(added)))

    def _prune(self) -> None:
        """Drop the weakest terms, refitting as they go, until each is worth its price."""
        while True:
            joint = self.joint
            self.theta, hessian = joint.minimise(self.theta, 0.3)
            self._covariances, lent = joint.covariances(hessian)
            # A term of k spins enters k conditionals, so chance gives it k / 2 times a chi-square.
            orders = np.bincount(joint.terms)
            worth = self.theta**2 * joint.by_term(1 / self._covariances[joint.diagonal]) / orders * 2 / orders
            worth[: joint.n_spins] = np.inf
            # The Wald statistic misjudges a large term, but one far below its price needs no second look yet.
            large = np.abs(self.theta) > 0.1
            plain = (worth < self.price / 8) & (np.abs(self.theta) < 0.5)
            if plain.any():
                weak = plain
            else:
                doubtful = np.flatnonzero(large & (worth < 2.5 * self.price))
                worth[doubtful] = self._likelihood_ratios(doubtful, lent) * 2 / orders[doubtful]
                weak = worth < self.price
            if not weak.any():
                self._worth = worth
                return
            ranks = np.argsort(np.argsort(np.where(weak, worth, np.inf)))
            overlap = blocks.overlaps(joint.slot_start, joint.terms, self._covariances, ranks, self.theta)
            dropped = weak & (overlap < _MAX_OVERLAP)
            # Start the refit where the quadratic model expects it to end.
            pull = (self.theta * dropped)[joint.terms] / self._covariances[joint.diagonal]
            self.theta = self.theta - joint.by_term(blocks.multiply(joint.slot_start, self._covariances, pull))
            self._change(~dropped, joint.members[:0])

    def _likelihood_ratios(self, terms: np.ndarray, lent: np.ndarray) -> np.ndarray:
        """The rise in 2Q from dropping each term: its stars are refitted exactly, the rest as quadratics."""
        joint, rises = self.joint, np.zeros(len(self.joint.terms))
        pending = np.flatnonzero(np.isin(joint.terms, terms))
        if not len(pending):
            return np.empty(0)
        fitted, involved = self.theta[joint.terms], np.unique(joint.spins[pending])
        slopes, values = joint.derivatives(fitted, spins=involved)[0], joint.losses(fitted, involved)
        while len(pending):
            spins, firsts = np.unique(joint.spins[pending], return_index=True)
            slots, pending = pending[firsts], np.delete(pending, firsts)
            stiffness, pull = lent.copy(), np.zeros(len(fitted))
            stiffness[slots], pull[slots] = 1e30, fitted[slots] / self._covariances[joint.diagonal[slots]]
            shift = -blocks.multiply(joint.slot_start, self._covariances, pull)
            least = np.full(joint.n_spins, np.inf)
            best, step = shift, np.zeros(len(shift))
            for _ in range(30):
                penalty = shift * (np.where(pull == 0, lent, 0) * shift / 2 - slopes)
                rise = joint.losses(fitted + shift, spins) - values + np.add.reduceat(penalty, joint.slot_start[:-1])
                gain, better = least - rise, (rise < least)[joint.spins]
                least[spins], best = np.minimum(least, rise)[spins], np.where(better, shift, best)
                if not len(spins := spins[np.abs(gain[spins]) > 0.02]):
                    break
                gradient, hessian = joint.derivatives(fitted + best, spins=spins)
                inverses = blocks.invert(joint.slot_start, hessian, stiffness)
                newton = -blocks.multiply(joint.slot_start, inverses, gradient - slopes + lent * best)
                longest = np.maximum.reduceat(np.abs(newton), joint.slot_start[:-1])[joint.spins]
                step = np.where(better, newton / np.maximum(longest, 1), step / 2)
                shift = np.where(np.isin(joint.spins, spins), best + step, best)
            rises[slots] = least[joint.spins[slots]]
        return (2 * joint.by_term(rises) + RIDGE * self.theta**2)[terms]
