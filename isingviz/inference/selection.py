"""How much evidence a coupling needs before it is claimed."""

from math import log
from statistics import NormalDist

FALSE_EDGE_RATE = 0.01  # the share of data sets of independent spins that may show any coupling


def ebic_penalty(n_candidates: int, n_samples: float) -> float:
    """The chi-square that a coupling must gain, when it was chosen among `n_candidates`.

    It is the penalty of the extended BIC (Barber and Drton 2015), which for the pairs of N spins
    and M samples is about ln M + 2 ln N. With few samples that lets noise through, so it is never
    less than the Bonferroni level for FALSE_EDGE_RATE.
    """
    n_candidates = max(n_candidates, 1)
    extended_bic = log(2 * n_candidates * max(n_samples, 1))
    bonferroni = NormalDist().inv_cdf(FALSE_EDGE_RATE / 2 / n_candidates) ** 2
    return max(extended_bic, bonferroni)
