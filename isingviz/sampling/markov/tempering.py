"""Parallel tempering: copies of each chain on a ladder of temperatures, which exchange states."""

from functools import cached_property

import numpy as np

from isingviz.kernels.chains.exchanges import temper
from isingviz.kernels.chains.sweeps import CHAINS_AT_ONCE
from isingviz.kernels.lanes import LANES
from isingviz.sampling.markov.batch import ChainBatch
from isingviz.sampling.markov.moves import N_CHAINS, SingleFlips

_MIN_RUNGS = 3
_MAX_TEMPERING_CELLS = 2**29  # 512 MiB of spins, on all rungs of all chains
_MIN_RENEWED_SHARE = 0.8  # of the coldest states, which must have been at infinite temperature

# The pilot run that places the rungs can be rough, since they affect only the speed of mixing.
_PILOT_TEMPERATURES = 48
_PILOT_SWEEPS = 8  # at each temperature
# The pilot's least beta above 0, as a share of the hottest gap between rungs. It is well under 1,
# so that a cold model's transition is not skipped.
_PILOT_FIRST_STEP = 0.25
_MIN_ENERGY_SPREAD = 1e-9  # keeps the ladder's length growing where the chains are frozen

# For `step_cost`, in the manner of the costs in `moves.py`.
_RUNG_COST_IN_SWEEPS = 8
_RUNGS_PER_ROOT_OF_SPINS = 1.5  # the spread of the energy grows as the root of the size


class Tempering(SingleFlips):
    """For frustrated models. The ladder reaches infinite temperature, where states start afresh."""

    description = "parallel tempering"
    width = LANES  # the coldest rung

    @property
    def step_cost(self) -> float:
        # Guessed from the size, so that a model which mixes without it never pays for the ladder.
        n_rungs = _MIN_RUNGS + _RUNGS_PER_ROOT_OF_SPINS * np.sqrt(self.model.n_spins)
        return _RUNG_COST_IN_SWEEPS * self._sweep_cost * n_rungs

    def begin_trial(self) -> None:
        for batch in self.batches:
            batch.renewed[:] = 0

    def moved_freely(self) -> bool:
        """Exchanges among cold rungs alone look like mixing, so states must come from the top."""
        renewed_share = np.mean([batch.renewed[: self.width] for batch in self.batches])
        return bool(renewed_share > _MIN_RENEWED_SHARE)

    @cached_property
    def _ladder(self) -> np.ndarray:
        """Inverse temperatures from 1 to 0, whose energies are about a standard deviation apart.

        That spaces them evenly in thermodynamic length, the integral of this deviation over beta.
        """
        betas, spreads = self._pilot_spreads()
        lengths = np.append(0, np.cumsum(np.diff(betas) * spreads[1:]))
        affordable = max(_MIN_RUNGS, _MAX_TEMPERING_CELLS // (N_CHAINS * self.model.n_spins))
        n_rungs = min(int(lengths[-1]) + _MIN_RUNGS, affordable)
        rungs_swept_together = CHAINS_AT_ONCE // self.width
        n_rungs += -n_rungs % rungs_swept_together
        return np.interp(np.linspace(lengths[-1], 0, n_rungs), lengths, betas)

    def _pilot_spreads(self) -> tuple[np.ndarray, np.ndarray]:
        """Betas from 0 to 1, and the energy's standard deviation at each in a quick annealing."""
        pilot = self._dispersed_batch(CHAINS_AT_ONCE, self._rng)
        hottest_spread = max(float(np.linalg.norm(self.model.values)), 1)
        least_beta = _PILOT_FIRST_STEP / hottest_spread
        betas = np.append(0, np.geomspace(least_beta, 1, _PILOT_TEMPERATURES))
        spreads = []
        for beta in betas:
            pilot.betas[:] = beta
            self._sweep(pilot, _PILOT_SWEEPS)
            spreads.append(pilot.log_weights(self.model).std() + _MIN_ENERGY_SPREAD)
        return betas, np.array(spreads)

    def _new_batch(self, rng: np.random.Generator) -> ChainBatch:
        batch = self._dispersed_batch(self.width * len(self._ladder), rng)
        batch.betas[:] = np.repeat(self._ladder, self.width)
        return batch

    def _move(self, batch: ChainBatch, n_steps: int) -> None:
        temper(
            self._neighbours,
            members=self.model.members,
            values=self.model.values,
            spins=batch.spins,
            betas=batch.betas,
            streams=batch.streams,
            renewed=batch.renewed,
            n_rounds=n_steps,
        )
