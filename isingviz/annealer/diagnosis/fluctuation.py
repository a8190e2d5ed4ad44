"""The fluctuation test.

At one temperature, the mean energy falls with the input's scale as fast as the energy varies:
-d<H>/d(scale) = beta Var(H), where H is the problem at scale 1.
"""

import threading
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import dimod
import networkx as nx
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from isingviz.annealer.device import Device
from isingviz.annealer.response import responses_of
from isingviz.annealer.runs import Run, measure
from isingviz.annealer.wiring import IsingProblem, Wiring
from isingviz.base.errors import InputError
from isingviz.io.bqm import energies_of

BLIND_SPOT = (
    "The test is blind to constant biases, which change the distribution without changing how it "
    "responds, so passing does not show that the chip is unbiased. It sees gains that differ "
    "between terms, and a beta that depends on the input."
)
_SIGNIFICANCE = 0.01  # the share of thermal chips that may fail
_FEWEST_CALLS = 8  # at each scale, since the errors come from the scatter between calls
_CHECKERBOARD_COUPLING = 1.0
_CHECKERBOARD_FIELD = 2.0


@dataclass(frozen=True)
class Fluctuations:
    """What `fluctuation_test` found.

    Attributes:
        table: midway between each two scales, the `ratio` of the energy's response to beta times
            its variance, which is 1 for a thermal chip, and its `stderr`.
        beta: the one that was used.
        p_value: of the hypothesis that all ratios are 1.
        caveats: sentences to read before trusting the result.
    """

    table: pd.DataFrame
    beta: float
    p_value: float
    caveats: list[str]

    @property
    def passed(self) -> bool:
        return self.p_value > _SIGNIFICANCE


class _Cumulants(NamedTuple):
    """Of the energy, with a row for each pass over the scales and a column for each scale."""

    mean: np.ndarray
    variance: np.ndarray
    third: np.ndarray


def checkerboard(sampler: dimod.Sampler, *, fields: bool = False, n_qubits: int = 32) -> dimod.BQM:
    """A problem on a patch of the chip, with couplings of +1, whose ground state alternates.

    Args:
        sampler: any structured dimod sampler.
        fields: whether to add fields of ±2, which favour one of the two ground states.
        n_qubits: the size of the patch.
    """
    whole = Wiring.of(sampler)
    ground_state = _alternating_patch(whole, n_qubits)
    couplings = {
        (one, other): _CHECKERBOARD_COUPLING
        for one, other in whole.within(ground_state).couplers
        if ground_state[one] != ground_state[other]
    }
    field = _CHECKERBOARD_FIELD if fields else 0.0
    linear = {qubit: -field * spin for qubit, spin in ground_state.items()}
    return dimod.BQM.from_ising(linear, couplings)


def _alternating_patch(wiring: Wiring, n_qubits: int) -> dict[Hashable, int]:
    """The qubits nearest to the first, with spins that alternate with their distance from it."""
    graph = wiring.graph()
    largest_component = max(nx.connected_components(graph), key=len)
    layers = nx.bfs_layers(graph, min(largest_component))
    spins = [
        (wiring.qubits[position], (-1) ** distance)
        for distance, layer in enumerate(layers)
        for position in layer
    ]
    return dict(spins[:n_qubits])


def fluctuation_test(
    sampler: dimod.Sampler,
    problem: IsingProblem | None = None,
    *,
    scales: ArrayLike = (0.0, 0.01, 0.02, 0.03, 0.04),
    reads: int = 20_000,
    beta: float | None = None,
    parameters: Mapping[str, Any] | None = None,
    cancel: threading.Event | None = None,
) -> Fluctuations:
    """Test whether one temperature explains how a problem's energy responds to its scale.

    Args:
        sampler: any structured dimod sampler.
        problem: a BQM or (h, J); by default the `checkerboard`.
        scales: the factors on the problem that are run; at least two.
        reads: at each scale.
        beta: by default that of the couplers, learned from the same reads.
        parameters: for every call, such as `{"annealing_time": 20}`.
        cancel: once set, the call raises `Cancelled`.
    """
    if problem is None:
        problem = checkerboard(sampler)
    wiring = Wiring.of(sampler, problem)
    grid = np.unique(np.asarray(scales, float))
    if len(grid) < 2:
        raise InputError("The test needs at least two scales.")
    device = Device(sampler, wiring, parameters, cancel)
    cumulants, runs = _scan_scales(device, wiring.vector(problem), grid, reads)

    if beta:
        return _compare(cumulants, grid, beta, beta_stderr=0.0)
    couplers = responses_of(wiring, runs)["couplers"]
    if couplers.beta is None or couplers.stderr is None:
        raise InputError(
            "Beta is not identifiable from these reads: change the scales, or give `beta`."
        )
    return _compare(cumulants, grid, couplers.beta, couplers.stderr)


