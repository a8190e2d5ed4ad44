"""A chip's qubits and couplers, and problems on them as flat vectors."""

from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

import dimod
import networkx as nx
import numpy as np
from scipy import sparse

from isingviz.base.errors import InputError, require_count
from isingviz.core.model import Model
from isingviz.core.terms import pairwise_members
from isingviz.models.layouts import fitted, layout_of

TOPOLOGIES = {"chimera": 32, "pegasus": 16, "zephyr": 15}  # and the largest size of each
Pair = tuple[Hashable, Hashable]


class Drawing(NamedTuple):
    """Positions within the square from -1 to 1. `dead_couplers` has the two ends of each."""

    qubits: np.ndarray
    dead_labels: list[Hashable]
    dead_qubits: np.ndarray
    dead_couplers: np.ndarray


class Wiring:
    """A vector holds a field for each of `qubits`, then a coupling for each of `pairs` of their positions."""

    def __init__(
        self,
        qubits: Iterable[Hashable],
        couplers: Iterable[Pair],
        topology: Mapping[str, Any] | None = None,
    ) -> None:
        self.qubits: list[Any] = list(dict.fromkeys(qubits))
        with suppress(TypeError):
            self.qubits.sort()
        if not self.qubits:
            raise InputError("There are no qubits.")
        self.n_qubits, self.topology = len(self.qubits), topology and dict(topology)
        self.place = {qubit: place for place, qubit in enumerate(self.qubits)}
        try:
            ends = np.array(
                [(self.place[one], self.place[other]) for one, other in couplers], np.int64
            )
        except KeyError as error:
            raise InputError(f"A coupler ends at {error}, which is no working qubit.") from None
        self.pairs = np.unique(np.sort(ends.reshape(-1, 2), axis=1), axis=0)
        if (self.pairs[:, 0] == self.pairs[:, 1]).any():
            raise InputError("A coupler joins a qubit to itself.")
        self.members = pairwise_members(np.arange(self.n_qubits), self.pairs)
        self.size = len(self.members)
        self.kinds = {
            "fields": slice(0, self.n_qubits),
            "couplers": slice(self.n_qubits, self.size),
        }

    @classmethod
    def of(cls, sampler: Any) -> "Wiring":
        if not hasattr(sampler, "nodelist") or not hasattr(sampler, "edgelist"):
            raise InputError(
                f"This needs a structured dimod sampler, with a nodelist and an edgelist, not {type(sampler).__name__}."
            )
        return cls(sampler.nodelist, sampler.edgelist, sampler.properties.get("topology"))

    def within(self, qubits: Iterable[Hashable]) -> "Wiring":
        """These qubits, with every coupler among them."""
        chosen = dict.fromkeys(qubits)
        self.positions(chosen)
        return Wiring(
            chosen,
            (pair for pair in self.couplers if pair[0] in chosen and pair[1] in chosen),
            self.topology,
        )

    @cached_property
    def couplers(self) -> list[Pair]:
        return [(self.qubits[one], self.qubits[other]) for one, other in self.pairs.tolist()]

    @cached_property
    def terms(self) -> list[Hashable]:
        """The label of each entry of a vector."""
        return [*self.qubits, *self.couplers]

    def graph(self) -> nx.Graph:
        """With positions for nodes."""
        graph = nx.empty_graph(self.n_qubits)
        graph.add_edges_from(self.pairs.tolist())
        return graph

    def matrix(self, couplings: np.ndarray) -> sparse.csr_array:
        """Symmetric, from a value for each coupler."""
        upper = sparse.csr_array(
            (couplings, tuple(self.pairs.T)), shape=(self.n_qubits, self.n_qubits)
        )
        return upper + upper.T

    def positions(self, qubits: Iterable[Hashable]) -> np.ndarray:
        try:
            return np.array([self.place[qubit] for qubit in qubits], np.int64)
        except KeyError as error:
            raise InputError(f"Qubit {error} is not on the chip's working graph.") from None

    def entries(self, pairs: np.ndarray) -> np.ndarray:
        """Where these pairs of positions lie in a vector, or -1."""
        keys, known = np.sort(pairs, axis=1) @ [self.n_qubits, 1], self.pairs @ [self.n_qubits, 1]
        found = np.searchsorted(known, keys)
        return np.where(np.append(known, -1)[found] == keys, self.n_qubits + found, -1)

    def vector(self, problem: Any) -> np.ndarray:
        """Of a BQM or an (h, J) pair. What the problem leaves out is zero."""
        bqm = as_bqm(problem).change_vartype("SPIN", inplace=False)
        labels = list(bqm.variables)
        fields, (heads, tails, couplings), _ = bqm.to_numpy_vectors(labels)
        places, result = self.positions(labels), np.zeros(self.size)
        entries = self.entries(places[np.column_stack([heads, tails])])
        for k in np.flatnonzero(entries < 0)[:1]:
            raise InputError(
                f"The chip has no working coupler between {labels[heads[k]]!r} and {labels[tails[k]]!r}."
            )
        result[places], result[entries] = fields, couplings
        if not np.isfinite(result).all():
            raise InputError("The problem's coefficients must be finite.")
        return result

    def problem(self, vector: np.ndarray) -> dimod.BQM:
        fields, couplings = np.split(vector, [self.n_qubits])
        return dimod.BQM.from_numpy_vectors(
            fields, (*self.pairs.T, couplings), 0.0, "SPIN", variable_order=self.qubits
        )

    def by_label(self, vector: np.ndarray, kind: str) -> dict[Any, float]:
        """The fields or the couplers of a vector, without those that are NaN."""
        labelled = zip(self.terms[self.kinds[kind]], vector[self.kinds[kind]].tolist(), strict=True)
        return {label: value for label, value in labelled if value == value}

    @cached_property
    def drawing(self) -> Drawing:
        """The unit-cell layout where the topology is known, with what is dead amid the working qubits."""
        whole = self.topology and perfect_graph(
            self.topology.get("type"), self.topology.get("shape")
        )
        if not whole or not all(qubit in whole for qubit in self.qubits):
            points = layout_of(
                Model.from_members(self.members, np.ones(self.size), self.n_qubits).network()
            )
            return Drawing(points, [], np.empty((0, 2)), np.empty((0, 2, 2)))
        import dwave.graphs

        layout = getattr(dwave.graphs, f"{whole.graph['family']}_layout")(whole)
        working = np.array([layout[qubit] for qubit in self.qubits])
        low, high = working.min(axis=0) - 1e-9, working.max(axis=0) + 1e-9
        dead = [
            q
            for q in whole
            if q not in self.place and (low <= layout[q]).all() and (layout[q] <= high).all()
        ]
        points = fitted(np.array([*working, *(layout[qubit] for qubit in dead)]))
        pairs = self.positions(
            qubit for pair in whole.subgraph(self.qubits).edges for qubit in pair
        ).reshape(-1, 2)
        return Drawing(
            points[: self.n_qubits],
            dead,
            points[self.n_qubits :],
            points[pairs[self.entries(pairs) < 0]],
        )


