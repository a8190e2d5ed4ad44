"""The pseudo-likelihood of a sparse model in which each term has one value, shared by its spins.

Q = half the sum over samples and spins of ln(1 + exp(-2z)), plus a weak ridge. The half makes 2Q behave like
a chi-square statistic in a pair's coupling, which enters two conditionals.
"""

from collections.abc import Callable
from functools import cached_property
from itertools import pairwise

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

_MAX_STEPS = 300
_WORK_FOR_THREADS = 2e6  # less than this is over before a second thread would have started


class Joint:
    """A field on every spin, then the terms `couplings`. Rows weigh `scale` times their counts.

    Stars whose terms are as in `earlier` keep its tables.
    """

    def __init__(
        self,
        features: Features,
        couplings: np.ndarray,
        scale: float,
        job: Job,
        earlier: "Joint | None" = None,
    ) -> None:
        self.features, self.scale, self.job = features, scale, job
        self.n_spins = n_spins = features.n_spins
        self.members = np.concatenate(
            [padded(np.arange(n_spins)[:, None], couplings.shape[1]), couplings]
        )
        terms, spins, columns = features.slots(self.members)
        order = np.argsort(spins, kind="stable")
        self.spins, self.terms, self._columns = spins[order], terms[order], columns[order]
        self.slot_start = np.searchsorted(self.spins, np.arange(n_spins + 1))
        self.sizes = np.diff(self.slot_start)
        self.keys = term_keys(self.members)
        # Squared, so that a star's key tells which spins share a term.
        self.star_keys = np.add.reduceat((self.keys * self.keys)[self.terms], self.slot_start[:-1])

        self._tables: list = [None] * n_spins if earlier is None else earlier._tables.copy()
        changed = (
            np.arange(n_spins)
            if earlier is None
            else np.flatnonzero(self.star_keys != earlier.star_keys)
        )
        self.share(self._tabulate, changed, np.full(len(changed), 8 * len(features.design.weights)))
        rows, weights = zip(*self._tables, strict=True)
        cell_start = np.cumsum([0, *map(len, rows)])
        self.work = np.diff(cell_start) * self.sizes**2
        self.stars = Stars(
            features.design.words,
            self.slot_start,
            self.terms,
            self._columns,
            cell_start,
            np.concatenate(rows),
            scale * np.concatenate(weights),
            np.append(0, np.cumsum(self.sizes**2)),
        )

    def cells(self, spin: int, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Fill in each row's cell of a spin's star, and return the star's table."""
        columns = self._columns[self.slot_start[spin] : self.slot_start[spin + 1]].copy()
        columns[0] = spin
        return tabulate(self.features.design.words, self.features.design.weights, columns, cells)

    def _tabulate(self, spins: np.ndarray) -> None:
        cells = np.empty(len(self.features.design.weights), np.uint32)
        for spin in spins:
            self._tables[spin] = self.cells(spin, cells)

    def share(
        self, function: Callable[[np.ndarray], object], spins: np.ndarray, work: np.ndarray
    ) -> None:
        """Call `function` on groups of `spins`, on several threads if their `work` is worth it."""
        self.job.check()
        if (total := work.sum()) < _WORK_FOR_THREADS:
            function(spins)
            return
        n_groups = max(2 * self.job.threads, int(total / 1e8))
        ends = np.searchsorted(np.cumsum(work), np.linspace(0, total, n_groups + 1)[1:-1])
        self.job.map(function, [spins[a:b] for a, b in pairwise([0, *ends, len(spins)])])

    @cached_property
    def diagonal(self) -> np.ndarray:
        """Where in the blocks each slot's diagonal entry lies."""
        place = np.arange(len(self.spins)) - self.slot_start[self.spins]
        return self.stars.block_start[self.spins] + place * (self.sizes[self.spins] + 1)

    def by_term(self, by_slot: np.ndarray) -> np.ndarray:
        return np.bincount(self.terms, by_slot)

    def derivatives(
        self, by_slot: np.ndarray, shape: int = LOGISTIC, spins: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The gradient of each star's own loss by slot, and its Hessian blocks; zero outside `spins`."""
        spins = np.arange(self.n_spins) if spins is None else spins
        gradient, hessian = np.zeros(len(self.terms)), np.zeros(self.stars.block_start[-1])
        self.share(
            lambda group: derive(self.stars, group, shape, by_slot, gradient, hessian),
            spins,
            self.work[spins],
        )
        return gradient, hessian

    def loss(self, theta: np.ndarray) -> float:
        """Q, without the ridge."""
        return float(losses(self.stars, theta[self.terms]))

    def minimise(self, theta: np.ndarray, precision: float) -> tuple[np.ndarray, np.ndarray]:
        """Newton's method until a step would lower 2Q by less than `precision`: the optimum and its Hessian."""
        step, before = np.zeros(len(theta)), 0.0
        for _ in range(_MAX_STEPS):
            slopes, hessian = self.derivatives((theta + step)[self.terms])
            gradient = self.by_term(slopes) + RIDGE * (theta + step)
            # Q is convex, so the slopes at both ends tell whether a step overshot.
            if (after := gradient @ step) > -0.8 * before:
                length = max(0.2, before / (before - after))
                step, before = step * length, before * length
                continue
            theta = theta + step
            step = blocks.solve(self.slot_start, self.terms, hessian, RIDGE, -gradient)
            if -gradient @ step < precision or np.abs(step).max() < 1e-12:
                return theta + step, hessian
            step *= min(1, MAX_STEP / np.abs(step).max())
            before = gradient @ step
        raise ConvergenceError("The joint pseudo-likelihood fit did not converge.")

    def covariances(self, hessian: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each star's block of the inverse Hessian, and by slot the precision that the other stars lend it.

        This is Gaussian belief propagation, which ignores the model's loops and so needs no large matrix.
        """
        lent = np.full(len(self.terms), RIDGE)
        for _ in range(3):
            own = np.maximum(
                1 / blocks.invert(self.slot_start, hessian, lent)[self.diagonal] - lent, 0
            )
            lent = self.by_term(own)[self.terms] - own + RIDGE
        return blocks.invert(self.slot_start, hessian, lent), lent
