"""Files of reads, in dimod's JSON and in dwisc's, and the problem that each belongs to."""

from collections.abc import Sequence

import dimod
import numpy as np

from isingviz.base.errors import InputError
from isingviz.core.rows import checked_counts
from isingviz.io.files import FilePath
from isingviz.io.saved.documents import JsonObject, foreign_document, read_json


def read_reads(source: FilePath) -> dimod.SampleSet:
    """The reads of one run, from dimod's JSON or dwisc's."""
    with foreign_document(source, "reads in dimod JSON or dwisc JSON") as document:
        if document.get("type") == "SampleSet":
            reads = dimod.SampleSet.from_serializable(document)
        else:
            reads = _from_dwisc(document)
        if not len(reads) or not np.isin(reads.record.sample, list(reads.vartype.value)).all():
            raise ValueError("there are no reads, or some are not binary")
        checked_counts(reads.record.num_occurrences, len(reads))
        return reads


def _from_dwisc(document: JsonObject) -> dimod.SampleSet:
    solutions = document["solutions"]
    values = np.array([solution["solution"] for solution in solutions])
    # The counts are the truth: the file's num_reads is that of one call among several.
    counts = np.array([solution["num_occurrences"] for solution in solutions])
    return dimod.SampleSet.from_samples(
        (values, document["variable_ids"]),
        vartype="BINARY" if (values == 0).any() else "SPIN",
        energy=[solution.get("energy", 0.0) for solution in solutions],
        info={"arguments": document.get("solve_ising_args", {})},
        num_occurrences=counts,
        sort_labels=False,
    )


def is_reads(document: JsonObject) -> bool:
    """Whether a document holds reads, and not a problem."""
    if document.get("type") == "SampleSet":
        return True
    is_bqpjson = "quadratic_terms" in document  # which may list solutions too
    return "solutions" in document and not is_bqpjson


def pair_runs(sources: Sequence[FilePath]) -> list[tuple[FilePath, FilePath]]:
    """Each file of reads, as (problem, reads).

    Its problem is the only one, or the one at the same place among as many problems as there are
    files of reads, or else the last one before it.
    """
    holds_reads = [is_reads(read_json(source)) for source in sources]
    files = list(zip(sources, holds_reads, strict=True))
    reads = [source for source, has_reads in files if has_reads]
    problems = [source for source, has_reads in files if not has_reads]
    if not reads or not problems:
        lacking = "problem" if reads else "reads"
        raise InputError(
            f"Both problems and their reads are needed, and these files hold no {lacking}."
        )
    if len(problems) == 1:
        return [(problems[0], source) for source in reads]

    in_two_blocks = holds_reads in (sorted(holds_reads), sorted(holds_reads, reverse=True))
    each_before_its_problem = holds_reads == [True, False] * len(reads)
    if len(problems) == len(reads) and (in_two_blocks or each_before_its_problem):
        return list(zip(problems, reads, strict=True))
    if in_two_blocks or holds_reads[0]:
        raise InputError(
            "It is ambiguous which reads belong to which problem: put each problem before its "
            "reads."
        )

    pairs = []
    problem = problems[0]
    for source, has_reads in files:
        if has_reads:
            pairs.append((problem, source))
        else:
            problem = source
    return pairs