def perfect_graph(kind: Any, shape: Any) -> nx.Graph | None:
    """The graph of a topology without defects, or None if that topology is unknown."""
    if (
        kind not in list(TOPOLOGIES)
        or not isinstance(shape, list | tuple)
        or not 0 < len(shape) <= 3
    ):
        return None
    import dwave.graphs  # slow to import

    sizes = [
        require_count(f"The size of a {kind} chip", size, most=TOPOLOGIES[kind]) for size in shape
    ]
    return getattr(dwave.graphs, f"{kind}_graph")(
        *sizes[: {"chimera": 3, "pegasus": 1, "zephyr": 2}[kind]]
    )


def limits(sampler: Any, wiring: Wiring) -> tuple[np.ndarray, np.ndarray]:
    """The least and the largest vector that the sampler takes."""
    ranges = [sampler.properties.get(name, [-np.inf, np.inf]) for name in ("h_range", "j_range")]
    low, high = np.repeat(np.array(ranges, float), [wiring.n_qubits, len(wiring.pairs)], axis=0).T
    return low, high


def as_bqm(problem: Any) -> dimod.BQM:
    if isinstance(problem, tuple) and len(problem) == 2:
        return dimod.BQM.from_ising(*problem)
    if not hasattr(problem, "to_numpy_vectors"):
        raise InputError(
            f"A problem is a dimod BQM or a pair (h, J) of dicts, not {type(problem).__name__}."
        )
    return problem
