"""The effective Hamiltonian that the reads of one call show."""

import threading
from dataclasses import dataclass

import dimod
import numpy as np

from isingviz.annealer.wiring import Wiring
from isingviz.base.job import Job
from isingviz.core.rows import Rows
from isingviz.core.samples import Samples
from isingviz.core.variable import binary_variables
from isingviz.inference.known_graph import fit_graph
from isingviz.io.bqm import DIMOD_SIGN, spins_of

_LARGEST_STDERR = 0.25  # beyond it, a handful of reads set the term, and its law is far from normal


@dataclass(frozen=True)
class Run:
    """One call to a sampler. The arrays are vectors of its `Wiring`.

    Attributes:
        input: what was programmed.
        estimate: the effective Hamiltonian.
        weight: one over the shot-noise variance of each estimate, or 0 where the reads cannot tell.
        n_reads: how many the call returned.
        round: the round of calibration that it belongs to, from 0.
    """

    input: np.ndarray
    estimate: np.ndarray
    weight: np.ndarray
    n_reads: int
    round: int = 0


def samples_of(reads: dimod.SampleSet, wiring: Wiring) -> Samples:
    """The reads, with their columns in the order of the wiring's qubits."""
    rows = Rows(reads.record.num_occurrences.astype(np.int64), independent=True)
    return Samples.trusted(spins_of(reads, wiring.qubits), binary_variables(wiring.qubits), rows)


def measure(
    wiring: Wiring,
    vector: np.ndarray,
    samples: Samples,
    *,
    round: int = 0,
    cancel: threading.Event | None = None,
) -> Run:
    """The joint pseudo-likelihood fit, on the hardware graph, of the reads of the input `vector`.

    A term's variance is that of its qubits' own fits. That is exact at weak coupling and a little
    wide otherwise, and unlike the sandwich it needs no second pass over the reads.
    """
    fit = fit_graph(samples, wiring.pairs, _LARGEST_STDERR, Job(cancel=cancel))
    return Run(
        input=vector,
        estimate=DIMOD_SIGN * fit.values,
        weight=fit.precisions,
        n_reads=samples.n_samples,
        round=round,
    )
