"""The one adapter that knows dimod's sign.

In dimod P ~ exp(-beta E), and here P ~ exp(+sum g phi).
"""

from collections.abc import Hashable, Sequence
from typing import Any

import dimod
import numpy as np

from isingviz.base.errors import InputError
from isingviz.base.job import Job
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.terms import pairwise_members
from isingviz.sampling.energies import row_sums

DIMOD_SIGN = -1.0  # turns a learned coefficient into an energy, and back


def from_bqm(bqm: dimod.BQM, beta: float = 1.0) -> Model:
    """The model of the problem's Boltzmann distribution, with its spins in the problem's order."""
    labels = list(bqm.variables)
    fields, pairs, couplings = ising_arrays(bqm)
    members = pairwise_members(np.arange(len(labels)), np.sort(pairs, axis=1))
    values = DIMOD_SIGN * beta * np.concatenate([fields, couplings]).astype(float)
    return Model.from_members(members, values, len(labels), names=labels)


def to_bqm(result: Model | Fit) -> dimod.BQM:
    """The problem whose Boltzmann distribution at beta = 1 is the model.

    Args:
        result: a model or a fit, of fields and pairs only.
    """
    model = Fit.of(result).model
    if model.order > 2:
        raise InputError("A BQM holds pairs only, and this model has larger terms.")
    pairs = model.with_terms(model.orders == 2)
    quadratic = (pairs.members[:, 0], pairs.members[:, 1], DIMOD_SIGN * pairs.values)
    return dimod.BQM.from_numpy_vectors(
        DIMOD_SIGN * model.h, quadratic, offset=0.0, vartype="SPIN", variable_order=model.names
    )


def ising_arrays(bqm: dimod.BQM) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The fields, the pairs of positions in `bqm.variables` and their couplings, for +-1 spins."""
    ising = bqm.change_vartype("SPIN", inplace=False)
    fields, (heads, tails, couplings), _ = ising.to_numpy_vectors(list(bqm.variables))
    return fields, np.column_stack([heads, tails]), couplings


def spins_of(sampleset: dimod.SampleSet, labels: Sequence[Hashable]) -> np.ndarray:
    """The +-1 columns of these labels; samplers return columns in any order."""
    column_of = {label: column for column, label in enumerate(sampleset.variables)}
    missing = [label for label in labels if label not in column_of]
    if missing:
        raise InputError(
            f"The reads lack {len(missing):,} of the problem's qubits, such as {missing[0]!r}."
        )
    columns = np.array([column_of[label] for label in labels], np.int64)
    if np.array_equal(columns, np.arange(len(columns))):
        values = sampleset.record.sample[:, : len(columns)]  # much faster than gathering them
    else:
        values = sampleset.record.sample.take(columns, axis=1)
    values = np.ascontiguousarray(values, np.int8)
    return values if sampleset.vartype is dimod.SPIN else 2 * values - 1


def energies_of(bqm: dimod.BQM, spins: np.ndarray, threads: int | None = None) -> np.ndarray:
    """The energy of each row of +-1, in the problem's order. dimod's own are ten times slower."""
    offset = float(bqm.change_vartype("SPIN", inplace=False).offset)
    if not bqm.num_variables:
        return np.full(len(spins), offset)
    return offset + DIMOD_SIGN * row_sums(from_bqm(bqm), spins, Job(threads))


def sampleset_of(
    bqm: dimod.BQM,
    spins: np.ndarray,
    *,
    counts: np.ndarray | None = None,
    info: dict[str, Any] | None = None,
    threads: int | None = None,
) -> dimod.SampleSet:
    """Rows of +-1 in the problem's order, as reads in its own coding, with their energies."""
    values = spins if bqm.vartype is dimod.SPIN else (spins + 1) // 2
    return dimod.SampleSet.from_samples(
        (values, list(bqm.variables)),
        vartype=bqm.vartype,
        energy=energies_of(bqm, spins, threads),
        info=info,
        num_occurrences=counts,
        sort_labels=False,
    )
