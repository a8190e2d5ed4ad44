"""Runs from reads that were taken earlier, by another program."""

from collections.abc import Iterable, Mapping
from typing import Any

import dimod
import numpy as np

from isingviz.annealer.runs import Run, measure, samples_of
from isingviz.annealer.wiring import IsingProblem, Wiring, as_bqm
from isingviz.base.errors import InputError
from isingviz.io.bqm import energies_of, spins_of

_READS_CHECKED = 1000  # of each run, as a limit on the time that the check takes
_ENERGY_TOLERANCE = 1e-3  # as a share of the range of the stored energies


def measure_recorded(
    recorded: Iterable[tuple[IsingProblem, dimod.SampleSet]], topology: Mapping[str, Any] | None
) -> tuple[Wiring, list[Run]]:
    """The graph that the problems span, and a run for each. A change of input starts a round."""
    calls = [(as_bqm(problem), reads) for problem, reads in recorded]
    _check_calls(calls)
    first_problem, _ = calls[0]
    couplers = (coupler for problem, _ in calls for coupler in problem.quadratic)
    wiring = Wiring(first_problem.variables, couplers, topology)

    runs: list[Run] = []
    round_number = 0
    for problem, reads in calls:
        vector = wiring.vector(problem)
        if runs and not np.array_equal(vector, runs[-1].input):
            round_number += 1
        runs.append(measure(wiring, vector, samples_of(reads, wiring), round=round_number))
    return wiring, runs


def _check_calls(calls: list[tuple[dimod.BQM, dimod.SampleSet]]) -> None:
    if not calls:
        raise InputError("A calibration needs at least one problem with its reads.")
    if len({frozenset(problem.variables) for problem, _ in calls}) > 1:
        raise InputError("All the problems must use the same qubits.")
    if any(reads.info.get("arguments", {}).get("auto_scale") for _, reads in calls):
        raise InputError(
            "These reads were taken with auto_scale on, so the input that the chip saw is unknown."
        )
    # Reads that are paired with the wrong problem would give confident nonsense.
    for number, (problem, reads) in enumerate(calls, 1):
        if _energies_disagree(problem, reads):
            raise InputError(
                f"The energies in the reads of run {number} are not those of its problem; check "
                "the pairing."
            )


def _energies_disagree(problem: dimod.BQM, reads: dimod.SampleSet) -> bool:
    """Whether they do by more than an offset. Reads that were stored without energies pass."""
    spins = spins_of(reads, list(problem.variables))[:_READS_CHECKED]
    stored = reads.record.energy[:_READS_CHECKED]
    stored_range = np.ptp(stored)
    mismatch = np.ptp(stored - energies_of(problem, spins))
    return bool(stored_range > 0 and mismatch > _ENERGY_TOLERANCE * stored_range)
