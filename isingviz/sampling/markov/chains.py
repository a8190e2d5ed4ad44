"""Samples from Markov chains, with the move, the burn-in and the thinning chosen by measured mixing."""

from collections.abc import Sequence

import numpy as np

from isingviz.base.errors import MixingError
from isingviz.base.job import Job
from isingviz.base.wording import listing
from isingviz.core.model import Model
from isingviz.kernels.bits import transpose
from isingviz.sampling.markov.mixing import N_SNAPSHOTS, looks_mixed
from isingviz.sampling.markov.moves import (
    N_CHAINS,
    Batch,
    ClusterFlips,
    SingleFlips,
    Sweeps,
    Tempering,
)

_MAX_TRIAL_COST = 1e10  # in the units of `step_cost`
_MIN_STEPS_TRIED = 64  # however large the model


def sample_chains(
    model: Model, n_samples: int, rng: np.random.Generator, effort: float, job: Job
) -> tuple[np.ndarray, str]:
    """The samples, and a sentence on how they were drawn."""
    kinds = [SingleFlips, Tempering] if model.order > 2 else [SingleFlips, ClusterFlips, Tempering]
    move, spacing = _find_mixing(model, kinds, rng, effort, job)
    # Twice the spacing squares a correlation that was at most 0.15.
    thinning = 2 * spacing
    n_rounds = -(-n_samples // N_CHAINS)
    spins = np.empty((n_rounds, len(move.batches), move.width, model.n_spins), np.int8)

    def fill(index: int) -> None:
        snapshot = np.empty((1, model.n_spins, move.width), np.int8)
        for block in spins[:, index]:
            move.snapshots(move.batches[index], thinning, snapshot, job)
            transpose(snapshot[0], block, model.n_spins, move.width)
            job.advance(move.width / (n_rounds * N_CHAINS))

    job.map(fill, range(len(move.batches)))
    how = f"Simulated by {N_CHAINS} Markov chains with {move.description}, keeping one step in {thinning:,}."
    return spins.reshape(-1, model.n_spins)[:n_samples], how


def sweeps_to_mix(model: Model, rng: np.random.Generator, job: Job) -> int:
    """How many plain sweeps take a chain from a random start to equilibrium, with a wide margin."""
    return 8 * _find_mixing(model, [Sweeps], rng, 1.0, job)[1]


def sweep_chains(
    model: Model, n_chains: int, n_sweeps: int, rng: np.random.Generator, job: Job
) -> np.ndarray:
    """The last state of each of `n_chains` chains from random starts, whether or not they mixed."""
    move, spins = Sweeps(model, rng), np.empty((n_chains, model.n_spins), np.int8)
    starts = range(0, n_chains, move.width)

    def fill(task: tuple[int, np.random.Generator]) -> None:
        snapshot = np.empty((1, model.n_spins, move.width), np.int8)
        move.snapshots(Batch(model.n_spins, move.width, task[1]), n_sweeps, snapshot, job)
        block = spins[task[0] : task[0] + move.width]
        transpose(snapshot[0], block, model.n_spins, len(block))

    job.map(fill, zip(starts, rng.spawn(len(starts)), strict=True))
    return spins


def _find_mixing(
    model: Model, kinds: Sequence[type[Sweeps]], rng: np.random.Generator, effort: float, job: Job
) -> tuple[Sweeps, int]:
    """Race the moves: always double the spacing of the one whose next trial is cheapest, until one mixes.

    Each trial is the burn-in of the next.
    """
    spacings = {
        kind(model, stream): 1 for kind, stream in zip(kinds, rng.spawn(len(kinds)), strict=True)
    }
    first = next(iter(spacings))
    budget = effort * max(
        _MAX_TRIAL_COST / (N_CHAINS * N_SNAPSHOTS), _MIN_STEPS_TRIED * first.step_cost
    )
    while True:
        move = min(spacings, key=lambda move: move.step_cost * spacings[move])
        if move.step_cost * spacings[move] > budget:
            raise MixingError(
                f"The Markov chains did not mix with {listing(move.description for move in spacings)}, so their "
                "samples would be wrong. The model is too cold or too frustrated for its size: lower beta, use "
                f"fewer spins, or allow more work with an effort above {effort:g}."
            )
        if spacings[move] == 1:
            _snapshots(move, 1, job)
        move.begin_trial()
        snapshots = _snapshots(move, spacings[move], job)
        if move.moved_freely() and looks_mixed(model, snapshots, rng):
            return move, spacings[move]
        spacings[move] *= 2


def _snapshots(move: Sweeps, spacing: int, job: Job) -> np.ndarray:
    result = np.empty((N_SNAPSHOTS, move.model.n_spins, len(move.batches), move.width), np.int8)
    job.map(
        lambda k: move.snapshots(move.batches[k], spacing, result[:, :, k], job),
        range(len(move.batches)),
    )
    return result.reshape(N_SNAPSHOTS, -1, N_CHAINS)
