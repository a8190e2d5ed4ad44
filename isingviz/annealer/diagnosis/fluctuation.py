"""The fluctuation test: at one temperature, the energy falls with the input's scale as fast as it varies."""

import threading
from dataclasses import dataclass
from typing import Any

import dimod
import networkx as nx
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from isingviz.annealer.calibration import Calibration
from isingviz.annealer.runs import Device, measure
from isingviz.annealer.wiring import Wiring, as_bqm
from isingviz.base.errors import InputError
from isingviz.base.job import Job
from isingviz.io.bqm import SIGN, from_bqm
from isingviz.sampling.energies import row_sums

BLIND_SPOT = (
    "The test is blind to constant biases, which change the distribution without changing how it responds, so "
    "passing does not show that the chip is unbiased. It sees gains that differ between terms, and a beta that "
    "depends on the input."
)


@dataclass(frozen=True)
class Fluctuations:
    """`table` has, between each two scales, the `ratio` of the energy's response to beta times its variance."""

    table: pd.DataFrame
    beta: float
    p_value: float
    caveats: list[str]

    @property
    def passed(self) -> bool:
        return self.p_value > 0.01


def checkerboard(sampler: Any, *, fields: bool = False, n_qubits: int = 32) -> dimod.BQM:
    """A patch whose ground state is a checkerboard: couplings of +1, and if asked, fields of ±2 that favour it."""
    whole = Wiring.of(sampler)
    graph = whole.graph()
    patch = nx.bfs_layers(graph, min(max(nx.connected_components(graph), key=len)))
    sides = dict(
        [
            (whole.qubits[qubit], (-1) ** depth)
            for depth, layer in enumerate(patch)
            for qubit in layer
        ][:n_qubits]
    )
    couplings = {
        (one, other): 1.0
        for one, other in whole.within(sides).couplers
        if sides[one] != sides[other]
    }
    return dimod.BQM.from_ising(
        {qubit: -2.0 * side * fields for qubit, side in sides.items()}, couplings
    )


def fluctuation_test(
    sampler: Any,
    problem: Any = None,
    *,
    scales: ArrayLike = (0.0, 0.01, 0.02, 0.03, 0.04),
    reads: int = 20_000,
    beta: float | None = None,
    parameters: dict[str, Any] | None = None,
    cancel: threading.Event | None = None,
) -> Fluctuations:
    """Test -d<H>/d(scale) = beta Var(H) for `problem`, by default the checkerboard, with `reads` at each scale.

    `beta` is by default that of the couplers, learned from the same reads.
    """
    problem = checkerboard(sampler) if problem is None else as_bqm(problem)
    wiring, grid = (
        Wiring.of(sampler).within(problem.variables),
        np.unique(np.asarray(scales, float)),
    )
    if len(grid) < 2:
        raise InputError("The test needs at least two scales.")
    device, vector = Device(sampler, wiring, parameters, cancel), wiring.vector(problem)
    model, shares, runs = from_bqm(wiring.problem(vector)), device.shares(reads, 8), []
    cumulants = np.empty((3, len(shares), len(grid)))
    for call, share in enumerate(shares):
        for step, scale in enumerate(grid):
            samples = device.read(scale * vector, share)
            runs.append(measure(wiring, scale * vector, samples))
            energy = SIGN * row_sums(model, samples.spins, Job())
            mean = np.average(energy, weights=samples.counts)
            cumulants[:, call, step] = (
                mean,
                *(np.average((energy - mean) ** k, weights=samples.counts) for k in (2, 3)),
            )
    learned = Calibration(wiring, vector, runs)
    if not (used := beta or learned.beta):
        raise InputError(
            "Beta is not identifiable from these reads: change the scales, or give `beta`."
        )

    # The variance integrated over each step, with the end correction that its slope, -beta * skew, allows.
    means, variances, skews = cumulants
    steps = np.diff(grid)
    predicted = used * (variances[:, 1:] + variances[:, :-1]) / 2 + used**2 * steps / 12 * np.diff(
        skews
    )
    if not predicted.mean(axis=0).all():
        raise InputError("The energy does not vary at some of these scales; use smaller ones.")
    by_call = (
        -np.diff(means) / steps / predicted.mean(axis=0) - predicted / predicted.mean(axis=0) + 1
    )
    ratios, errors = by_call.mean(axis=0), by_call.std(axis=0, ddof=1) / np.sqrt(len(shares))
    errors = np.hypot(errors, 0 if beta else (learned.beta_stderr or 0) / used)
    # Each step, and all of them together, in which the noise of the inner scales cancels.
    whole = np.average(by_call, axis=1, weights=steps * predicted.mean(axis=0))
    error = np.hypot(
        whole.std(ddof=1) / np.sqrt(len(shares)), 0 if beta else (learned.beta_stderr or 0) / used
    )
    scores = np.abs(np.append((ratios - 1) / errors, (whole.mean() - 1) / error))
    p_value = min(1.0, 2 * len(scores) * special.stdtr(len(shares) - 1, -scores.max()))
    table = pd.DataFrame({"scale": grid[:-1] + steps / 2, "ratio": ratios, "stderr": errors})
    return Fluctuations(table, used, float(p_value), [BLIND_SPOT])
