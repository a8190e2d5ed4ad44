"""The interaction screening loss of one spin, at couplings of one's choosing."""

import numpy as np

from isingviz.base.job import Job
from isingviz.core.samples import Samples
from isingviz.inference.engines.design import SCREENING, Design


def screen(samples: Samples, spin: int, couplings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row of trial `couplings` to all spins: the loss S, and each spin's influence that is left.

    An influence is the mean of s_i s_j with each sample weighted by exp(-z), which is the slope of -ln S.
    """
    samples = samples.compacted()
    design = Design.of(samples.spins, samples.counts.astype(float), Job(1))
    targets, theta = (
        design.select(np.full(len(couplings), spin)),
        np.pad(couplings, ((0, 0), (1, 0))),
    )
    gradient, total = design.gradients(targets, SCREENING.shape, theta)
    return total / samples.n_samples, -gradient[:, 1:] / total[:, None]
