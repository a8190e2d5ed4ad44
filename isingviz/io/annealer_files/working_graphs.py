"""The qubits and couplers that work on a real chip."""

from collections.abc import Hashable
from typing import Any, NamedTuple

from isingviz.io.annealer_files.problems import parse_problem
from isingviz.io.files import FilePath
from isingviz.io.saved.documents import JsonObject, as_label, foreign_document

_KEPT_PROPERTIES = ("topology", "h_range", "j_range", "num_reads_range")
_CHIMERA_SHORE = 4  # qubits on each side of a unit cell


class WorkingGraph(NamedTuple):
    """`properties` has the topology and ranges, as a D-Wave sampler would, where the file tells."""

    qubits: list[Hashable]
    couplers: list[tuple[Hashable, Hashable]]
    properties: dict[str, Any]


def read_working_graph(source: FilePath) -> WorkingGraph:
    """From a solver's properties, or from the qubits and couplers that a problem uses."""
    with foreign_document(source, "a solver's properties or a problem") as document:
        if "qubits" in document:
            return _of_solver(document)
        return _of_problem(document)


def _of_solver(document: JsonObject) -> WorkingGraph:
    return WorkingGraph(
        qubits=list(map(as_label, document["qubits"])),
        couplers=[(as_label(one), as_label(other)) for one, other in document["couplers"]],
        properties={key: document[key] for key in _KEPT_PROPERTIES if key in document},
    )


def _of_problem(document: JsonObject) -> WorkingGraph:
    problem = parse_problem(document)
    properties = {}
    size = document.get("metadata", {}).get("chimera_degree")
    if size:
        properties["topology"] = {"type": "chimera", "shape": [size, size, _CHIMERA_SHORE]}
    return WorkingGraph(list(problem.variables), list(problem.quadratic), properties)
