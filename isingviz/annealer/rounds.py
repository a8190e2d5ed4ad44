"""Calibration by rounds: measure, correct, and measure again."""

import threading
import warnings
from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any

import dimod
import numpy as np

from isingviz.annealer.calibration import Calibration
from isingviz.annealer.device import Device
from isingviz.annealer.runs import Run
from isingviz.annealer.wiring import IsingProblem, Wiring
from isingviz.base.errors import Cancelled, InputError, require_count
from isingviz.base.job import Job, Progress
from isingviz.base.seeds import Seed, generator

_DEFAULT_READS = 100_000
_DEFAULT_ROUNDS = 3
_MAX_ROUNDS = 1000
_FEWEST_CALLS = 4  # in a round: two fix each term's line, and the rest show the drift
_USUAL_BETA = 7.0  # a first guess; real chips have between about 4.5 and 9
# The typical local field that a probe adds to the effective Hamiltonian. A larger one would tell
# beta better, at the cost of precision in the biases.
_PROBE_FIELD = 0.37
# How the guess at beta moves while the calls cannot tell it. The probe shrinks as the guess grows.
_FROZEN_SHARE = 0.5  # of the terms, which a call must fail to tell for the chip to count as frozen
_RAISE_IF_FROZEN = 4
_LOWER_IF_NOISY = 2


def calibrate(
    sampler: dimod.Sampler,
    target: IsingProblem | None = None,
    *,
    reads: int = _DEFAULT_READS,
    rounds: int = _DEFAULT_ROUNDS,
    start: Calibration | None = None,
    parameters: Mapping[str, Any] | None = None,
    seed: Seed = 0,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> Calibration:
    """Measure a chip's betas and biases, and so the inputs that undo them.

    Calls come in pairs that add and subtract a small random probe. Their difference gives beta and
    their mean gives the biases, so every read serves both. Each round starts from the correction
    so far, and all rounds are pooled. If a call fails, the calls before it are kept, with a caveat
    and a warning.

    Args:
        sampler: any structured dimod sampler.
        target: the problem to get right, as a BQM or (h, J); H = 0 by default.
        reads: in each round.
        rounds: how many times to measure and correct.
        start: an earlier calibration of this chip, for any target, which corrects the first round.
        parameters: for every call, such as `{"annealing_time": 20}`.
        seed: of the probes.
        progress: called with the share done, from 0 to 1.
        cancel: once set, the call raises `Cancelled`.
    """
    steps = calibration_steps(
        sampler,
        target,
        reads=reads,
        rounds=rounds,
        start=start,
        parameters=parameters,
        seed=seed,
        progress=progress,
        cancel=cancel,
    )
    return deque(steps, maxlen=1).pop()  # the last, without holding the others in memory


def calibration_steps(
    sampler: dimod.Sampler,
    target: IsingProblem | None = None,
    *,
    reads: int = _DEFAULT_READS,
    rounds: int = _DEFAULT_ROUNDS,
    start: Calibration | None = None,
    parameters: Mapping[str, Any] | None = None,
    seed: Seed = 0,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> Iterator[Calibration]:
    """As `calibrate`, with the same arguments, but yield what is known after each pair of calls."""
    wiring = Wiring.of(sampler)
    device = Device(sampler, wiring, parameters, cancel)
    job = Job(progress=progress)
    rng = generator(seed)
    rounds = require_count("rounds", rounds, most=_MAX_ROUNDS)
    wanted = wiring.vector(target)
    device.check(wanted)
    call_sizes = device.split_reads(reads, _FEWEST_CALLS, paired=True)
    pair_sizes = list(zip(call_sizes[::2], call_sizes[1::2], strict=True))
    beta = _first_guess(start, wiring)

    known = start
    runs: list[Run] = []
    for number in range(rounds):
        centre, notes = _best_input(device, known, wanted)
        for first_size, second_size in pair_sizes:
            probe = _draw_probe(wiring, beta, rng)
            try:
                runs.append(device.run(device.clip(centre + probe), first_size, number))
                runs.append(device.run(device.clip(centre - probe), second_size, number))
            except Exception as error:  # a sampler may raise anything, and reads cost money
                if isinstance(error, Cancelled) or not runs:
                    raise
                failure = (
                    f"A call failed in round {number + 1} ({error}), so this holds only the "
                    f"{len(runs)} before it."
                )
                warnings.warn(failure, stacklevel=2)
                yield Calibration(wiring, wanted, runs, sampler=sampler, notes=[*notes, failure])
                return
            known = Calibration(wiring, wanted, runs, sampler=sampler, notes=notes)
            beta = known.corrected_beta or _next_guess(beta, runs[-1])
            job.advance(1 / (rounds * len(pair_sizes)))
            yield known


def _first_guess(start: Calibration | None, wiring: Wiring) -> float:
    """The beta from which to size the first probe."""
    if start is None:
        return _USUAL_BETA
    if not isinstance(start, Calibration) or start.wiring.terms != wiring.terms:
        raise InputError("start must be a Calibration of a chip with the same working graph.")
    return start.corrected_beta or _USUAL_BETA


def _next_guess(beta: float, last_run: Run) -> float:
    """When the calls tell no beta, the probe either froze the chip or was lost in the noise."""
    is_frozen = np.mean(last_run.weight == 0) > _FROZEN_SHARE
    return beta * _RAISE_IF_FROZEN if is_frozen else beta / _LOWER_IF_NOISY


def _best_input(
    device: Device, known: Calibration | None, wanted: np.ndarray
) -> tuple[np.ndarray, list[str]]:
    """The input that comes closest to the target as far as is known, and any caveat on it."""
    if known is None or known.corrected_beta is None:
        return wanted, []
    corrected = known.corrected_vector(wanted)
    programmed = device.clip(corrected)
    n_clipped = np.count_nonzero(programmed != corrected)
    if not n_clipped:
        return programmed, []
    caveat = f"{n_clipped:,} corrections were cut at the sampler's range; scale the target down."
    return programmed, [caveat]


def _draw_probe(wiring: Wiring, beta: float, rng: np.random.Generator) -> np.ndarray:
    """One size and a random sign for every term. A qubit feels its field and all its couplers."""
    effective_size = _PROBE_FIELD / np.sqrt(1 + wiring.mean_degree)
    return effective_size / beta * rng.choice([-1.0, 1.0], wiring.size)
