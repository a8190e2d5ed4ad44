"""The engine for models in which most pairs may be coupled, with dense matrices throughout.

pseudo_likelihood.py   every pair under a smooth penalty, for `predictive`
likelihood.py          the full likelihood of given terms, for `max-likelihood`
"""

from isingviz.inference.engines.dense.likelihood import maximise_likelihood
from isingviz.inference.engines.dense.pseudo_likelihood import (
    DenseFitter,
    Shrinkage,
    summed_dense_loss,
)

__all__ = ["DenseFitter", "Shrinkage", "maximise_likelihood", "summed_dense_loss"]
