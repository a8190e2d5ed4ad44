"""Calibration by rounds: measure, correct, and measure again."""

import threading
import warnings
from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np

from isingviz.annealer.calibration import Calibration
from isingviz.annealer.runs import Device, Run
from isingviz.base.errors import Cancelled, InputError, require_count
from isingviz.base.job import Job, Progress
from isingviz.base.seeds import Seed, generator

_USUAL_BETA = 7.0
_PROBE = 0.37  # the typical local field that a probe adds; larger ones would cost precision in the biases
MAX_ROUNDS = 1000


def calibrate(sampler: Any, target: Any = None, **arguments: Any) -> Calibration:
    """The last of `calibration_steps`, which describes the arguments."""
    return deque(calibration_steps(sampler, target, **arguments), maxlen=1)[0]


def calibration_steps(
    sampler: Any,
    target: Any = None,
    *,
    reads: int = 100_000,
    rounds: int = 3,
    start: Calibration | None = None,
    parameters: dict[str, Any] | None = None,
    seed: Seed = 0,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> Iterator[Calibration]:
    """Calibrate any structured dimod sampler, yielding what is known after each pair of calls.

    The calls of a pair add and subtract a small random probe. Their difference gives beta and their mean gives
    the biases, so every read serves both, and all rounds are pooled. If a call fails, the calls before it are
    kept, with a caveat and a warning.

    Args:
        target: the problem to get right, as a BQM or (h, J); H = 0 by default.
        reads: in each round.
        start: an earlier calibration of this chip, for any target, so that the first round is corrected already.
        parameters: for every call, such as `{"annealing_time": 20}`.
        seed: of the probes.
    """
    device, job, rng = (
        Device(sampler, None, parameters, cancel),
        Job(progress=progress),
        generator(seed),
    )
    wiring, rounds = device.wiring, require_count("rounds", rounds, most=MAX_ROUNDS)
    wanted = np.zeros(wiring.size) if target is None else device.check(wiring.vector(target))
    shares = device.shares(reads, least=4, multiple=2)
    if start is not None and not (
        isinstance(start, Calibration) and start.wiring.terms == wiring.terms
    ):
        raise InputError("start must be a Calibration of a chip with the same working graph.")
    known, runs = start, list[Run]()
    beta = (start and (start.beta or start.beta_field)) or _USUAL_BETA
    strength = _PROBE / np.sqrt(1 + 2 * len(wiring.pairs) / wiring.n_qubits)
    notes: list[str] = []
    for number in range(rounds):
        aimed = (
            known.corrected_vector(wanted) if known and (known.beta or known.beta_field) else wanted
        )
        centre = np.clip(aimed, device.low, device.high)
        cut = int((centre != aimed).sum())
        notes = [f"{cut:,} corrections were cut at the sampler's range; scale the target down."] * (
            cut > 0
        )
        for pair in zip(shares[::2], shares[1::2], strict=True):
            probe = strength / beta * rng.choice([-1.0, 1.0], wiring.size)
            try:
                for sign, share in zip((1, -1), pair, strict=True):
                    runs.append(
                        device.run(
                            np.clip(centre + sign * probe, device.low, device.high), share, number
                        )
                    )
            except Cancelled:
                raise
            except Exception as error:
                if not runs:
                    raise
                note = f"A call failed in round {number + 1} ({error}), so this holds only the {len(runs)} before it."
                warnings.warn(note, stacklevel=2)
                yield Calibration(wiring, wanted, runs, sampler, [*notes, note])
                return
            known = Calibration(wiring, wanted, runs, sampler, notes)
            # Without a beta, the probe either froze the chip or was lost in the noise.
            beta = (
                known.beta
                or known.beta_field
                or beta * (4 if (runs[-1].weight == 0).mean() > 0.5 else 1 / 2)
            )
            job.advance(2 / (rounds * len(shares)))
            yield known
