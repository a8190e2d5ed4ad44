"""Annealers' JSON files: problems (dimod, bqpjson), reads (dimod, dwisc) and working graphs."""

import json
import os
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import dimod
import numpy as np

from isingviz.base.errors import InputError
from isingviz.core.rows import checked_counts
from isingviz.io.files import FilePath, atomic
from isingviz.io.saved.documents import as_label, read_json


class WorkingGraph(NamedTuple):
    """`properties` are as a D-Wave sampler gives them: `topology`, and ranges where the file has them."""

    qubits: list[Hashable]
    couplers: list[tuple[Hashable, Hashable]]
    properties: dict[str, Any]


def read_problem(source: FilePath) -> dimod.BQM:
    """A programmed problem, from dimod's JSON or bqpjson."""
    with _document(source, "a problem in dimod JSON or bqpjson") as document:
        return _problem(document)


def read_reads(source: FilePath) -> dimod.SampleSet:
    """The reads of one run, from dimod's JSON or dwisc's."""
    with _document(source, "reads in dimod JSON or dwisc JSON") as document:
        if document.get("type") == "SampleSet":
            reads = dimod.SampleSet.from_serializable(document)
        else:
            # The counts are the truth: the file's num_reads is that of one call among several.
            values = np.array([solution["solution"] for solution in document["solutions"]])
            counts = np.array([solution["num_occurrences"] for solution in document["solutions"]])
            vartype, labels = "SPIN" if (values != 0).all() else "BINARY", document["variable_ids"]
            energies = [solution.get("energy", 0.0) for solution in document["solutions"]]
            info = {"arguments": document.get("solve_ising_args", {})}
            reads = dimod.SampleSet.from_samples(
                (values, labels), vartype, energies, info, counts, sort_labels=False
            )
        if not len(reads) or not np.isin(reads.record.sample, list(reads.vartype.value)).all():
            raise ValueError("there are no reads, or some are not binary")
        checked_counts(reads.record.num_occurrences, len(reads))
        return reads


def read_working_graph(source: FilePath) -> WorkingGraph:
    """From a solver's properties, or from the qubits and couplers that a problem uses."""
    with _document(source, "a solver's properties or a problem") as document:
        if "qubits" in document:
            kept = ("topology", "h_range", "j_range", "num_reads_range")
            couplers = [(as_label(one), as_label(other)) for one, other in document["couplers"]]
            properties = {name: document[name] for name in kept if name in document}
            return WorkingGraph(list(map(as_label, document["qubits"])), couplers, properties)
        problem, size = _problem(document), document.get("metadata", {}).get("chimera_degree")
        properties = {"topology": {"type": "chimera", "shape": [size, size, 4]}} if size else {}
        return WorkingGraph(list(problem.variables), list(problem.quadratic), properties)


def pair_runs(sources: Sequence[FilePath]) -> list[tuple[FilePath, FilePath]]:
    """Each file of reads with its problem: the only one, the one in the same place, or the last one before it."""
    holds_reads = [is_reads(read_json(source)) for source in sources]
    reads, problems = (
        [source for source, kind in zip(sources, holds_reads, strict=True) if kind == wanted]
        for wanted in (True, False)
    )
    if not reads or not problems:
        raise InputError(
            f"Both problems and their reads are needed, and these files hold no {'problem' if reads else 'reads'}."
        )
    apart = holds_reads in (sorted(holds_reads), sorted(holds_reads, reverse=True))
    if len(problems) == 1 or (
        len(problems) == len(reads) and (apart or holds_reads == [True, False] * len(reads))
    ):
        return list(zip(cycle(problems), reads))
    if apart or holds_reads[0]:
        raise InputError(
            "It is ambiguous which reads belong to which problem: put each problem before its reads."
        )
    return [
        (problems[holds_reads[:k].count(False) - 1], source)
        for k, source in enumerate(sources)
        if holds_reads[k]
    ]


def is_reads(document: dict[str, Any]) -> bool:
    # bqpjson may list solutions too.
    return document.get("type") == "SampleSet" or (
        "solutions" in document and "quadratic_terms" not in document
    )


def write_problem(
    problem: dimod.BQM, path: str | os.PathLike[str], *, like: FilePath | None = None
) -> None:
    """As dimod JSON, or as bqpjson with the same metadata if the file `like` is one."""
    document = {} if like is None else read_json(like)
    if "variable_ids" in document:
        problem = problem.change_vartype("SPIN", inplace=False)
        document = {
            name: document[name] for name in ("version", "id", "metadata") if name in document
        } | {
            "variable_domain": "spin",
            "scale": 1.0,
            "offset": problem.offset,
            "variable_ids": list(problem.variables),
            "linear_terms": [
                {"id": qubit, "coeff": value} for qubit, value in problem.linear.items()
            ],
            "quadratic_terms": [
                {"id_tail": min(pair), "id_head": max(pair), "coeff": value}
                for pair, value in problem.quadratic.items()
            ],
        }
    else:
        document = problem.to_serializable()
    with atomic(path) as temporary:
        temporary.write_text(json.dumps(document))


def _problem(document: dict[str, Any]) -> dimod.BQM:
    if document.get("type") == "BinaryQuadraticModel":
        # Through the checked constructor: dimod's own reader trusts the indices in the file.
        labels = list(map(as_label, document["variable_labels"]))
        ends = zip(
            document["quadratic_head"],
            document["quadratic_tail"],
            document["quadratic_biases"],
            strict=True,
        )
        linear = dict(zip(labels, document["linear_biases"], strict=True))
        quadratic = {(labels[head], labels[tail]): value for head, tail, value in ends}
        problem = dimod.BQM(linear, quadratic, document["offset"], document["variable_type"])
    else:
        problem = dimod.BQM({"spin": "SPIN", "boolean": "BINARY"}[document["variable_domain"]])
        problem.add_linear_from((qubit, 0.0) for qubit in document["variable_ids"])
        problem.add_linear_from((term["id"], term["coeff"]) for term in document["linear_terms"])
        problem.add_quadratic_from(
            (t["id_tail"], t["id_head"], t["coeff"]) for t in document["quadratic_terms"]
        )
        problem.offset = document["offset"]
        problem.scale(document["scale"])
    if not np.isfinite([*problem.linear.values(), *problem.quadratic.values()]).all():
        raise ValueError("a coefficient is not a finite number")
    return problem


@contextmanager
def _document(source: FilePath, expected: str) -> Iterator[dict[str, Any]]:
    document = read_json(source)
    try:
        yield document
    except (KeyError, TypeError, ValueError, IndexError, AttributeError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise InputError(f"{Path(source).name} does not hold {expected}: {cause}.") from None
