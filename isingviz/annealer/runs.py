"""Calls to a sampler, and the effective Hamiltonian that each one shows."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import dimod
import numpy as np

from isingviz.annealer.wiring import Wiring, limits
from isingviz.base.errors import InputError, require_count
from isingviz.base.job import Job
from isingviz.core.rows import Rows
from isingviz.core.samples import Samples
from isingviz.core.variable import binary_variables
from isingviz.inference.known_graph import fit_graph
from isingviz.io.bqm import SIGN, spins_of

MAX_READS = 100_000_000
_CELLS_IN_A_CALL = 2**27  # for samplers that state no limit
_MAX_STDERR = 0.25  # beyond this, a handful of reads set the term, and its law is far from normal


@dataclass(frozen=True)
class Run:
    """One call. A term that its reads cannot tell has the weight 0; the others, one over their shot variance."""

    input: np.ndarray
    estimate: np.ndarray
    weight: np.ndarray
    n_reads: int
    round: int = 0


class Device:
    """A sampler, called within its ranges and its read limit, and without `auto_scale`."""

    def __init__(
        self,
        sampler: Any,
        wiring: Wiring | None = None,
        parameters: dict[str, Any] | None = None,
        cancel: threading.Event | None = None,
    ) -> None:
        self.sampler, self.wiring, self.cancel = sampler, wiring or Wiring.of(sampler), cancel
        self.parameters = dict(parameters or {})
        # Samplers differ in whether they refuse, warn of or ignore what they do not know.
        for name in self.parameters.keys() - sampler.parameters.keys():
            raise InputError(f"The sampler has no parameter {name!r}.")
        if self.parameters.get("auto_scale"):
            raise InputError(
                "auto_scale would rescale each input by an unknown factor; leave it off."
            )
        own = {"auto_scale": False, "cancel": cancel}
        self.parameters |= {
            name: value for name, value in own.items() if name in sampler.parameters
        }
        self.low, self.high = limits(sampler, self.wiring)
        most = max(1, min(10_000, _CELLS_IN_A_CALL // self.wiring.n_qubits))
        self.read_limit = int(sampler.properties.get("num_reads_range", [1, most])[1])

    def shares(self, n_reads: int, least: int = 1, multiple: int = 1) -> list[int]:
        """The reads of each of at least `least` calls."""
        n_reads = require_count("reads", n_reads, least=least, most=MAX_READS)
        n_calls = -(-max(least, -(-n_reads // self.read_limit)) // multiple) * multiple
        return [n_reads // n_calls + (call < n_reads % n_calls) for call in range(n_calls)]

    def check(self, vector: np.ndarray) -> np.ndarray:
        for entry in np.flatnonzero((vector < self.low) | (vector > self.high))[:1]:
            raise InputError(
                f"The input {vector[entry]:g} for {self.wiring.terms[entry]!r} is outside the sampler's range, "
                f"{self.low[entry]:g} to {self.high[entry]:g}."
            )
        return vector

    def read(self, vector: np.ndarray, n_reads: int) -> Samples:
        Job(cancel=self.cancel).check()
        if isinstance(self.parameters.get("seed"), int):
            self.parameters["seed"] += 1  # calls with one seed would repeat their noise
        problem = self.wiring.problem(self.check(vector))
        return samples_of(
            self.sampler.sample(problem, num_reads=n_reads, **self.parameters), self.wiring
        )

    def run(self, vector: np.ndarray, n_reads: int, round: int = 0) -> Run:
        return measure(self.wiring, vector, self.read(vector, n_reads), round, self.cancel)

    def runs(self, vector: np.ndarray, n_reads: int, least: int = 4) -> Iterator[Run]:
        """Several calls, so that their scatter shows."""
        return (self.run(vector, share) for share in self.shares(n_reads, least))


def samples_of(reads: dimod.SampleSet, wiring: Wiring) -> Samples:
    rows = Rows(reads.record.num_occurrences.astype(np.int64), independent=True)
    return Samples.trusted(spins_of(reads, wiring.qubits), binary_variables(wiring.qubits), rows)


def measure(
    wiring: Wiring,
    vector: np.ndarray,
    samples: Samples,
    round: int = 0,
    cancel: threading.Event | None = None,
) -> Run:
    """The joint pseudo-likelihood fit on the hardware graph.

    A term's variance is that of its qubits' own fits. That is exact at weak coupling and a little wide
    otherwise, and unlike the sandwich it needs no second pass over the reads.
    """
    fit = fit_graph(samples, wiring.pairs, _MAX_STDERR, Job(cancel=cancel))
    return Run(vector, SIGN * fit.values, fit.precisions, samples.n_samples, round)
