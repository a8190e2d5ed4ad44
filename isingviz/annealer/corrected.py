"""A chip with a calibration's corrections applied."""

import warnings
from collections.abc import Callable, Hashable
from typing import Any

import dimod
import numpy as np

from isingviz.annealer.runs import Device
from isingviz.annealer.wiring import Pair, Wiring
from isingviz.io.bqm import sampleset_of


class CorrectedSampler(dimod.ComposedSampler, dimod.Structured):
    """Programs the whole chip, since the biases of unused couplers need undoing too. Large jobs are split."""

    def __init__(
        self, child: Any, wiring: Wiring, correct: Callable[[np.ndarray], np.ndarray]
    ) -> None:
        self._child, self._wiring, self._correct = child, wiring, correct

    @property
    def children(self) -> list[Any]:
        return [self._child]

    @property
    def nodelist(self) -> list[Hashable]:
        return self._wiring.qubits

    @property
    def edgelist(self) -> list[Pair]:
        return self._wiring.couplers

    @property
    def parameters(self) -> dict[str, Any]:
        return dict(self._child.parameters)

    @property
    def properties(self) -> dict[str, Any]:
        return dict(self._child.properties)

    def sample(self, bqm: dimod.BQM, *, num_reads: int = 1, **parameters: Any) -> dimod.SampleSet:
        device = Device(self._child, self._wiring, parameters, parameters.get("cancel"))
        wanted = self._correct(device.check(self._wiring.vector(bqm)))
        vector = np.clip(wanted, device.low, device.high)
        if clipped := int((vector != wanted).sum()):
            warnings.warn(
                f"{clipped:,} corrections were cut at the sampler's range; scale the problem down.",
                stacklevel=2,
            )
        calls, columns = (
            [device.read(vector, share) for share in device.shares(num_reads)],
            self._wiring.positions(bqm.variables),
        )
        spins = np.concatenate([call.spins.take(columns, axis=1) for call in calls])
        return sampleset_of(
            bqm, spins, np.concatenate([call.counts for call in calls]), clipped=clipped
        )
