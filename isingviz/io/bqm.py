"""The one adapter that knows dimod's sign: there P ~ exp(-beta E), and here P ~ exp(+sum g phi)."""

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

SIGN = -1.0  # turns a learned coefficient into an energy, and back


def from_bqm(bqm: dimod.BQM, beta: float = 1.0) -> Model:
    """The model of the problem's Boltzmann distribution, with its spins in the problem's order."""
    labels = list(bqm.variables)
    fields, (heads, tails, couplings), _ = bqm.change_vartype(
        "SPIN", inplace=False
    ).to_numpy_vectors(labels)
    members = pairwise_members(
        np.arange(len(labels)), np.sort(np.column_stack([heads, tails]), axis=1)
    )
    values = SIGN * beta * np.concatenate([fields, couplings]).astype(float)
    return Model.from_members(members, values, len(labels), names=labels)


def to_bqm(result: Model | Fit) -> dimod.BQM:
    """The problem whose Boltzmann distribution at beta = 1 is the model."""
    model = result.model if isinstance(result, Fit) else result
    if model.order > 2:
        raise InputError("A BQM holds pairs only, and this model has larger terms.")
    pairs = model.with_terms(model.orders == 2)
    quadratic = (pairs.members[:, 0], pairs.members[:, 1], SIGN * pairs.values)
    return dimod.BQM.from_numpy_vectors(
        SIGN * model.h, quadratic, 0.0, "SPIN", variable_order=model.names
    )


def spins_of(sampleset: dimod.SampleSet, labels: Sequence[Hashable]) -> np.ndarray:
    """The +-1 columns of these labels; samplers return columns in any order."""
    place = {label: column for column, label in enumerate(sampleset.variables)}
    if missing := [label for label in labels if label not in place]:
        raise InputError(
            f"The reads lack {len(missing):,} of the problem's qubits, such as {missing[0]!r}."
        )
    columns, values = (
        np.array([place[label] for label in labels], np.int64),
        sampleset.record.sample,
    )
    in_order = np.array_equal(columns, np.arange(len(columns)))
    spins = np.ascontiguousarray(
        values[:, : len(columns)] if in_order else values.take(columns, axis=1), np.int8
    )
    return spins if sampleset.vartype is dimod.SPIN else 2 * spins - 1


def sampleset_of(
    bqm: dimod.BQM,
    spins: np.ndarray,
    counts: np.ndarray | None = None,
    *,
    threads: int | None = None,
    **info: Any,
) -> dimod.SampleSet:
    """Rows of +-1 in the problem's order, with their energies. dimod's own are ten times slower to compute."""
    energy = np.full(len(spins), float(bqm.change_vartype("SPIN", inplace=False).offset))
    if bqm.num_variables:
        energy += SIGN * row_sums(from_bqm(bqm), spins, Job(threads))
    values = spins if bqm.vartype is dimod.SPIN else (spins + 1) // 2
    return dimod.SampleSet.from_samples(
        (values, list(bqm.variables)),
        bqm.vartype,
        energy,
        info,
        num_occurrences=counts,
        sort_labels=False,
    )
