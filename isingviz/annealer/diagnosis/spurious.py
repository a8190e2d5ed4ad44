"""Terms that no coupler carries: pairs of neighbours' neighbours, and triples."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import dimod
import numpy as np
import pandas as pd
from scipy import special

from isingviz.annealer.device import Device
from isingviz.annealer.diagnosis.off_graph import OffGraphTerms, TermScores
from isingviz.annealer.pooling import pool_lines, ratio
from isingviz.annealer.response import responses_of
from isingviz.annealer.runs import Run, measure
from isingviz.annealer.wiring import IsingProblem, Wiring
from isingviz.base.blas import serial_blas
from isingviz.base.errors import InputError
from isingviz.base.job import Job
from isingviz.base.seeds import Seed, generator
from isingviz.io.bqm import DIMOD_SIGN

_FEWEST_CALLS = 4  # two for each sign, so that the errors include the scatter between calls
_FAMILY_WISE_ERROR = 0.05  # the chance that a table calls any absent term significant
_GLASS_LOCAL_FIELD = 0.14  # the default problem's typical one, which a beta of 7 makes about 1
# A pair term has a cause other than the susceptibility, such as an idle qubit, if it exceeds what
# this susceptibility would give by this many standard errors. Real chips have -0.015 to -0.04.
_LARGEST_SUSCEPTIBILITY = 0.1
_OUTLIER_Z = 4


@dataclass(frozen=True)
class SpuriousTerms:
    """What `spurious_terms` found.

    Attributes:
        pairs, triples: tables with the `qubits`, the `effective` term, its `stderr`, and whether
            it is `significant`. `pairs` also has `paths`, the sum of J J' over the programmed
            paths of two couplers between its qubits.
        susceptibility, susceptibility_stderr: the slope of the pair terms against beta times
            `paths`, or None if the problem has no such paths.
    """

    pairs: pd.DataFrame
    triples: pd.DataFrame
    susceptibility: float | None
    susceptibility_stderr: float | None


@serial_blas()
def spurious_terms(
    sampler: dimod.Sampler,
    problem: IsingProblem | None = None,
    *,
    reads: int = 100_000,
    parameters: Mapping[str, Any] | None = None,
    seed: Seed = 0,
    cancel: threading.Event | None = None,
) -> SpuriousTerms:
    """Look for couplings between neighbours of neighbours, and for three-body terms.

    Half the calls have the couplings negated, which separates beta from the biases and keeps J J'.
    Significance allows for the number of terms tried, at 5% for each table.

    Args:
        sampler: any structured dimod sampler.
        problem: a BQM or (h, J); by default a weak spin glass on the whole chip.
        reads: in all.
        parameters: for every call, such as `{"annealing_time": 20}`.
        seed: of the default problem.
        cancel: once set, the call raises `Cancelled`.
    """
    wiring = Wiring.of(sampler, problem)
    device = Device(sampler, wiring, parameters, cancel)
    rng = generator(seed)
    vector = _weak_glass(device, rng) if problem is None else wiring.vector(problem)
    negated = vector * wiring.by_kind(field=1, coupler=-1)
    candidates = OffGraphTerms(wiring)

    runs = []
    scores = []
    for call, n_reads in enumerate(device.split_reads(reads, _FEWEST_CALLS, paired=True)):
        programmed = negated if call % 2 else vector
        samples = device.read(programmed, n_reads)
        run = measure(wiring, programmed, samples, cancel=cancel)
        runs.append(run)
        scores.append(candidates.scores(samples, run, Job(cancel=cancel)))
    pair_scores, triple_scores = zip(*scores, strict=True)

    pairs = _pooled_table(wiring, candidates.pairs, pair_scores)
    pairs["paths"] = _path_products(wiring, vector, candidates.pairs)
    pairs = pairs.dropna(ignore_index=True)
    if pairs.empty:
        raise InputError("Nothing is identifiable: the reads are too few or nearly frozen.")
    triples = _pooled_table(wiring, candidates.triples, triple_scores).dropna(ignore_index=True)
    susceptibility, stderr = _susceptibility(pairs, _mean_coupler_slope(wiring, runs))
    return SpuriousTerms(pairs, triples, susceptibility, stderr)


def _weak_glass(device: Device, rng: np.random.Generator) -> np.ndarray:
    """Couplings of one size and random signs, which are in range when negated too."""
    wiring = device.wiring
    if not len(wiring.pairs):
        return np.zeros(wiring.size)
    coupling = _GLASS_LOCAL_FIELD / np.sqrt(wiring.mean_degree)
    glass = wiring.by_kind(field=0.0, coupler=coupling) * rng.choice([-1, 1], wiring.size)
    largest = np.minimum(-device.low, device.high)
    return np.clip(glass, -largest, largest)


def _pooled_table(wiring: Wiring, terms: np.ndarray, calls: Sequence[TermScores]) -> pd.DataFrame:
    """A row for each candidate, pooled over the calls. Its error is NaN if none tells it."""
    scores = np.array([call.score for call in calls])
    weights = np.array([call.variance for call in calls])
    estimates = DIMOD_SIGN * ratio(scores, weights)
    pooled = pool_lines(np.zeros(scores.shape), estimates, weights)
    bonferroni_z = -special.ndtri(_FAMILY_WISE_ERROR / 2 / max(len(terms), 1))
    columns = {
        "qubits": [tuple(wiring.qubits[spin] for spin in term) for term in terms.tolist()],
        "effective": pooled.mean,
        "stderr": pooled.stderr,
        "significant": np.abs(pooled.mean) > bonferroni_z * pooled.stderr,
    }
    return pd.DataFrame(columns)


def _path_products(wiring: Wiring, vector: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """For each pair, the sum of J J' over the paths of two couplers that join it."""
    _, couplings = wiring.split(vector)
    matrix = wiring.matrix(couplings)
    return (matrix @ matrix)[pairs[:, 0], pairs[:, 1]]


def _mean_coupler_slope(wiring: Wiring, runs: Sequence[Run]) -> float:
    """The couplers' beta, however uncertain; 0 if no coupler tells it."""
    pooled = responses_of(wiring, runs)["couplers"].pooled
    return float(ratio(pooled.slope @ pooled.slope_weight, pooled.slope_weight.sum()))


def _susceptibility(pairs: pd.DataFrame, beta: float) -> tuple[float | None, float | None]:
    """The weighted slope through zero of the terms against beta J J', and its standard error."""
    induced = beta * pairs["paths"].to_numpy()
    effective = pairs["effective"].to_numpy()
    stderr = pairs["stderr"].to_numpy()
    largest_plausible = _LARGEST_SUSCEPTIBILITY * np.abs(induced) + _OUTLIER_Z * stderr
    is_used = (induced != 0) & (np.abs(effective) < largest_plausible)
    if beta <= 0 or np.count_nonzero(is_used) < 2:
        return None, None
    x = (induced / stderr)[is_used]
    y = (effective / stderr)[is_used]
    slope = float(x @ y / (x @ x))
    dispersion = max(1.0, float(np.var(y - slope * x)))
    return slope, float(np.sqrt(dispersion / (x @ x)))
