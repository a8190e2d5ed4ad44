"""The effective temperature of a ring of qubits."""

import threading
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, NamedTuple

import dimod
import numpy as np
import pandas as pd

from isingviz.annealer.device import Device
from isingviz.annealer.diagnosis.rings import chordless_ring
from isingviz.annealer.response import responses_of
from isingviz.annealer.wiring import Wiring
from isingviz.base.errors import InputError

# The example in Lokhov's slides, "Optimal structure and parameter learning of Ising models".
_RING_LENGTH = 22
_RING_COUPLING = -0.0625
_RING_READS = 7250
_FEWEST_CALLS = 2  # for each sign, so that the errors include the scatter between calls


class RingTemperature(NamedTuple):
    """What `ring_experiment` found.

    Attributes:
        beta, stderr: from the inputs +J and -J, and so free of the biases.
        apparent_beta, apparent_stderr: from J alone.
        qubits: those of the ring.
    """

    beta: float
    stderr: float
    apparent_beta: float
    apparent_stderr: float
    qubits: list[Hashable]


def ring_experiment(
    sampler: dimod.Sampler,
    *,
    coupling: float = _RING_COUPLING,
    length: int = _RING_LENGTH,
    reads: int = _RING_READS,
    parameters: Mapping[str, Any] | None = None,
    cancel: threading.Event | None = None,
) -> RingTemperature:
    """Measure beta on a ring of qubits without fields.

    Args:
        sampler: any structured dimod sampler.
        coupling: the input J of every coupler of the ring. Its opposite is run too.
        length: the number of qubits in the ring.
        reads: for each sign of the coupling.
        parameters: for every call, such as `{"annealing_time": 20}`.
        cancel: once set, the call raises `Cancelled`.
    """
    ring = chordless_ring(Wiring.of(sampler), length)
    result = _measure_ring(Device(sampler, ring, parameters, cancel), coupling, reads)
    if np.isnan(result.beta):
        raise InputError(
            "Beta is not identifiable from this ring: it is frozen, or the reads are too few."
        )
    return result


def freeze_out(
    sampler: dimod.Sampler,
    *,
    couplings: Iterable[float] = (0.03, 0.06, 0.12, 0.18, 0.25),
    annealing_times: Iterable[float] = (5, 20, 100),
    length: int = _RING_LENGTH,
    reads: int = 4000,
    cancel: threading.Event | None = None,
) -> pd.DataFrame:
    """Run the ring experiment for each annealing time and coupling.

    Args:
        sampler: a structured dimod sampler that takes an `annealing_time`.
        couplings: the inputs J to try.
        annealing_times: those to try, in the sampler's unit.
        length: the number of qubits in the ring.
        reads: for each sign of each coupling, at each time.
        cancel: once set, the call raises `Cancelled`.

    Returns:
        A row for each `annealing_time` and `coupling`, with `beta` and its `stderr`, which are NaN
        where the ring is frozen.
    """
    if "annealing_time" not in sampler.parameters:
        raise InputError('This sampler has no annealing_time; a virtual chip needs engine="neal".')
    ring = chordless_ring(Wiring.of(sampler), length)
    couplings = list(couplings)
    rows = []
    for time in annealing_times:
        device = Device(sampler, ring, {"annealing_time": time}, cancel)
        for coupling in couplings:
            result = _measure_ring(device, coupling, reads)
            rows.append((time, coupling, result.beta, result.stderr))
    return pd.DataFrame(rows, columns=["annealing_time", "coupling", "beta", "stderr"])


def _measure_ring(device: Device, coupling: float, reads: int) -> RingTemperature:
    ring = device.wiring
    vector = ring.by_kind(field=0.0, coupler=coupling)
    runs = []
    # In turns, so that a slow drift cannot pass for a difference between the signs.
    for n_reads in device.split_reads(reads, _FEWEST_CALLS):
        runs.append(device.run(vector, n_reads))
        runs.append(device.run(-vector, n_reads))
    both_signs = responses_of(ring, runs)["couplers"]
    one_sign = responses_of(ring, runs[::2])["couplers"].apparent_beta()
    return RingTemperature(
        beta=both_signs.beta or np.nan,
        stderr=both_signs.stderr or np.nan,
        apparent_beta=one_sign.mean,
        apparent_stderr=one_sign.stderr,
        qubits=ring.qubits,
    )
