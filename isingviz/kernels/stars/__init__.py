"""Each spin's conditional likelihood in a sparse model, from its neighbourhood's distinct states.

A spin's star is the terms that hold it, each in a slot, the field first. A slot's feature is the
spin times a column of the packed `words`, and the spin's z is theta . features. A cell is a
distinct state of the features: however many samples there are, a star of d terms has at most 2^d.

    cells.py        tabulates the cells
    loss.py         the loss of the stars, with its gradient and Hessian
    adding.py       the evidence for terms that a star lacks
    dropping.py     the evidence for terms that it has
    sandwich.py     each row's part in the standard errors
    covariation.py  the conditional influence that the neighbourhood searches test
"""

from isingviz.kernels.stars.adding import scan
from isingviz.kernels.stars.cells import Stars, tabulate
from isingviz.kernels.stars.covariation import influences
from isingviz.kernels.stars.dropping import refit_without
from isingviz.kernels.stars.loss import RIDGE, derive, losses
from isingviz.kernels.stars.sandwich import row_influences

__all__ = [
    "RIDGE",
    "Stars",
    "derive",
    "influences",
    "losses",
    "refit_without",
    "row_influences",
    "scan",
    "tabulate",
]
