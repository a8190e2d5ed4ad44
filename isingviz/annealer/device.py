"""Calls to a sampler, within its limits."""

import math
import threading
from collections.abc import Mapping
from numbers import Integral
from typing import Any

import dimod
import numpy as np

from isingviz.annealer.runs import Run, measure, samples_of
from isingviz.annealer.wiring import Wiring
from isingviz.base.errors import InputError, require_count
from isingviz.base.job import Job
from isingviz.core.samples import Samples

DWAVE_READ_LIMIT = 10_000  # in one call
_MAX_READS = 100_000_000  # a limit on one request, which is 10,000 such calls
_MAX_CELLS_IN_A_CALL = 2**27  # a limit on memory (128 MiB), for samplers that state none on reads
_UNLIMITED = (-np.inf, np.inf)


class Device:
    """A sampler, called within its ranges and its read limit, and without `auto_scale`.

    Every call that isingviz makes to a user's sampler goes through `read`.

    Args:
        sampler: any structured dimod sampler.
        wiring: the qubits and couplers to program.
        parameters: for every call.
        cancel: once it is set, the next call raises `Cancelled`.

    Attributes:
        low, high: the least and the largest vector that the sampler takes.
    """

    def __init__(
        self,
        sampler: dimod.Sampler,
        wiring: Wiring,
        parameters: Mapping[str, Any] | None = None,
        cancel: threading.Event | None = None,
    ) -> None:
        self.wiring = wiring
        self.cancel = cancel
        self.low, self.high = input_limits(sampler, wiring)
        self._sampler = sampler
        self._parameters = _call_parameters(sampler, parameters or {}, cancel)
        self._read_limit = _read_limit(sampler, wiring)

    def split_reads(self, n_reads: int, fewest_calls: int = 1, paired: bool = False) -> list[int]:
        """The reads of each call, as even as can be. With `paired`, the number of calls is even."""
        n_reads = require_count("reads", n_reads, least=fewest_calls, most=_MAX_READS)
        n_calls = max(fewest_calls, math.ceil(n_reads / self._read_limit))
        if paired:
            n_calls += n_calls % 2
        share, n_larger = divmod(n_reads, n_calls)
        return [share + 1] * n_larger + [share] * (n_calls - n_larger)

    def check(self, vector: np.ndarray) -> None:
        """Refuse an input outside the sampler's ranges."""
        outside = np.flatnonzero((vector < self.low) | (vector > self.high))
        if len(outside):
            entry = outside[0]
            raise InputError(
                f"The input {vector[entry]:g} for {self.wiring.terms[entry]!r} is outside the "
                f"sampler's range, {self.low[entry]:g} to {self.high[entry]:g}."
            )

    def clip(self, vector: np.ndarray) -> np.ndarray:
        """The nearest input within the sampler's ranges."""
        return np.clip(vector, self.low, self.high)

    def read(self, vector: np.ndarray, n_reads: int) -> Samples:
        """Call the sampler once."""
        Job(cancel=self.cancel).check()
        self.check(vector)
        seed = self._parameters.get("seed")
        if isinstance(seed, Integral):
            self._parameters["seed"] = int(seed) + 1  # calls with one seed would repeat their noise
        problem = self.wiring.problem(vector)
        reads = self._sampler.sample(problem, num_reads=n_reads, **self._parameters)
        return samples_of(reads, self.wiring)

    def run(self, vector: np.ndarray, n_reads: int, round: int = 0) -> Run:
        """Call the sampler once, and fit the reads."""
        samples = self.read(vector, n_reads)
        return measure(self.wiring, vector, samples, round=round, cancel=self.cancel)


def input_limits(sampler: dimod.Sampler, wiring: Wiring) -> tuple[np.ndarray, np.ndarray]:
    """The least and the largest vector that the sampler takes."""
    h_low, h_high = map(float, sampler.properties.get("h_range", _UNLIMITED))
    j_low, j_high = map(float, sampler.properties.get("j_range", _UNLIMITED))
    return wiring.by_kind(h_low, j_low), wiring.by_kind(h_high, j_high)


def _read_limit(sampler: dimod.Sampler, wiring: Wiring) -> int:
    if "num_reads_range" in sampler.properties:
        return int(sampler.properties["num_reads_range"][1])
    fitting_in_memory = max(1, _MAX_CELLS_IN_A_CALL // wiring.n_qubits)
    return min(DWAVE_READ_LIMIT, fitting_in_memory)


def _call_parameters(
    sampler: dimod.Sampler, given: Mapping[str, Any], cancel: threading.Event | None
) -> dict[str, Any]:
    """The user's parameters, with those of ours that the sampler takes."""
    known = sampler.parameters
    # Samplers differ in whether they refuse, warn of or ignore what they do not know.
    unknown = [name for name in given if name not in known]
    if unknown:
        raise InputError(f"The sampler has no parameter {unknown[0]!r}.")
    if given.get("auto_scale"):
        raise InputError("auto_scale would rescale each input by an unknown factor; leave it off.")
    parameters = dict(given)
    if "auto_scale" in known:
        parameters["auto_scale"] = False
    if "cancel" in known:
        parameters["cancel"] = cancel
    return parameters
