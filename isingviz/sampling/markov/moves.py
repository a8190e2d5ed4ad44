"""Ways of moving many Markov chains, from the cheapest to the most general."""

from functools import cached_property

import numpy as np

from isingviz.base.job import Job
from isingviz.core.model import Model
from isingviz.kernels import chains
from isingviz.kernels.lanes import LANES, aligned
from isingviz.sampling.markov.starts import satisfying_state

N_CHAINS = 256
_WORK_BETWEEN_CHECKS = 5e7
_MAX_TEMPERING_CELLS = 2**29


def neighbours(model: Model) -> chains.Neighbours:
    term, slot = np.nonzero((model.members >= 0) & (model.orders > 1)[:, None])
    by_spin = np.argsort(model.members[term, slot], kind="stable")
    term, slot = term[by_spin], slot[by_spin]
    start = np.searchsorted(model.members[term, slot], np.arange(model.n_spins + 1))
    other_slots = np.arange(max(model.order, 2) - 1)
    others = model.members[term[:, None], other_slots + (other_slots >= slot[:, None])].astype(
        np.int32
    )
    fields, values, owners = model.h.copy(), model.values[term], model.members[term, slot]

    def summed(own: np.ndarray, by_entry: np.ndarray) -> np.ndarray:
        return np.abs(own) + np.bincount(owners, np.abs(by_entry), model.n_spins)

    # A spin whose field could overflow even so gets the widest margin, and is always redrawn in full precision.
    room = (32767 - np.minimum(np.diff(start), 16000)) * chains.FIELD_UNIT
    shifts = np.ceil(np.log2(np.clip(summed(fields, values) / room, 1, 2**15))).astype(np.int16)
    units = chains.FIELD_UNIT * 2.0**shifts
    rough_fields, rough_values = np.round(fields / units), np.round(values / units[owners])
    error = summed(fields - rough_fields * units, values - rough_values * units[owners]) + 2 * units
    margins = np.where(summed(rough_fields, rough_values) > 32767, np.inf, error / chains.TANH_UNIT)
    margins = np.minimum(np.ceil(margins) + chains.ROUGH_TANH_ERROR + 1, 65535).astype(np.uint16)
    rough = [
        np.clip(array, -32767, 32767).astype(np.int16) for array in (rough_fields, rough_values)
    ]
    return chains.Neighbours(fields, start, others, values, rough[0], rough[1], shifts, margins)


