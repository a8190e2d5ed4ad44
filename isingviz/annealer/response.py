"""The linear response of each term, pooled over calls: effective = beta * (input + bias).

Each term has a bias and a beta of its own. The betas of one kind of term scatter about a common
value, which steadies each one.
"""

from collections.abc import Sequence

import numpy as np

from isingviz.annealer.pooling import (
    INPUT_ROUNDING,
    CommonValue,
    PooledLines,
    common_value,
    pool_lines,
)
from isingviz.annealer.runs import Run
from isingviz.annealer.wiring import Wiring

_IDENTIFIED_Z = 5  # standard errors from zero, at which the common beta counts as identified
_UNRESPONSIVE = 0.2  # the share of the common beta under which a term does not follow its input


class LinearResponse:
    """Of one kind of term: the fields or the couplers.

    Attributes:
        pooled: the line of each term, on its own.
        beta, stderr: the common beta, or None if the calls cannot tell it.
        betas, bias, bias_stderr: by term, and NaN where the calls cannot tell. Biases are in
            programmed units.
    """

    def __init__(self, pooled: PooledLines) -> None:
        self.pooled = pooled
        self.beta: float | None = None
        self.stderr: float | None = None
        self.betas = np.full(len(pooled.mean), np.nan)
        self.bias = self.betas.copy()
        self.bias_stderr = self.betas.copy()

        common = common_value(pooled.slope, pooled.slope_weight)
        if common.mean > _IDENTIFIED_Z * common.stderr:
            self.beta = common.mean
            self.stderr = common.stderr
            self._separate_biases(common)

    def _separate_biases(self, common: CommonValue) -> None:
        pooled = self.pooled
        betas, beta_variances = _shrunk_slopes(pooled, common)
        # A term that does not follow its input has no bias in programmed units.
        responds = pooled.is_measured & (betas > _UNRESPONSIVE * common.mean)
        self.betas = np.where(responds, betas, np.nan)
        biased_input = pooled.mean / self.betas
        self.bias = biased_input - pooled.centre
        # By the delta method: a line's mean and its slope are uncorrelated.
        self.bias_stderr = np.sqrt(pooled.stderr**2 + biased_input**2 * beta_variances) / self.betas

    def corrected(self, wanted: np.ndarray, beta: float) -> np.ndarray:
        """The inputs that make the effective terms `beta * wanted`.

        If this kind's own beta is unknown, `beta` stands in for it. A term that was not measured,
        or does not respond, is left as it is wanted.
        """
        pooled = self.pooled
        slopes = self.betas
        if self.beta is None:
            slopes = np.where(pooled.is_measured, beta, np.nan)
        inputs = pooled.centre + (beta * wanted - pooled.mean) / slopes
        return np.where(np.isnan(inputs), wanted, inputs)

    def apparent_beta(self) -> CommonValue:
        """Beta, if the biases happen to have no part along the input. It is NaN for input zero."""
        pooled = self.pooled
        has_input = np.abs(pooled.centre) > INPUT_ROUNDING
        inputs = pooled.centre[has_input]
        return common_value(pooled.mean[has_input] / inputs, pooled.weight[has_input] * inputs**2)


def responses_of(wiring: Wiring, runs: Sequence[Run]) -> dict[str, LinearResponse]:
    """The response of the "fields" and that of the "couplers"."""
    inputs = np.array([run.input for run in runs])
    estimates = np.array([run.estimate for run in runs])
    weights = np.array([run.weight for run in runs])
    return {
        kind: LinearResponse(pool_lines(inputs[:, part], estimates[:, part], weights[:, part]))
        for kind, part in wiring.kinds.items()
    }


def _shrunk_slopes(pooled: PooledLines, common: CommonValue) -> tuple[np.ndarray, np.ndarray]:
    """Each term's empirical Bayes estimate of its beta, and the variance of that."""
    signal_to_noise = common.spread**2 * pooled.slope_weight
    own_share = signal_to_noise / (1 + signal_to_noise)
    common_share = 1 - own_share
    betas = common.mean + own_share * (pooled.slope - common.mean)
    variances = common_share * common.spread**2 + (common_share * common.stderr) ** 2
    return betas, variances
