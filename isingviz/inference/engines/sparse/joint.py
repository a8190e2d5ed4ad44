"""The pseudo-likelihood of a sparse model in which each term has one value, shared by its spins.

With z = s_i (h_i + sum_j J_ij s_j), the objective is

    Q = 1/2 sum over samples and spins of ln(1 + exp(-2z)) + a weak Gaussian prior on each term.

A pair enters two conditionals, so the half makes 2Q behave like a chi-square in its coupling.

Three words recur in this engine:

    star   the terms that hold one spin, its field first. They are all that its conditional needs.
    slot   one term's place in one star. A pair has two slots. Arrays "by slot" go star by star.
    cell   one distinct state of a star's spins. The samples enter only as each cell's weight.

The Hessian of Q is a sum of small dense blocks, one for each star, and is kept as those blocks.
"""

from collections.abc import Callable
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from isingviz.base.errors import ConvergenceError
from isingviz.base.job import Job
from isingviz.core.subsets import term_keys
from isingviz.core.terms import padded
from isingviz.inference.engines.features import Features
from isingviz.kernels import blocks
from isingviz.kernels.gradients import LOGISTIC
from isingviz.kernels.stars import RIDGE, Stars, derive, losses, tabulate
from isingviz.kernels.steps import MAX_STEP

PRIOR_PRECISION = RIDGE  # of each term: a standard deviation of 2

_MAX_NEWTON_STEPS = 300
_SHORTEST_STEP = 1e-12
# A step overshot if Q ends up rising this steeply, relative to how it fell at the start.
_OVERSHOOT = 0.8
_LEAST_SHORTENING = 0.2
_PROPAGATION_ROUNDS = 3

# Work is counted in multiplications, roughly.
_WORK_FOR_THREADS = 2e6  # less than this is over before a second thread would have started
_WORK_PER_GROUP = 1e8  # so that a cancelled job stops soon
_WORK_PER_TABULATED_ROW = 8


class Covariances(NamedTuple):
    """What each star knows of the inverse Hessian.

    Attributes:
        blocks: each star's block of it.
        cavity_precision: by slot, the precision that the term has without this star: from the
            prior, and from the stars of its other spins.
    """

    blocks: np.ndarray
    cavity_precision: np.ndarray


