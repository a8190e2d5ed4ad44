"""Which absent terms the search should try next."""

from collections import Counter

import numpy as np

from isingviz.core.subsets import term_keys
from isingviz.inference.engines.features import Features
from isingviz.inference.engines.sparse.joint import Joint
from isingviz.kernels import blocks
from isingviz.kernels.stars import RIDGE, scan

_TRIALS = 2  # for each state of a star


class Proposals:
    """Keeps the evidence for each spin and column, and scans again only the stars that changed.

    `leftover` is the mean score statistic of the absent terms, which is 1 if all are zero, and their number.
    """

    def __init__(self, features: Features, price: float) -> None:
        self._features, self._price, weights = features, price, features.design.weights
        self._weights = weights.astype(np.float32 if weights.sum() < 2**24 else np.float64)
        shape = features.n_spins, len(features.members)
        self._evidence, self._tried = (
            np.zeros((shape[0], 4, shape[1]), np.float32),
            np.zeros(shape, bool),
        )
        self._candidates = features.candidates(np.arange(features.n_spins))
        self._scanned = np.zeros(features.n_spins, np.uint64)
        self._trials = Counter[tuple[int, int]]()
        self.leftover = 1.0, 0

    def forget_trials(self) -> None:
        self._trials.clear()
        self._tried[:] = False

    def next(self, joint: Joint, theta: np.ndarray, covariances: np.ndarray) -> np.ndarray:
        """The `members` of the terms to try; none once the search should end."""
        self._scan(
            joint, np.flatnonzero(joint.star_keys != self._scanned), theta[joint.terms], covariances
        )
        n_spins, absent = joint.n_spins, self._candidates.copy()
        absent[joint.spins, np.where(joint.stars.columns < 0, joint.spins, joint.stars.columns)] = (
            False
        )
        slopes, curvatures, rivals, own_scores = self._evidence.transpose(1, 0, 2)
        # A pair's two ends pool their evidence; for a larger term, one end stands for all.
        scores, rivals = 2 * slopes**2 / curvatures, rivals.copy()
        pairs = np.s_[:, :n_spins]
        scores[pairs] = (slopes[pairs] + slopes[pairs].T) ** 2 / (
            curvatures[pairs] + curvatures[pairs].T
        )
        rivals[pairs] = np.minimum(rivals[pairs], rivals[pairs].T)
        # The bars are low, since these statistics are only quadratic approximations.
        promising = (scores > 0.6 * self._price) | (
            (scores > 1) & (rivals < 1.5 * np.minimum(scores, self._price))
        )
        states = list(enumerate(joint.star_keys.tolist()))
        fresh = np.array([self._trials[state] < _TRIALS for state in states])
        promising &= absent & ~self._tried
        promising[pairs] &= ~self._tried[pairs].T & (fresh | fresh[:, None])
        promising[:, n_spins:] &= fresh[:, None]
        merit = np.where(promising, scores - np.minimum(rivals, self._price), -np.inf)

        columns, best = merit.argmax(axis=1), merit.max(axis=1)
        spins = np.flatnonzero(promising.any(axis=1))
        members = self._features.terms(spins, columns[spins])
        # A lesser term may be a mere proxy for a better one at its other end, so it waits unless it is plain.
        chosen = best[spins] >= np.minimum(
            np.append(best, -np.inf)[members].max(axis=1), 4 * self._price
        )
        spins, members = spins[chosen], members[chosen]
        self._tried[spins, columns[spins]] = True
        self._trials.update(states[spin] for spin in np.unique(members[members >= 0]))
        if not len(members) and absent.any():
            # Capped, since one rare row can make a score huge.
            self.leftover = (
                float(np.minimum(own_scores[absent], 9).mean()),
                int(absent.sum()) // members.shape[1],
            )
        return members[np.unique(term_keys(members), return_index=True)[1]]

    def _scan(
        self, joint: Joint, spins: np.ndarray, theta: np.ndarray, covariances: np.ndarray
    ) -> None:
        if not len(spins):
            return
        stars = joint.stars
        slopes, hessian = joint.derivatives(theta, spins=spins)
        alone = blocks.invert(joint.slot_start, hessian, np.full(len(theta), RIDGE / 2))
        own_step = -blocks.multiply(joint.slot_start, alone, slopes)

        def look(group: np.ndarray) -> None:
            cells = np.empty(len(self._weights), np.uint32)
            for spin in group:
                slots, block = (
                    slice(*joint.slot_start[spin : spin + 2]),
                    slice(*stars.block_start[spin : spin + 2]),
                )
                star = theta[slots], covariances[block], alone[block], own_step[slots]
                joint.cells(spin, cells)
                scan(stars, spin, cells, self._weights, joint.scale, *star, self._evidence[spin])

        joint.share(
            look, spins, np.full(len(spins), (len(self._weights) + 1000) * self._tried.shape[1])
        )
        self._scanned[spins], self._tried[spins] = joint.star_keys[spins], False
