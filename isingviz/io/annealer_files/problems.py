"""Programmed problems, in dimod's JSON and in bqpjson."""

import json

import dimod
import numpy as np

from isingviz.io.files import FilePath, atomic
from isingviz.io.saved.documents import JsonObject, as_label, foreign_document, read_json
from isingviz.io.suffixes import JSON

_BQPJSON_VARTYPES = {"spin": "SPIN", "boolean": "BINARY"}
_BQPJSON_HEADER = ("version", "id", "metadata")


def read_problem(source: FilePath) -> dimod.BQM:
    """A programmed problem, from dimod's JSON or bqpjson."""
    with foreign_document(source, "a problem in dimod JSON or bqpjson") as document:
        return parse_problem(document)


def write_problem(problem: dimod.BQM, path: FilePath, *, like: FilePath | None = None) -> None:
    """Write a problem as dimod's JSON.

    Args:
        problem: what to write.
        path: the file to write or replace.
        like: the file of another problem. If that is bqpjson, so is this, with the same metadata.
    """
    example = {} if like is None else read_json(like)
    if "variable_ids" in example:
        header = {key: example[key] for key in _BQPJSON_HEADER if key in example}
        document = header | _to_bqpjson(problem)
    else:
        document = problem.to_serializable()
    with atomic(path, JSON) as temporary:
        temporary.write_text(json.dumps(document))


def parse_problem(document: JsonObject) -> dimod.BQM:
    """The problem in a document of either format."""
    if document.get("type") == "BinaryQuadraticModel":
        problem = _from_dimod(document)
    else:
        problem = _from_bqpjson(document)
    if not np.isfinite([*problem.linear.values(), *problem.quadratic.values()]).all():
        raise ValueError("a coefficient is not a finite number")
    return problem


def _from_dimod(document: JsonObject) -> dimod.BQM:
    """Through the checked constructor, since dimod's own reader trusts the indices in the file."""
    labels = list(map(as_label, document["variable_labels"]))
    couplers = zip(
        document["quadratic_head"],
        document["quadratic_tail"],
        document["quadratic_biases"],
        strict=True,
    )
    linear = dict(zip(labels, document["linear_biases"], strict=True))
    quadratic = {(labels[head], labels[tail]): value for head, tail, value in couplers}
    return dimod.BQM(linear, quadratic, document["offset"], document["variable_type"])


def _from_bqpjson(document: JsonObject) -> dimod.BQM:
    problem = dimod.BQM(_BQPJSON_VARTYPES[document["variable_domain"]])
    problem.add_linear_from((qubit, 0.0) for qubit in document["variable_ids"])
    problem.add_linear_from((term["id"], term["coeff"]) for term in document["linear_terms"])
    problem.add_quadratic_from(
        (term["id_tail"], term["id_head"], term["coeff"]) for term in document["quadratic_terms"]
    )
    problem.offset = document["offset"]
    problem.scale(document["scale"])
    return problem


def _to_bqpjson(problem: dimod.BQM) -> JsonObject:
    ising = problem.change_vartype("SPIN", inplace=False)
    return {
        "variable_domain": "spin",
        "scale": 1.0,
        "offset": ising.offset,
        "variable_ids": list(ising.variables),
        "linear_terms": [{"id": qubit, "coeff": value} for qubit, value in ising.linear.items()],
        "quadratic_terms": [
            {"id_tail": min(pair), "id_head": max(pair), "coeff": value}
            for pair, value in ising.quadratic.items()
        ],
    }
