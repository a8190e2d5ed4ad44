"""A chip with a calibration's corrections applied."""

import warnings
from collections.abc import Callable, Hashable
from typing import Any

import dimod
import numpy as np

from isingviz.annealer.device import Device
from isingviz.annealer.wiring import Coupler, Wiring
from isingviz.io.bqm import sampleset_of


class CorrectedSampler(dimod.ComposedSampler, dimod.Structured):
    """What `Calibration.sampler` gives.

    It programs the whole chip, since the biases of unused couplers need undoing too.
    """

    def __init__(
        self, child: dimod.Sampler, wiring: Wiring, correct: Callable[[np.ndarray], np.ndarray]
    ) -> None:
        self._child = child
        self._wiring = wiring
        self._correct = correct

    @property
    def children(self) -> list[dimod.Sampler]:
        return [self._child]

    @property
    def nodelist(self) -> list[Hashable]:
        return self._wiring.qubits

    @property
    def edgelist(self) -> list[Coupler]:
        return self._wiring.couplers

    @property
    def parameters(self) -> dict[str, Any]:
        return dict(self._child.parameters)

    @property
    def properties(self) -> dict[str, Any]:
        return dict(self._child.properties)

    def sample(self, bqm: dimod.BQM, *, num_reads: int = 1, **parameters: Any) -> dimod.SampleSet:
        """Reads of a problem. `info["clipped"]` counts the corrections that were out of range.

        Args:
            bqm: a problem on the chip's working graph.
            num_reads: any number; they are split among as many calls as the chip needs.
            parameters: the chip's own, for every call.
        """
        device = Device(self._child, self._wiring, parameters, parameters.get("cancel"))
        wanted = self._wiring.vector(bqm)
        device.check(wanted)
        corrected = self._correct(wanted)
        programmed = device.clip(corrected)
        n_clipped = int(np.count_nonzero(programmed != corrected))
        if n_clipped:
            warnings.warn(
                f"{n_clipped:,} corrections were cut at the sampler's range; scale the problem "
                "down.",
                stacklevel=2,
            )

        calls = [device.read(programmed, n_reads) for n_reads in device.split_reads(num_reads)]
        columns = self._wiring.positions(bqm.variables)
        spins = np.concatenate([call.spins.take(columns, axis=1) for call in calls])
        counts = np.concatenate([call.counts for call in calls])
        return sampleset_of(bqm, spins, counts=counts, info={"clipped": n_clipped})
