"""The effective Hamiltonian of one input."""

from collections.abc import Mapping
from typing import Any

import dimod
import numpy as np
import pandas as pd

from isingviz.annealer.device import Device
from isingviz.annealer.response import responses_of
from isingviz.annealer.wiring import IsingProblem, Wiring

_FEWEST_CALLS = 4  # so that the errors include the scatter between calls


def effective_hamiltonian(
    sampler: dimod.Sampler,
    problem: IsingProblem | None = None,
    *,
    reads: int = 40_000,
    parameters: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """What a chip really samples when it is given a problem.

    Args:
        sampler: any structured dimod sampler.
        problem: a BQM or (h, J), whose qubits are measured; by default the whole chip at H = 0.
        reads: in all.
        parameters: for every call, such as `{"annealing_time": 20}`.

    Returns:
        A row for each field and coupler: its `kind` and `term`, its `input`, and its `effective`
        value with a `stderr`, which are NaN if it is frozen.
    """
    wiring = Wiring.of(sampler, problem)
    vector = wiring.vector(problem)
    device = Device(sampler, wiring, parameters)
    runs = [device.run(vector, n_reads) for n_reads in device.split_reads(reads, _FEWEST_CALLS)]
    pooled = [response.pooled for response in responses_of(wiring, runs).values()]
    effective = [np.where(lines.is_measured, lines.mean, np.nan) for lines in pooled]
    columns = {
        "kind": wiring.by_kind("field", "coupler"),
        "term": wiring.terms,
        "input": vector,
        "effective": np.concatenate(effective),
        "stderr": np.concatenate([lines.stderr for lines in pooled]),
    }
    return pd.DataFrame(columns)
