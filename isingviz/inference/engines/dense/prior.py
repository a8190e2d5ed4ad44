"""A prior for couplings that is learned from the couplings themselves (empirical Bayes).

Each coupling is one of three kinds:

    absent       exactly zero
    background   normal about a mean that all of this kind share
    strong       normal about zero, and wider

What the data say of each coupling arrives as a `Cavity`: an estimate with a normal error.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy import special

_ABSENT, _BACKGROUND, _STRONG = range(3)
_FIRST_SHARES = (0.4, 0.4, 0.2)
_FIRST_EM_STEPS = 20
_EM_STEPS = 10
# Each kind counts one more coupling than it has, so that no share or variance falls to zero. That
# of the strong kind has this variance, and that of the background half the typical error's.
_STRONG_PSEUDO_VARIANCE = 0.25


class Cavity(NamedTuple):
    """What the data alone say of each coupling, with all the others integrated out."""

    means: np.ndarray
    variances: np.ndarray


class Mixture(NamedTuple):
    """The posterior of each coupling, as arrays `[kind, coupling]`."""

    chances: np.ndarray
    means: np.ndarray
    variances: np.ndarray

    @property
    def mean(self) -> np.ndarray:
        return (self.chances * self.means).sum(axis=0)

    @property
    def variance(self) -> np.ndarray:
        return (self.chances * (self.variances + (self.means - self.mean) ** 2)).sum(axis=0)

    def chance_of_sign(self, signs: np.ndarray) -> np.ndarray:
        """That each coupling is not zero, and has this sign."""
        present = slice(_BACKGROUND, None)
        z = signs * self.means[present] / np.sqrt(self.variances[present])
        return (self.chances[present] * special.ndtr(z)).sum(axis=0)


class Prior(NamedTuple):
    """The share, mean and variance of each kind."""

    shares: np.ndarray
    means: np.ndarray
    variances: np.ndarray

    @classmethod
    def learned(cls, cavity: Cavity) -> "Prior":
        typical_error = np.median(cavity.variances)
        wide = max(4 * typical_error, 2 * np.mean(cavity.means**2))
        first_guess = cls(
            shares=np.array(_FIRST_SHARES),
            means=np.array([0, np.median(cavity.means), 0]),
            variances=np.array([0, typical_error, wide]),
        )
        return first_guess.refined(cavity, _FIRST_EM_STEPS)

    def refined(self, cavity: Cavity, n_steps: int = _EM_STEPS) -> Self:
        """After steps of expectation maximisation, which make the cavity means more likely."""
        pseudo_variances = np.array([0, np.median(cavity.variances) / 2, _STRONG_PSEUDO_VARIANCE])
        prior = self
        for _ in range(n_steps):
            chances, means, variances = prior.posterior(cavity)
            counts = chances.sum(axis=1)
            centres = np.zeros(3)
            centres[_BACKGROUND] = np.average(
                means[_BACKGROUND], weights=chances[_BACKGROUND] + 1e-12
            )
            squares = (chances * (variances + (means - centres[:, None]) ** 2)).sum(axis=1)
            prior = prior._replace(
                shares=(counts + 1) / (counts + 1).sum(),
                means=centres,
                variances=(squares + pseudo_variances) / (counts + 1),
            )
        return prior

    def posterior(self, cavity: Cavity) -> Mixture:
        deviations = cavity.means - self.means[:, None]
        total_variances = cavity.variances + self.variances[:, None]
        log_density = -(np.log(total_variances) + deviations**2 / total_variances) / 2
        log_chances = np.log(self.shares)[:, None] + log_density
        chances = np.exp(log_chances - log_chances.max(axis=0))
        trust = self.variances[:, None] / total_variances
        return Mixture(
            chances=chances / chances.sum(axis=0),
            means=self.means[:, None] + trust * deviations,
            variances=trust * cavity.variances,
        )
