"""The interaction screening loss of one spin, at couplings of one's choosing."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from isingviz.base.errors import InputError, require_count
from isingviz.base.job import Job
from isingviz.core.samples import Samples
from isingviz.inference.engines.design import SCREENING, Design


def screen(samples: Any, spin: int, couplings: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """For each guess at one spin's couplings: the loss, and the influences that are left.

    With z = s_i sum_j J_ij s_j, the loss S is the mean of exp(-z). The influence of spin j is the
    mean of s_i s_j with each sample weighted by exp(-z), which is the slope of -ln S in J_ij.

    Args:
        samples: `Samples`, or anything else that `learn` takes as samples. As in the screening
            methods, groups are pooled and rows with a missing cell are left out.
        spin: the position i.
        couplings: a row for each guess, with J_ij for every spin j.
    """
    samples = Samples.of(samples)
    spin = require_count("spin", spin, least=0, most=samples.n_spins - 1)
    guesses = np.asarray(couplings, float)
    if guesses.ndim != 2 or guesses.shape[1] != samples.n_spins:
        raise InputError(
            f"couplings must have a column for each of the {samples.n_spins} spins, "
            f"not shape {guesses.shape}."
        )
    if not samples.n_complete:
        raise InputError("Every row has a missing cell, so there is nothing to screen.")
    samples = samples.complete().compacted()

    design = Design.of(samples.spins, samples.counts.astype(float), Job(threads=1))
    targets = design.select(np.full(len(guesses), spin))
    no_field = np.zeros(len(guesses))
    parameters = np.ascontiguousarray(np.column_stack([no_field, guesses]))
    # For the exponential loss, the summed curvature is the summed loss itself.
    gradients, summed_loss = design.gradients(targets, SCREENING.shape, parameters)
    influences = -gradients[:, 1:] / summed_loss[:, None]
    return summed_loss / samples.n_samples, influences
