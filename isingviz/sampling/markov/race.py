"""Which move mixes a model's chains most cheaply, and in how many steps."""

from collections.abc import Sequence

import numpy as np

from isingviz.base.errors import MixingError
from isingviz.base.job import Job
from isingviz.base.wording import listing
from isingviz.core.model import Model
from isingviz.sampling.markov.mixing import N_SNAPSHOTS, looks_mixed
from isingviz.sampling.markov.moves import N_CHAINS, ClusterFlips, SingleFlips, Sweeps
from isingviz.sampling.markov.tempering import Tempering

_MAX_TRIAL_COST = 1e10  # in the units of `step_cost`, so about ten seconds
_MIN_SPACING_TRIED = 64  # of the cheapest move, however large the model


def moves_for(model: Model, rng: np.random.Generator) -> list[Sweeps]:
    """The moves that suit the model, cheapest first, each with its own random stream."""
    kinds = [SingleFlips, Tempering] if model.order > 2 else [SingleFlips, ClusterFlips, Tempering]
    streams = rng.spawn(len(kinds))
    return [kind(model, stream) for kind, stream in zip(kinds, streams, strict=True)]


def first_to_mix(
    moves: Sequence[Sweeps], rng: np.random.Generator, job: Job, effort: float = 1.0
) -> tuple[Sweeps, int]:
    """The move that wins a race to mix, and the spacing of snapshots at which it did, in steps.

    The move whose trial is cheapest goes next, and doubles its spacing if it fails. Each trial is
    the burn-in of the next, so the winner's chains are left in equilibrium.

    Args:
        moves: on one model, the cheapest first.
        rng: picks observables for the checks.
        job: for threads and cancelling.
        effort: scales the cost of the dearest trial that is made before `MixingError` is raised.
    """
    spacings = dict.fromkeys(moves, 1)

    def snapshot_cost(move: Sweeps) -> float:
        return move.step_cost * spacings[move]

    usual_budget = _MAX_TRIAL_COST / (N_CHAINS * N_SNAPSHOTS)
    budget = effort * max(usual_budget, _MIN_SPACING_TRIED * moves[0].step_cost)
    while True:
        move = min(moves, key=snapshot_cost)
        if snapshot_cost(move) > budget:
            raise _did_not_mix(moves, effort)
        if _passes_trial(move, spacings[move], rng, job):
            return move, spacings[move]
        spacings[move] *= 2


def _passes_trial(move: Sweeps, spacing: int, rng: np.random.Generator, job: Job) -> bool:
    if spacing == 1:
        _snapshots(move, spacing, job)  # the burn-in of a first trial
    move.begin_trial()
    snapshots = _snapshots(move, spacing, job)
    return move.moved_freely() and looks_mixed(move.model, snapshots, rng)


def _snapshots(move: Sweeps, spacing: int, job: Job) -> np.ndarray:
    """[snapshot, spin, chain], of the chains of all batches."""
    n_spins = move.model.n_spins
    by_batch = np.empty((N_SNAPSHOTS, n_spins, len(move.batches), move.width), np.int8)

    def fill(index: int) -> None:
        move.snapshots(move.batches[index], spacing, by_batch[:, :, index], job)

    job.map(fill, range(len(move.batches)))
    return by_batch.reshape(N_SNAPSHOTS, n_spins, N_CHAINS)


def _did_not_mix(moves: Sequence[Sweeps], effort: float) -> MixingError:
    tried = listing(move.description for move in moves)
    return MixingError(
        f"The Markov chains did not mix with {tried}, so their samples would be wrong. The model "
        "is too cold or too frustrated for its size: lower beta, use fewer spins, or allow more "
        f"work with an effort above {effort:g}."
    )
