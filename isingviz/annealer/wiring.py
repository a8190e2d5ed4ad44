"""A chip's qubits and couplers, and problems on them as flat vectors."""

import math
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeAlias

import dimod
import networkx as nx
import numpy as np
from scipy import sparse

from isingviz.annealer.drawing import ChipDrawing, draw_chip
from isingviz.base.errors import InputError
from isingviz.io.bqm import ising_arrays

Coupler = tuple[Hashable, Hashable]
# A BQM, or the pair (h, J) of dicts that `sample_ising` takes.
IsingProblem: TypeAlias = dimod.BQM | tuple[Mapping[Any, float], Mapping[Any, float]]


class Wiring:
    """A working graph. Its *vectors* hold a field for each qubit, then a coupling for each pair.

    Attributes:
        qubits: their labels, sorted if they can be.
        pairs: the two ascending positions in `qubits` of each coupler, in sorted rows.
        size: the length of a vector.
        kinds: the slices of a vector that hold the "fields" and the "couplers".
        topology: as in a D-Wave sampler's properties, where it is known.
    """

    def __init__(
        self,
        qubits: Iterable[Hashable],
        couplers: Iterable[Coupler],
        topology: Mapping[str, Any] | None = None,
    ) -> None:
        self.qubits = _in_order(qubits)
        if not self.qubits:
            raise InputError("There are no qubits.")
        self.n_qubits = len(self.qubits)
        self._position_of = {qubit: position for position, qubit in enumerate(self.qubits)}
        self.pairs = _pairs_of(couplers, self._position_of)
        self.size = self.n_qubits + len(self.pairs)
        self.kinds = {
            "fields": slice(0, self.n_qubits),
            "couplers": slice(self.n_qubits, self.size),
        }
        self.topology = dict(topology) if topology else None

    @classmethod
    def of(cls, sampler: dimod.Sampler, problem: IsingProblem | None = None) -> "Wiring":
        """The sampler's working graph, or the part of it among the qubits of `problem`."""
        if not hasattr(sampler, "nodelist") or not hasattr(sampler, "edgelist"):
            raise InputError(
                "This needs a structured dimod sampler, with a nodelist and an edgelist, not "
                f"{type(sampler).__name__}."
            )
        whole = cls(sampler.nodelist, sampler.edgelist, sampler.properties.get("topology"))
        return whole if problem is None else whole.within(as_bqm(problem).variables)

    def within(self, qubits: Iterable[Hashable]) -> "Wiring":
        """These qubits, with every coupler among them."""
        positions = self.positions(qubits)
        is_inside = np.isin(self.pairs, positions).all(axis=1)
        return Wiring(
            [self.qubits[position] for position in positions],
            [self.couplers[row] for row in np.flatnonzero(is_inside)],
            self.topology,
        )

    @cached_property
    def couplers(self) -> list[Coupler]:
        return [(self.qubits[one], self.qubits[other]) for one, other in self.pairs.tolist()]

    @cached_property
    def terms(self) -> list[Hashable]:
        """The label of each entry of a vector."""
        return [*self.qubits, *self.couplers]

    @property
    def mean_degree(self) -> float:
        return 2 * len(self.pairs) / self.n_qubits

    @cached_property
    def drawing(self) -> ChipDrawing:
        return draw_chip(self.qubits, self.pairs, self.topology)

    def graph(self) -> nx.Graph:
        """The working graph, whose nodes are positions in `qubits`."""
        graph = nx.empty_graph(self.n_qubits)
        graph.add_edges_from(self.pairs.tolist())
        return graph

    def matrix(self, couplings: np.ndarray) -> sparse.csr_array:
        """The symmetric matrix of a value for each coupler."""
        shape = (self.n_qubits, self.n_qubits)
        upper = sparse.csr_array((couplings, tuple(self.pairs.T)), shape=shape)
        return upper + upper.T

    def positions(self, qubits: Iterable[Hashable]) -> np.ndarray:
        try:
            return np.array([self._position_of[qubit] for qubit in qubits], np.int64)
        except KeyError as error:
            raise InputError(f"Qubit {error} is not on the chip's working graph.") from None

    def entries(self, pairs: np.ndarray) -> np.ndarray:
        """Where these pairs of positions lie in a vector, or -1 for those without a coupler."""
        # Unlike the hashes of `find_terms`, these keys are sorted already, as `pairs` is.
        place_values = [self.n_qubits, 1]
        known = self.pairs @ place_values
        wanted = np.sort(pairs, axis=1) @ place_values
        rows = np.searchsorted(known, wanted)
        is_found = np.append(known, -1)[rows] == wanted
        return np.where(is_found, self.n_qubits + rows, -1)

    def by_kind(self, field: float | str, coupler: float | str) -> np.ndarray:
        """The vector with one value for all fields, and another for all couplers."""
        return np.repeat([field, coupler], [self.n_qubits, len(self.pairs)])

    def split(self, vector: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Views of a vector's fields and couplings."""
        return vector[: self.n_qubits], vector[self.n_qubits :]

    def vector(self, problem: IsingProblem | None) -> np.ndarray:
        """The vector of a problem. What it leaves out is zero, and None stands for H = 0."""
        vector = np.zeros(self.size)
        if problem is None:
            return vector
        bqm = as_bqm(problem)
        fields, pairs, couplings = ising_arrays(bqm)
        positions = self.positions(bqm.variables)
        entries = self.entries(positions[pairs])
        if (entries < 0).any():
            unwired = positions[pairs[entries < 0]]
            one, other = (self.qubits[position] for position in unwired[0])
            raise InputError(f"The chip has no working coupler between {one!r} and {other!r}.")
        vector[positions] = fields
        vector[entries] = couplings
        if not np.isfinite(vector).all():
            raise InputError("The problem's coefficients must be finite.")
        return vector

    def problem(self, vector: np.ndarray) -> dimod.BQM:
        fields, couplings = self.split(vector)
        quadratic = (*self.pairs.T, couplings)
        return dimod.BQM.from_numpy_vectors(
            fields, quadratic, offset=0.0, vartype="SPIN", variable_order=self.qubits
        )

    def by_label(self, vector: np.ndarray, kind: str) -> dict[Any, float]:
        """The "fields" or the "couplers" of a vector, without those that are NaN."""
        part = self.kinds[kind]
        labelled = zip(self.terms[part], vector[part].tolist(), strict=True)
        return {label: value for label, value in labelled if not math.isnan(value)}


def as_bqm(problem: IsingProblem) -> dimod.BQM:
    if isinstance(problem, tuple) and len(problem) == 2:
        return dimod.BQM.from_ising(*problem)
    if not hasattr(problem, "to_numpy_vectors"):
        raise InputError(
            f"A problem is a dimod BQM or a pair (h, J) of dicts, not {type(problem).__name__}."
        )
    return problem


def _in_order(qubits: Iterable[Any]) -> list[Hashable]:
    """Each label once, and sorted as far as the labels can be compared."""
    distinct = list(dict.fromkeys(qubits))
    with suppress(TypeError):
        distinct.sort()
    return distinct


def _pairs_of(couplers: Iterable[Coupler], position_of: Mapping[Hashable, int]) -> np.ndarray:
    try:
        ends = [(position_of[one], position_of[other]) for one, other in couplers]
    except KeyError as error:
        raise InputError(f"A coupler ends at {error}, which is no working qubit.") from None
    pairs = np.sort(np.array(ends, np.int64).reshape(-1, 2), axis=1)
    if (pairs[:, 0] == pairs[:, 1]).any():
        raise InputError("A coupler joins a qubit to itself.")
    return np.unique(pairs, axis=0)
