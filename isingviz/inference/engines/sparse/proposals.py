"""How the search adds a coupling.

An absent coupling's score statistic, gradient^2 / curvature, estimates how far 2Q would fall if it
were added and the rest refitted. It is proposed for one of two reasons:

- its score is near the penalty, so it may earn a place of its own;
- beside it, a present coupling's Wald statistic would collapse, so it may take that one's place.

Each spin proposes only its best. The bars are low, since these statistics are only quadratic
approximations and pruning has the last word. Constants marked "tuned" are empirical; the recovery
cases of the `auto` benchmark judge them.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from isingviz.core.subsets import term_keys
from isingviz.inference.engines.features import Features
from isingviz.inference.engines.sparse.joint import PRIOR_PRECISION, Joint
from isingviz.inference.engines.sparse.leftover import Leftover
from isingviz.inference.engines.sparse.pruning import Pruned
from isingviz.kernels.stars import scan

_NEAR_THE_PENALTY = 0.6  # penalties; tuned
_NULL_SCORE = 1  # the mean score of a coupling that is truly absent
_SWAP_MARGIN = 1.5  # a Wald statistic this many times the newcomer's score may still lose; tuned
_BEYOND_DOUBT = 4  # penalties; tuned
_TRIALS_PER_STAR = 2  # while its terms stay the same. This is what ends the search

_EXACT_IN_FLOAT32 = 2**24
_SCAN_OVERHEAD = 1000  # the fixed work of scanning a column, in rows


class _Evidence(NamedTuple):
    """Arrays `[spin, column]` on the coupling of that spin with that column, from its star alone.

    Attributes:
        gradient: of Q.
        curvature: of Q, once the present terms have adjusted.
        weakest_wald: the least Wald statistic that a present coupling would have beside this one.
        own_score: its score if the star were fitted alone, which for a false one is a chi-square.
    """

    gradient: np.ndarray
    curvature: np.ndarray
    weakest_wald: np.ndarray
    own_score: np.ndarray


class Proposals:
    """Remembers the evidence and what has been tried, and scans again only the stars that changed.

    Attributes:
        leftover: of the last model for which nothing was left to propose.
    """

    def __init__(self, features: Features, penalty: float) -> None:
        self._features = features
        self._penalty = penalty
        self._pairs = np.s_[:, : features.n_spins]  # the columns that are single spins
        weights = features.design.weights
        is_small = weights.sum() < _EXACT_IN_FLOAT32
        self._weights = weights.astype(np.float32 if is_small else np.float64)

        self._is_candidate = features.candidates()
        shape = (features.n_spins, len(_Evidence._fields), features.n_columns)
        self._scans = np.zeros(shape, np.float32)
        self._scanned_keys = np.zeros(features.n_spins, np.uint64)
        self._was_tried = np.zeros(self._is_candidate.shape, bool)
        self._n_trials: Counter[tuple[int, int]] = Counter()  # by spin and star key
        self.leftover = Leftover()

    def forget_trials(self) -> None:
        self._n_trials.clear()
        self._was_tried[:] = False

    def next(self, pruned: Pruned) -> np.ndarray:
        """The `members` of the couplings to try; none once the search should end."""
        joint = pruned.estimate.joint
        self._scan_changed_stars(pruned)
        evidence = _Evidence(*self._scans.transpose(1, 0, 2))
        is_absent = self._is_candidate.copy()
        is_absent[joint.nodewise_entries] = False

        score, weakest_wald = self._pooled(evidence)
        may_join = score > _NEAR_THE_PENALTY * self._penalty
        may_replace = (score > _NULL_SCORE) & (
            weakest_wald < _SWAP_MARGIN * np.minimum(score, self._penalty)
        )
        is_promising = (may_join | may_replace) & is_absent & self._is_untried(joint)
        # The expected fall in the objective: the score, less the penalty or the coupling replaced.
        gain = np.where(is_promising, score - np.minimum(weakest_wald, self._penalty), -np.inf)

        spins, columns = self._best_of_each_spin(gain)
        members = self._features.terms(spins, columns)
        self._remember_trials(joint, spins, columns, members)
        if not len(members) and is_absent.any():
            z = np.copysign(np.sqrt(evidence.own_score[is_absent]), evidence.gradient[is_absent])
            self.leftover = Leftover.of(z, n_ends=members.shape[1])
        _, first_of_each = np.unique(term_keys(members), return_index=True)
        return members[first_of_each]

    def _pooled(self, evidence: _Evidence) -> tuple[np.ndarray, np.ndarray]:
        """Each coupling's score and weakest Wald statistic, from all of its stars.

        A pair's two ends pool their evidence. For a larger term, one end stands for all.
        """
        pairs = self._pairs
        score = 2 * evidence.gradient**2 / evidence.curvature
        gradient = evidence.gradient[pairs]
        curvature = evidence.curvature[pairs]
        score[pairs] = (gradient + gradient.T) ** 2 / (curvature + curvature.T)
        weakest_wald = evidence.weakest_wald.copy()
        weakest_wald[pairs] = np.minimum(weakest_wald[pairs], weakest_wald[pairs].T)
        return score, weakest_wald

    def _is_untried(self, joint: Joint) -> np.ndarray:
        """`[spin, column]`: whether that coupling is new to its stars, and one has a trial left."""
        has_trials = np.array(
            [
                self._n_trials[star] < _TRIALS_PER_STAR
                for star in enumerate(joint.star_keys.tolist())
            ]
        )
        is_untried = ~self._was_tried
        is_untried[self._pairs] &= ~self._was_tried[self._pairs].T
        is_untried[self._pairs] &= has_trials | has_trials[:, None]
        is_untried[:, joint.n_spins :] &= has_trials[:, None]
        return is_untried

    def _best_of_each_spin(self, gain: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The spins that propose a coupling, and the column of each.

        A lesser coupling may be a mere proxy for a better one at its other end. So it waits for the
        next round, unless its gain is beyond doubt.
        """
        best_gain = gain.max(axis=1)
        spins = np.flatnonzero(best_gain > -np.inf)
        columns = gain.argmax(axis=1)[spins]
        members = self._features.terms(spins, columns)
        # The last entry serves the -1 that pads `members`.
        best_at_any_end = np.append(best_gain, -np.inf)[members].max(axis=1)
        goes_now = best_gain[spins] >= np.minimum(best_at_any_end, _BEYOND_DOUBT * self._penalty)
        return spins[goes_now], columns[goes_now]

    def _remember_trials(
        self, joint: Joint, spins: np.ndarray, columns: np.ndarray, members: np.ndarray
    ) -> None:
        self._was_tried[spins, columns] = True
        touched = np.unique(members[members >= 0])
        stars = zip(touched.tolist(), joint.star_keys[touched].tolist(), strict=True)
        self._n_trials.update(stars)

    def _scan_changed_stars(self, pruned: Pruned) -> None:
        joint, theta = pruned.estimate
        changed = np.flatnonzero(joint.star_keys != self._scanned_keys)
        if not len(changed):
            return
        by_slot = theta[joint.terms]
        gradient, hessian = joint.derivatives(by_slot, spins=changed)
        # Fitted alone, a star has half of each pair's prior, and its optimum is one step away.
        own_covariances = joint.inverse_blocks(hessian, PRIOR_PRECISION / 2)
        own_step = -joint.times_blocks(own_covariances, gradient)

        def scan_all(spins: np.ndarray) -> None:
            cell_of_row = np.empty(len(self._weights), np.uint32)
            for spin in spins:
                slots = joint.slots_of(spin)
                block = joint.block_of(spin)
                joint.tabulate(spin, cell_of_row)
                scan(
                    joint.stars,
                    spin,
                    cell_of_row,
                    self._weights,
                    joint.row_weight,
                    by_slot[slots],
                    pruned.covariances.blocks[block],
                    own_covariances[block],
                    own_step[slots],
                    self._scans[spin],
                )

        work_per_star = (len(self._weights) + _SCAN_OVERHEAD) * self._features.n_columns
        joint.for_groups(scan_all, changed, np.full(len(changed), work_per_star))
        self._scanned_keys[changed] = joint.star_keys[changed]
        self._was_tried[changed] = False
