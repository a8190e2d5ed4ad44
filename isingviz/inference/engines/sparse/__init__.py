"""The engine behind `auto`: the joint pseudo-likelihood of a model with few terms.

`fit_terms` fits given terms, and `search_terms` finds them first. Read the files in this order:

    joint.py       the objective Q, and the words star, slot and cell
    optimum.py     Q at its minimum, and the errors there (with sandwich.py)
    search.py      the search, which alternates between the next two
    proposals.py   how a coupling is added
    pruning.py     how a coupling is dropped
    start.py       where the search starts
"""

from isingviz.inference.engines.sparse.joint import PRIOR_PRECISION
from isingviz.inference.engines.sparse.leftover import Leftover
from isingviz.inference.engines.sparse.optimum import Optimum, fit_terms, summed_sparse_loss
from isingviz.inference.engines.sparse.sandwich import FEW_ROWS_STDERR, nodewise_errors
from isingviz.inference.engines.sparse.search import search_terms

__all__ = [
    "FEW_ROWS_STDERR",
    "PRIOR_PRECISION",
    "Leftover",
    "Optimum",
    "fit_terms",
    "nodewise_errors",
    "search_terms",
    "summed_sparse_loss",
]
