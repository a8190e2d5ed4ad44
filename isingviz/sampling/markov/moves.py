"""Ways of moving many Markov chains. A new one subclasses `Sweeps`, and is listed in `race.py`."""

from functools import cached_property

import numpy as np

from isingviz.base.job import Job
from isingviz.core.model import Model
from isingviz.kernels.chains.clusters import swendsen_wang
from isingviz.kernels.chains.sweeps import CHAINS_AT_ONCE, heat_bath
from isingviz.sampling.markov.batch import ChainBatch
from isingviz.sampling.markov.neighbours import neighbours_of
from isingviz.sampling.markov.starts import satisfying_state

N_CHAINS = 256

# Costs are rough nanoseconds for one chain. They decide which move is tried first, so they are
# fixed here and never timed during a run, or a seed would not repeat its samples.
_COST_PER_SPIN = 0.15
_COST_PER_NEIGHBOUR = 0.03
_CLUSTER_MOVE_COST_IN_SWEEPS = 50
_COST_BETWEEN_CHECKS = 5e7  # so that a cancelled job stops within about 50 ms


class Sweeps:
    """Heat-bath sweeps, which redraw each spin in turn given the others."""

    description = "single flips"
    width = CHAINS_AT_ONCE  # the chains that are sampled from each batch

    def __init__(self, model: Model, rng: np.random.Generator) -> None:
        self.model = model
        self._rng = rng
        self._neighbours = neighbours_of(model)
        n_neighbours = self._neighbours.others.size
        self._sweep_cost = _COST_PER_SPIN * model.n_spins + _COST_PER_NEIGHBOUR * n_neighbours

    @property
    def step_cost(self) -> float:
        """Roughly the nanoseconds for one step of one sampled chain."""
        return self._sweep_cost

    @cached_property
    def batches(self) -> list[ChainBatch]:
        """`N_CHAINS` sampled chains in all."""
        return [self._new_batch(stream) for stream in self._rng.spawn(N_CHAINS // self.width)]

    def snapshots(self, batch: ChainBatch, n_steps: int, result: np.ndarray, job: Job) -> None:
        """Fill `result[snapshot, spin, chain]`, moving the batch `n_steps` before each snapshot."""
        steps_at_once = max(1, int(_COST_BETWEEN_CHECKS / (self.step_cost * self.width)))
        for snapshot in result:
            for done in range(0, n_steps, steps_at_once):
                job.check()
                self._move(batch, min(steps_at_once, n_steps - done))
            self._before_snapshot(batch)
            snapshot[:] = batch.spins[:, : self.width]

    def begin_trial(self) -> None:
        """Called before the snapshots from which mixing is judged."""

    def moved_freely(self) -> bool:
        """Whether the move's own evidence since `begin_trial` allows that the chains mixed."""
        return True

    @cached_property
    def _ordered_state(self) -> np.ndarray:
        return satisfying_state(self.model)

    def _dispersed_batch(self, n_chains: int, rng: np.random.Generator) -> ChainBatch:
        batch = ChainBatch(self.model.n_spins, n_chains, rng)
        batch.disperse(self._ordered_state)
        return batch

    def _new_batch(self, rng: np.random.Generator) -> ChainBatch:
        return self._dispersed_batch(self.width, rng)

    def _sweep(self, batch: ChainBatch, n_sweeps: int) -> None:
        heat_bath(self._neighbours, batch.spins, batch.betas, batch.streams, n_sweeps)

    def _move(self, batch: ChainBatch, n_steps: int) -> None:
        self._sweep(batch, n_steps)

    def _before_snapshot(self, batch: ChainBatch) -> None:
        """A further move, made once however far apart the snapshots are."""


class SingleFlips(Sweeps):
    """Sweeps, and before each snapshot a heat-bath choice between the state and its negation."""

    @cached_property
    def _odd_terms(self) -> Model:
        """The terms that change sign when all spins flip."""
        return self.model.with_terms(self.model.orders % 2 == 1)

    def _before_snapshot(self, batch: ChainBatch) -> None:
        log_odds_of_staying = 2 * batch.log_weights(self._odd_terms) * batch.betas
        is_flipped = batch.rng.logistic(size=len(batch.betas)) > log_odds_of_staying
        if is_flipped.any():
            batch.spins *= np.where(is_flipped, -1, 1).astype(np.int8)


class ClusterFlips(SingleFlips):
    """Swendsen-Wang moves between sweeps, for pairwise models that order without frustration."""

    description = "cluster moves"
    sweeps_per_step = 16  # which add only a third to the cost of the cluster move

    @property
    def step_cost(self) -> float:
        return (self.sweeps_per_step + _CLUSTER_MOVE_COST_IN_SWEEPS) * self._sweep_cost

    def _move(self, batch: ChainBatch, n_steps: int) -> None:
        for _ in range(n_steps):
            swendsen_wang(self._neighbours, batch.spins, batch.streams)
            self._sweep(batch, self.sweeps_per_step)