def _scan_scales(
    device: Device, vector: np.ndarray, scales: np.ndarray, reads: int
) -> tuple[_Cumulants, list[Run]]:
    """Pass over the scales several times, so that a slow drift touches them all alike."""
    wiring = device.wiring
    unscaled = wiring.problem(vector)
    call_sizes = device.split_reads(reads, _FEWEST_CALLS)
    cumulants = np.empty((len(_Cumulants._fields), len(call_sizes), len(scales)))
    runs = []
    for row, n_reads in enumerate(call_sizes):
        for column, scale in enumerate(scales):
            samples = device.read(scale * vector, n_reads)
            runs.append(measure(wiring, scale * vector, samples, cancel=device.cancel))
            energies = energies_of(unscaled, samples.spins)
            cumulants[:, row, column] = _first_cumulants(energies, samples.counts)
    return _Cumulants(*cumulants), runs


def _first_cumulants(values: np.ndarray, counts: np.ndarray) -> tuple[float, float, float]:
    mean = np.average(values, weights=counts)
    variance = np.average((values - mean) ** 2, weights=counts)
    third = np.average((values - mean) ** 3, weights=counts)
    return mean, variance, third


def _compare(
    cumulants: _Cumulants, scales: np.ndarray, beta: float, beta_stderr: float
) -> Fluctuations:
    """Set the response of the energy, over each step in scale, against the predicted one."""
    steps = np.diff(scales)
    observed = -np.diff(cumulants.mean) / steps
    predicted = _predicted_response(cumulants, steps, beta)
    mean_predicted = predicted.mean(axis=0)
    if not mean_predicted.all():
        raise InputError("The energy does not vary at some of these scales; use smaller ones.")

    # Each pass's share in the ratio of the means, to first order, so that its scatter is the error.
    by_step = 1 + (observed - predicted) / mean_predicted
    # Over the whole range of scales, the noise of the inner ones cancels.
    overall = np.average(by_step, axis=1, weights=steps * mean_predicted)
    by_pass = np.column_stack([by_step, overall])
    n_passes, n_tests = by_pass.shape
    ratios = by_pass.mean(axis=0)
    stderrs = np.hypot(by_pass.std(axis=0, ddof=1) / np.sqrt(n_passes), beta_stderr / beta)

    # Student's t, two-sided, with Bonferroni's correction.
    largest_t = np.abs((ratios - 1) / stderrs).max()
    p_value = min(1.0, 2 * n_tests * special.stdtr(n_passes - 1, -largest_t))
    midpoints = scales[:-1] + steps / 2
    table = pd.DataFrame({"scale": midpoints, "ratio": ratios[:-1], "stderr": stderrs[:-1]})
    return Fluctuations(table, beta, float(p_value), [BLIND_SPOT])


def _predicted_response(cumulants: _Cumulants, steps: np.ndarray, beta: float) -> np.ndarray:
    """Beta times the variance, averaged over each step.

    This is the trapezoid rule with Euler and Maclaurin's end correction, for which the slope of
    the variance is known: it is -beta times the third cumulant.
    """
    trapezoid = (cumulants.variance[:, 1:] + cumulants.variance[:, :-1]) / 2
    end_correction = beta * steps / 12 * np.diff(cumulants.third)
    return beta * (trapezoid + end_correction)
