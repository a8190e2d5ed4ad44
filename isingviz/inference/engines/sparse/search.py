"""The search behind `auto`: the terms that minimise 2Q + price * (number of couplings).

Each round proposes the most promising term at each star, refits, and prunes. A proposal that is worth its
price stays, and one that is better than a present term displaces it. Every move is local, so a round makes
many.
"""

from itertools import count
from statistics import NormalDist

import numpy as np

from isingviz.base.errors import InputError
from isingviz.inference.engines.sparse.joint import Joint
from isingviz.inference.engines.sparse.proposals import Proposals
from isingviz.kernels import blocks
from isingviz.kernels.stars import RIDGE, refit_without

MAX_DEGREE = 1000
_MAX_OVERLAP = 0.1


def price(n_candidates: int, n_samples: float) -> float:
    """The larger of the extended BIC's price, and that at which 1% of data sets show any false term."""
    n_candidates = max(n_candidates, 1)
    return max(
        NormalDist().inv_cdf(0.005 / n_candidates) ** 2,
        float(np.log(2 * n_candidates * max(n_samples, 1))),
    )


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
            self._descend(found[0])
            if self._cost() > cost - 0.01:
                self.joint, self.theta, self.proposals.leftover = found

    def _descend(self, known: Joint | None = None) -> None:
        """Until no proposal is left, or the search is back at a model that is `known` to have none."""
        self.proposals.forget_trials()
        for round in count():
            self._prune()
            if known is not None and np.array_equal(known.star_keys, self.joint.star_keys):
                return
            proposed = self.proposals.next(self.joint, self.theta, self._covariances)
            self.joint.job.advance(0.1 * 0.5**round)
            if not len(proposed):
                return
            self._change(np.ones(len(self.theta), bool), proposed)

    def _cost(self) -> float:
        joint = self.joint
        self.theta = theta = joint.minimise(self.theta, 1e-3)[0]
        return float(
            2 * joint.loss(theta) + RIDGE * theta @ theta + self.price * len(joint.terms) / 2
        )

    def _change(self, kept: np.ndarray, added: np.ndarray) -> None:
        old = self.joint
        couplings = np.concatenate([old.members[kept][old.n_spins :], added])
        if np.bincount(couplings[couplings >= 0]).max(initial=0) > MAX_DEGREE:
            raise InputError(
                f"A spin has over {MAX_DEGREE:,} couplings, too many to prove one by one; use predictive."
            )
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
            worth = (
                self.theta**2
                * joint.by_term(1 / self._covariances[joint.diagonal])
                / orders
                * 2
                / orders
            )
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
            overlap = blocks.overlaps(
                joint.slot_start, joint.terms, self._covariances, ranks, self.theta
            )
            dropped = weak & (overlap < _MAX_OVERLAP)
            # Start the refit where the quadratic model expects it to end.
            pull = (self.theta * dropped)[joint.terms] / self._covariances[joint.diagonal]
            self.theta = self.theta - joint.by_term(
                blocks.multiply(joint.slot_start, self._covariances, pull)
            )
            self._change(~dropped, joint.members[:0])

    def _likelihood_ratios(self, terms: np.ndarray, lent: np.ndarray) -> np.ndarray:
        """The rise in 2Q from dropping each term: its stars are refitted exactly, the rest as quadratics."""
        joint, chosen = self.joint, np.zeros(len(self.theta), bool)
        chosen[terms] = True
        dropped, fitted, rises = (
            chosen[joint.terms],
            self.theta[joint.terms],
            np.zeros(len(joint.terms)),
        )
        spins = np.flatnonzero(np.bincount(joint.spins, dropped))

        def refit(group: np.ndarray) -> None:
            refit_without(joint.stars, group, dropped, fitted, lent, self._covariances, rises)

        joint.share(refit, spins, 4 * joint.work[spins])
        return (2 * joint.by_term(rises) + RIDGE * self.theta**2)[terms]