class Batch:
    """Chains that one thread moves together, with random streams of their own."""

    def __init__(self, n_spins: int, n_chains: int, rng: np.random.Generator) -> None:
        self.rng = rng
        self.streams = aligned(4 * n_chains, np.uint32)
        self.streams[:] = rng.integers(1, 2**32, self.streams.shape)
        self.spins = aligned(n_spins * n_chains, np.int8).reshape(n_spins, n_chains)
        down = np.unpackbits(
            rng.integers(2**64, size=-(-self.spins.size // 64), dtype=np.uint64).view(np.uint8)
        )
        self.spins[:] = 1 - 2 * down[: self.spins.size].view(np.int8).reshape(n_spins, n_chains)
        self.betas = np.ones(n_chains, np.float32)
        self.renewed = np.zeros(n_chains, np.int8)

    def spread(self, ordered: np.ndarray) -> "Batch":
        """Start as far apart as possible, so that chains which cannot mix are seen to disagree."""
        self.spins[:, 0::8], self.spins[:, 4::8] = 1, -1
        self.spins[:, 2::8] = ordered[:, None]
        return self


class Sweeps:
    """Heat-bath sweeps."""

    description = "single flips"
    width = chains.WIDTH  # chains sampled from each batch

    def __init__(self, model: Model, rng: np.random.Generator) -> None:
        self.model, self.rng = model, rng
        self.terms = neighbours(model)
        self._sweep_cost = 0.15 * model.n_spins + 0.03 * self.terms.others.size

    @property
    def step_cost(self) -> float:
        """Roughly the nanoseconds for one step of one sampled chain; never measured, so that seeds repeat."""
        return self._sweep_cost

    @cached_property
    def _ordered(self) -> np.ndarray:
        return satisfying_state(self.model)

    @cached_property
    def batches(self) -> list[Batch]:
        return [self._new_batch(stream) for stream in self.rng.spawn(N_CHAINS // self.width)]

    def snapshots(self, batch: Batch, n_steps: int, result: np.ndarray, job: Job) -> None:
        """Fill `result[snapshot, spin, chain]`, moving `n_steps` before each."""
        stride = max(1, int(_WORK_BETWEEN_CHECKS / (self.step_cost * self.width)))
        for snapshot in result:
            for done in range(0, n_steps, stride):
                job.check()
                self._move(batch, min(stride, n_steps - done))
            self._before_snapshot(batch)
            snapshot[:] = batch.spins[:, : self.width]

    def begin_trial(self) -> None:
        """Called before the snapshots from which mixing is judged."""

    def moved_freely(self) -> bool:
        """Whether the move's own evidence since `begin_trial` allows that the chains mixed."""
        return True

    @staticmethod
    def energies(batch: Batch, model: Model) -> np.ndarray:
        result = np.empty(batch.spins.shape[1])
        chains.energies(model.members, model.values, batch.spins, result)
        return result

    def _new_batch(self, rng: np.random.Generator) -> Batch:
        return Batch(self.model.n_spins, self.width, rng).spread(self._ordered)

    def _move(self, batch: Batch, n_steps: int) -> None:
        chains.heat_bath(self.terms, batch.spins, batch.betas, batch.streams, n_steps)

    def _before_snapshot(self, batch: Batch) -> None:
        pass


class SingleFlips(Sweeps):
    """Before each snapshot, the flip of all spins is offered too."""

    @cached_property
    def _odd_terms(self) -> Model:
        return self.model.with_terms(self.model.orders % 2 == 1)

    def _before_snapshot(self, batch: Batch) -> None:
        odd = self.energies(batch, self._odd_terms) * batch.betas
        if (flipped := batch.rng.logistic(size=len(odd)) > 2 * odd).any():
            batch.spins *= np.where(flipped, -1, 1).astype(np.int8)


class ClusterFlips(SingleFlips):
    """Swendsen-Wang moves between sweeps, for pairwise models that order without much frustration."""

    description = "cluster moves"
    _SWEEPS = 16

    @property
    def step_cost(self) -> float:
        return (self._SWEEPS + 50) * self._sweep_cost

    def _move(self, batch: Batch, n_steps: int) -> None:
        for _ in range(n_steps):
            chains.swendsen_wang(self.terms, batch.spins, batch.streams)
            super()._move(batch, self._SWEEPS)


class Tempering(SingleFlips):
    """Parallel tempering down from infinite temperature, for frustrated models."""

    description = "parallel tempering"
    width = LANES

    @cached_property
    def _ladder(self) -> np.ndarray:
        """Inverse temperatures from 1 to 0, about one standard deviation of the energy apart."""
        pilot = Batch(self.model.n_spins, chains.WIDTH, self.rng).spread(self._ordered)
        # A quarter of the first rung's width at the hot end, so that a cold model's transition is not skipped.
        least = 0.25 / max(float(np.linalg.norm(self.model.values)), 1)
        betas, spreads = np.append(0, np.geomspace(least, 1, 48)), []
        for beta in betas:
            pilot.betas[:] = beta
            chains.heat_bath(self.terms, pilot.spins, pilot.betas, pilot.streams, 8)
            spreads.append(self.energies(pilot, self.model).std() + 1e-9)
        length = np.append(0, np.cumsum(np.diff(betas) * spreads[1:]))
        n_rungs = min(
            int(length[-1]) + 3, max(3, _MAX_TEMPERING_CELLS // (N_CHAINS * self.model.n_spins))
        )
        n_rungs += -n_rungs % (chains.WIDTH // LANES)
        return np.interp(np.linspace(length[-1], 0, n_rungs), length, betas)

    @property
    def step_cost(self) -> float:
        # Guessed from the size, so that a model which mixes without it never pays for the ladder.
        return 8 * self._sweep_cost * (3 + 1.5 * np.sqrt(self.model.n_spins))

    def begin_trial(self) -> None:
        for batch in self.batches:
            batch.renewed[:] = 0

    def moved_freely(self) -> bool:
        """Exchanges among cold rungs alone look like mixing, so most cold states must have come from the top."""
        return bool(np.mean([batch.renewed[:LANES] for batch in self.batches]) > 0.8)

    def _new_batch(self, rng: np.random.Generator) -> Batch:
        batch = Batch(self.model.n_spins, LANES * len(self._ladder), rng).spread(self._ordered)
        batch.betas[:] = np.repeat(self._ladder, LANES)
        return batch

    def _move(self, batch: Batch, n_steps: int) -> None:
        members, values = self.model.members, self.model.values
        chains.temper(
            self.terms,
            members,
            values,
            batch.spins,
            batch.betas,
            batch.streams,
            batch.renewed,
            n_steps,
        )
