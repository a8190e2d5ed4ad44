"""The engine for models in which most pairs may be coupled, with dense matrices throughout.

`fit_all_pairs` is what `auto` does where a sparse graph is not enough:

    all_pairs.py      the stages, and which pairs are established
    filling.py        the missing cells
    conditionals.py   the pseudo-likelihood and its derivatives (with quadratic.py)
    propagation.py    the couplings under a prior that is learned from them (with prior.py)
    matching.py       the finish by likelihood (with moments.py and misfit.py)

`AdjustedFitter`, in adjusted/, fits rows that are not alike.

Two other methods have a file each:

    pseudo_likelihood.py   every pair under a smooth penalty, for `predictive`
    likelihood.py          the full likelihood of given terms, for `max-likelihood`
"""

from isingviz.inference.engines.dense.adjusted.fitting import Adjusted, AdjustedFitter
from isingviz.inference.engines.dense.all_pairs import MAX_ALL_PAIRS_SPINS, fit_all_pairs
from isingviz.inference.engines.dense.filling import BARELY_MEASURED, stand_in_variances
from isingviz.inference.engines.dense.likelihood import maximise_likelihood
from isingviz.inference.engines.dense.misfit import Misfit
from isingviz.inference.engines.dense.pseudo_likelihood import (
    DenseFitter,
    Shrinkage,
    summed_dense_loss,
)

__all__ = [
    "BARELY_MEASURED",
    "MAX_ALL_PAIRS_SPINS",
    "Adjusted",
    "AdjustedFitter",
    "DenseFitter",
    "Misfit",
    "Shrinkage",
    "fit_all_pairs",
    "maximise_likelihood",
    "stand_in_variances",
    "summed_dense_loss",
]
