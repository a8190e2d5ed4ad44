"""Samples from Markov chains, with the move, burn-in and thinning chosen by measured mixing."""

import math

import numpy as np

from isingviz.base.job import Job
from isingviz.core.model import Model
from isingviz.kernels.bits import transpose
from isingviz.sampling.markov.batch import ChainBatch
from isingviz.sampling.markov.moves import N_CHAINS, Sweeps
from isingviz.sampling.markov.race import first_to_mix, moves_for

# Both count the spacings at which the chains mixed. Over one, a correlation falls to 0.15 or less.
_SPACINGS_BETWEEN_SAMPLES = 2  # which squares that
_SPACINGS_OF_BURN_IN = 8  # the longest lag that the checks look at


def sample_chains(
    model: Model, n_samples: int, rng: np.random.Generator, *, effort: float, job: Job
) -> tuple[np.ndarray, str]:
    """`n_samples` nearly independent rows, and a sentence on how they were drawn.

    `effort` scales the work spent on mixing before `MixingError` is raised.
    """
    move, spacing = first_to_mix(moves_for(model, rng), rng, job, effort)
    thinning = _SPACINGS_BETWEEN_SAMPLES * spacing
    n_rounds = math.ceil(n_samples / N_CHAINS)
    spins = np.empty((n_rounds, len(move.batches), move.width, model.n_spins), np.int8)

    def fill(index: int) -> None:
        for rows in spins[:, index]:
            _move_and_record(move, move.batches[index], n_steps=thinning, rows=rows, job=job)
            job.advance(move.width / (n_rounds * N_CHAINS))

    job.map(fill, range(len(move.batches)))
    note = (
        f"Simulated by {N_CHAINS} Markov chains with {move.description}, "
        f"keeping one step in {thinning:,}."
    )
    return spins.reshape(-1, model.n_spins)[:n_samples], note


def sweeps_to_mix(model: Model, rng: np.random.Generator, job: Job) -> int:
    """How many plain sweeps take a chain from a random start to equilibrium, with a wide margin."""
    (stream,) = rng.spawn(1)
    _, spacing = first_to_mix([Sweeps(model, stream)], rng, job)
    return _SPACINGS_OF_BURN_IN * spacing


def sweep_chains(
    model: Model, n_chains: int, n_sweeps: int, rng: np.random.Generator, job: Job
) -> np.ndarray:
    """A row for each of `n_chains` chains, `n_sweeps` from a random start, mixed or not."""
    move = Sweeps(model, rng)
    spins = np.empty((n_chains, model.n_spins), np.int8)
    blocks = [spins[start : start + move.width] for start in range(0, n_chains, move.width)]
    streams = rng.spawn(len(blocks))

    def fill(index: int) -> None:
        batch = ChainBatch(model.n_spins, move.width, streams[index])
        _move_and_record(move, batch, n_steps=n_sweeps, rows=blocks[index], job=job)

    job.map(fill, range(len(blocks)))
    return spins


def _move_and_record(
    move: Sweeps, batch: ChainBatch, *, n_steps: int, rows: np.ndarray, job: Job
) -> None:
    """Move the batch `n_steps`, and copy the states of its first chains into `rows`."""
    n_rows, n_spins = rows.shape
    snapshots = np.empty((1, n_spins, move.width), np.int8)
    move.snapshots(batch, n_steps, snapshots, job)
    transpose(snapshots[0], rows, n_spins, n_rows)
