"""Annealers' JSON files: problems (dimod, bqpjson), reads (dimod, dwisc) and working graphs."""

from isingviz.io.annealer_files.problems import read_problem, write_problem
from isingviz.io.annealer_files.reads import is_reads, pair_runs, read_reads
from isingviz.io.annealer_files.working_graphs import read_working_graph

__all__ = [
    "is_reads",
    "pair_runs",
    "read_problem",
    "read_reads",
    "read_working_graph",
    "write_problem",
]
