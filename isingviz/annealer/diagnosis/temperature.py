"""The effective Hamiltonian of one input, and the effective temperature of rings."""

import threading
from collections.abc import Iterable
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pandas as pd

from isingviz.annealer.calibration import Calibration
from isingviz.annealer.runs import Device
from isingviz.annealer.wiring import Wiring, as_bqm
from isingviz.base.errors import InputError, require_count

_MAX_SEARCH_STEPS = 200_000


def effective_hamiltonian(
    sampler: Any,
    problem: Any = None,
    *,
    reads: int = 40_000,
    parameters: dict[str, Any] | None = None,
) -> pd.DataFrame:
    """A row for each field and coupler: its `input`, and its `effective` value with a `stderr`, or NaN if frozen.

    It covers the problem's qubits, or the whole chip at H = 0.
    """
    wiring = (
        Wiring.of(sampler)
        if problem is None
        else Wiring.of(sampler).within(as_bqm(problem).variables)
    )
    vector = np.zeros(wiring.size) if problem is None else wiring.vector(problem)
    responses = Calibration(
        wiring, vector, list(Device(sampler, wiring, parameters).runs(vector, reads))
    ).responses
    tables = [
        pd.DataFrame({"kind": kind[:-1], "term": wiring.terms[part], "input": vector[part]}).assign(
            effective=np.where(pooled.weight > 0, pooled.mean, np.nan), stderr=pooled.stderr
        )
        for kind, part in wiring.kinds.items()
        for pooled in [responses[kind].pooled]
    ]
    return pd.concat(tables, ignore_index=True)


class Ring(NamedTuple):
    """`beta` comes from the inputs +J and -J, and is free of the biases. `apparent_beta` comes from J alone."""

    beta: float
    stderr: float
    apparent_beta: float
    apparent_stderr: float
    qubits: list[Any]


def ring_experiment(
    sampler: Any,
    *,
    coupling: float = -0.0625,
    length: int = 22,
    reads: int = 7250,
    parameters: dict[str, Any] | None = None,
    cancel: threading.Event | None = None,
) -> Ring:
    """Beta from a ring of qubits without fields, with `reads` for each sign of the coupling."""
    whole = Wiring.of(sampler)
    ring = whole.within(whole.qubits[qubit] for qubit in _induced_ring(whole.graph(), length))
    result = _measure_ring(Device(sampler, ring, parameters, cancel), coupling, reads)
    if np.isnan(result.beta):
        raise InputError(
            "Beta is not identifiable from this ring: it is frozen, or the reads are too few."
        )
    return result


def freeze_out(
    sampler: Any,
    *,
    couplings: Iterable[float] = (0.03, 0.06, 0.12, 0.18, 0.25),
    annealing_times: Iterable[float] = (5, 20, 100),
    length: int = 22,
    reads: int = 4000,
    cancel: threading.Event | None = None,
) -> pd.DataFrame:
    """The ring's `beta` and `stderr` for each `annealing_time` and `coupling`; NaN where it is frozen."""
    if "annealing_time" not in sampler.parameters:
        raise InputError('This sampler has no annealing_time; a virtual chip needs engine="neal".')
    whole, couplings, rows = Wiring.of(sampler), list(couplings), []
    ring = whole.within(whole.qubits[qubit] for qubit in _induced_ring(whole.graph(), length))
    for time in annealing_times:
        for coupling in couplings:
            result = _measure_ring(
                Device(sampler, ring, {"annealing_time": time}, cancel), coupling, reads
            )
            rows.append(
                {
                    "annealing_time": time,
                    "coupling": coupling,
                    "beta": result.beta,
                    "stderr": result.stderr,
                }
            )
    return pd.DataFrame(rows)


def _measure_ring(device: Device, coupling: float, reads: int) -> Ring:
    ring = device.wiring
    vector = np.where(np.arange(ring.size) < ring.n_qubits, 0.0, coupling)
    # In turns, so that a slow drift cannot pass for a difference between the signs.
    runs = [
        device.run(sign * vector, share) for share in device.shares(reads, 2) for sign in (1, -1)
    ]
    both = Calibration(ring, vector, runs)
    apparent = Calibration(ring, vector, runs[::2]).responses["couplers"].apparent_beta()
    return Ring(both.beta or np.nan, both.beta_stderr or np.nan, *apparent, ring.qubits)


def _induced_ring(graph: nx.Graph, length: int) -> list[int]:
    """A cycle without chords, so that no other coupler's bias acts within it."""
    length, rng, steps = (
        require_count("length", length, least=3, most=500),
        np.random.default_rng(0),
        0,
    )
    while steps < _MAX_SEARCH_STEPS:
        path = [int(rng.integers(len(graph)))]
        distance = nx.single_source_shortest_path_length(graph, path[0], length // 2)
        while len(path) < length:
            left, barred = length - len(path), set(path[1:-1])
            allowed = [
                qubit
                for qubit in graph[path[-1]]
                if qubit not in path
                and barred.isdisjoint(graph[qubit])
                and (
                    1 < distance.get(qubit, length) <= left
                    if 1 < len(path) < length - 1
                    else distance.get(qubit) == 1
                )
            ]
            steps += 1
            if not allowed:
                break
            path.append(allowed[rng.integers(len(allowed))])
        else:
            return path
    raise InputError(
        f"No ring of {length} qubits was found on this chip; use a larger chip or another length."
    )