class Joint:
    """Q for a field on every spin and the given `couplings`. A vector `theta` has their values.

    Args:
        row_weight: what one sample is worth, which is under 1 in a time series.
        earlier: a Joint of the same features, whose tables are reused for stars that are unchanged.

    Attributes:
        members: the terms: the fields, then the couplings.
        spins, terms, columns: by slot, its star, its term, and its column of the features.
        slot_start: where each star's slots begin.
        sizes: the number of slots of each star.
        star_keys: a hash of each star's terms.
    """

    def __init__(
        self,
        features: Features,
        couplings: np.ndarray,
        *,
        row_weight: float,
        job: Job,
        earlier: "Joint | None" = None,
    ) -> None:
        self.features = features
        self.row_weight = row_weight
        self.job = job
        self.n_spins = features.n_spins
        fields = padded(np.arange(self.n_spins)[:, None], couplings.shape[1])
        self.members = np.concatenate([fields, couplings])

        slots = features.slots(self.members)
        by_star = np.argsort(slots.spins, kind="stable")
        self.spins = slots.spins[by_star]
        self.terms = slots.terms[by_star]
        self.columns = slots.columns[by_star]
        self.slot_start = np.searchsorted(self.spins, np.arange(self.n_spins + 1))
        self.sizes = np.diff(self.slot_start)
        # Keys add up over a term's spins. Squared, their sum also tells which spins share a term.
        keys = term_keys(self.members)
        self.star_keys = np.add.reduceat((keys * keys)[self.terms], self.slot_start[:-1])

        self._tables = self._tabulated(earlier)
        self.stars = self._packed_stars()
        self.work = np.diff(self.stars.cell_start) * self.sizes**2

    def with_couplings(self, couplings: np.ndarray) -> "Joint":
        """The same samples under other couplings."""
        return Joint(
            self.features, couplings, row_weight=self.row_weight, job=self.job, earlier=self
        )

    def _tabulated(self, earlier: "Joint | None") -> list:
        """For each star, a row of each cell and that cell's weight."""
        tables: list = [None] * self.n_spins
        changed = np.arange(self.n_spins)
        if earlier is not None:
            tables = earlier._tables.copy()
            changed = np.flatnonzero(self.star_keys != earlier.star_keys)
        n_rows = self.features.design.n_rows

        def tabulate_all(spins: np.ndarray) -> None:
            cell_of_row = np.empty(n_rows, np.uint32)
            for spin in spins:
                tables[spin] = self.tabulate(spin, cell_of_row)

        work = np.full(len(changed), _WORK_PER_TABULATED_ROW * n_rows)
        self.for_groups(tabulate_all, changed, work)
        return tables

    def _packed_stars(self) -> Stars:
        rows, weights = zip(*self._tables, strict=True)
        return Stars(
            words=self.features.design.words,
            slot_start=self.slot_start,
            terms=self.terms,
            columns=self.columns,
            cell_start=np.cumsum([0, *map(len, rows)]),
            rows=np.concatenate(rows),
            weights=self.row_weight * np.concatenate(weights),
            block_start=np.append(0, np.cumsum(self.sizes**2)),
        )

    def tabulate(self, spin: int, cell_of_row: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Fill in `cell_of_row` for a spin's star. Returns a row of each cell, and its weight."""
        columns = self.columns[self.slots_of(spin)].copy()
        columns[0] = spin
        design = self.features.design
        return tabulate(design.words, design.weights, columns, cell_of_row)

    def for_groups(
        self, function: Callable[[np.ndarray], object], spins: np.ndarray, work: np.ndarray
    ) -> None:
        """Call `function` on groups of `spins`, on several threads if their `work` is worth it."""
        self.job.check()
        total = work.sum()
        if total < _WORK_FOR_THREADS:
            function(spins)
            return
        n_groups = max(2 * self.job.threads, int(total / _WORK_PER_GROUP))
        cuts = np.searchsorted(np.cumsum(work), np.linspace(0, total, n_groups + 1)[1:-1])
        self.job.map(function, [spins[a:b] for a, b in pairwise([0, *cuts, len(spins)])])

    def slots_of(self, spin: int) -> slice:
        return slice(self.slot_start[spin], self.slot_start[spin + 1])

    def block_of(self, spin: int) -> slice:
        return slice(self.stars.block_start[spin], self.stars.block_start[spin + 1])

    @cached_property
    def orders(self) -> np.ndarray:
        """The number of spins, and so of slots, of each term."""
        return np.bincount(self.terms)

    @cached_property
    def diagonal(self) -> np.ndarray:
        """Where in the blocks each slot's diagonal entry lies."""
        place_in_star = np.arange(len(self.spins)) - self.slot_start[self.spins]
        return self.stars.block_start[self.spins] + place_in_star * (self.sizes[self.spins] + 1)

    @property
    def nodewise_entries(self) -> tuple[np.ndarray, np.ndarray]:
        """Where each slot lies in a `[spin, column]` array that has the fields on its diagonal."""
        return self.spins, np.where(self.columns < 0, self.spins, self.columns)

    def by_term(self, by_slot: np.ndarray) -> np.ndarray:
        """The sum over each term's slots."""
        return np.bincount(self.terms, by_slot)

    def loss(self, theta: np.ndarray) -> float:
        """Q, without the prior."""
        return float(losses(self.stars, theta[self.terms]))

    def derivatives(
        self, by_slot: np.ndarray, shape: int = LOGISTIC, spins: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The gradient of each star's own loss by slot, and the Hessian blocks, without the prior.

        If `spins` are given, the other stars are left at zero.
        """
        if spins is None:
            spins = np.arange(self.n_spins)
        gradient = np.zeros(len(self.terms))
        hessian = np.zeros(self.stars.block_start[-1])

        def derive_all(group: np.ndarray) -> None:
            derive(self.stars, group, shape, by_slot, gradient, hessian)

        self.for_groups(derive_all, spins, self.work[spins])
        return gradient, hessian

    def minimise(self, theta: np.ndarray, least_gain: float) -> tuple[np.ndarray, np.ndarray]:
        """The optimum and its Hessian, once a Newton step lowers 2Q by under `least_gain`."""
        step = np.zeros(len(theta))
        slope_before = 0.0
        for _ in range(_MAX_NEWTON_STEPS):
            trial = theta + step
            star_gradients, hessian = self.derivatives(trial[self.terms])
            gradient = self.by_term(star_gradients) + PRIOR_PRECISION * trial
            # Q is convex, so its slopes at both ends of a step tell whether that overshot.
            slope_after = gradient @ step
            if slope_after > -_OVERSHOOT * slope_before:
                shortening = max(_LEAST_SHORTENING, slope_before / (slope_before - slope_after))
                step = step * shortening
                slope_before *= shortening
                continue
            theta = trial
            step = blocks.solve(self.slot_start, self.terms, hessian, PRIOR_PRECISION, -gradient)
            longest = np.abs(step).max()
            if -gradient @ step < least_gain or longest < _SHORTEST_STEP:
                return theta + step, hessian
            step *= min(1, MAX_STEP / longest)
            slope_before = gradient @ step
        raise ConvergenceError("The joint pseudo-likelihood fit did not converge.")

    def inverse_blocks(self, hessian: np.ndarray, ridge: float) -> np.ndarray:
        """The covariance of each star if it were fitted alone, with the prior precision `ridge`."""
        return blocks.invert(self.slot_start, hessian, np.full(len(self.terms), ridge))

    def covariances(self, hessian: np.ndarray) -> Covariances:
        """By Gaussian belief propagation, which ignores loops and so needs no large matrix."""
        cavity = np.full(len(self.terms), PRIOR_PRECISION)
        for _ in range(_PROPAGATION_ROUNDS):
            variances = blocks.invert(self.slot_start, hessian, cavity)[self.diagonal]
            from_own_star = np.maximum(1 / variances - cavity, 0)
            from_all_stars = self.by_term(from_own_star)[self.terms]
            cavity = from_all_stars - from_own_star + PRIOR_PRECISION
        return Covariances(blocks.invert(self.slot_start, hessian, cavity), cavity)

    def times_blocks(self, matrices: np.ndarray, by_slot: np.ndarray) -> np.ndarray:
        """Each star's block of `matrices` times its share of a vector."""
        return blocks.multiply(self.slot_start, matrices, by_slot)
