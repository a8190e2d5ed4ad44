"""What the pattern of the gaps means for a fit: where to start, and what cannot be measured."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from isingviz.base.wording import TermCaveat, UnmeasuredCaveat, term_names
from isingviz.core.crosstabs import seen_together, summed_products
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.inference.reliability import flagged

_MOSTLY_SEEN = 0.5  # the share of the rows that have a pair, above which any start will do
_MOST_SPINS_INVERTED = 1000
_COMPLETION_ROUNDS = 30
_LEAST_EIGENVALUE = 0.1  # of the correlations, which come from different rows and may disagree
_STRONGEST_START = 1.0  # mean field overstates strong couplings, and those of rare spins


@dataclass(frozen=True)
class GapPattern:
    """Arrays `[i, j]`, over the samples in which both spins are seen.

    Attributes:
        n_seen: the number of those samples.
        means: of spin i.
        is_unmeasured: whether one of the two never varies there, so that nothing shows their
            coupling. That is so for the items of two forms, and for a question that is skipped
            after a "no".
    """

    samples: Samples
    n_seen: np.ndarray
    means: np.ndarray
    is_unmeasured: np.ndarray

    @classmethod
    def of(cls, samples: Samples) -> Self:
        n_seen = seen_together(samples)
        sums = summed_products(samples.spins, samples.spins != 0, samples.counts)
        is_fixed = np.abs(sums) == n_seen
        varies = ~is_fixed.diagonal()  # a spin that never varies at all has a caveat of its own
        is_unmeasured = (is_fixed | is_fixed.T) & varies & varies[:, None]
        return cls(samples, n_seen, sums / np.maximum(n_seen, 1), is_unmeasured)

    @property
    def n_measuring(self) -> np.ndarray:
        """The samples that say anything about each pair's coupling."""
        return np.where(self.is_unmeasured, 0, self.n_seen)

    def first_filling(self) -> Model | None:
        """A rough model to draw the gaps from at first, or None for independent spins.

        If a hub is mostly missing and is filled at random, its neighbours seem coupled to each
        other, and EM never leaves that. Mean field on the rows that have each pair knows better.
        """
        samples = self.samples
        is_mostly_seen = self.n_seen.min() > _MOSTLY_SEEN * samples.n_samples
        if is_mostly_seen or samples.n_spins > _MOST_SPINS_INVERTED:
            return None
        means = self.means.diagonal() * self.n_seen.diagonal() / (self.n_seen.diagonal() + 1)
        spread = np.sqrt(1 - means**2)
        J = -self._inverse_correlations() / np.outer(spread, spread)
        J = np.clip((J + J.T) / 2, -_STRONGEST_START, _STRONGEST_START)
        J[self.is_unmeasured | np.eye(len(J), dtype=bool)] = 0
        return Model.from_arrays(J, np.arctanh(means) - J @ means, names=samples.names)

    def _inverse_correlations(self) -> np.ndarray:
        """With each unmeasured pair at the correlation that the other pairs imply for it."""
        samples = self.samples
        products = summed_products(samples.spins, samples.spins, samples.counts)
        covariances = products / np.maximum(self.n_seen, 1) - self.means * self.means.T
        variances = np.maximum(1 - self.means**2, 1e-12)
        correlations = covariances / np.sqrt(variances * variances.T)
        np.fill_diagonal(correlations, 1)
        inverse = _floored_inverse(correlations)
        if not self.is_unmeasured.any():
            return inverse
        # One such step makes one pair's entry of the inverse zero. Many at once must be shorter.
        share = 1 / np.sqrt(self.is_unmeasured.sum(axis=1).max())
        for _ in range(_COMPLETION_ROUNDS):
            step = inverse / np.outer(inverse.diagonal(), inverse.diagonal())
            correlations += share * step * self.is_unmeasured
            inverse = _floored_inverse(correlations)
        return inverse

    def measured(self, model: Model) -> Model:
        """The model without the pairs that cannot be measured."""
        i, j = model.members[:, :2].T
        return model.with_terms((model.orders != 2) | ~self.is_unmeasured[i, j])

    def explained(self, fit: Fit) -> Fit:
        """The fit with caveats on its gaps, and flags on the edges that may stand in for a pair."""
        fit = fit.with_caveat(
            f"All {self.samples.n_samples:,} rows are used. Missing cells are drawn from the model "
            "itself, and the errors allow for that. This assumes that whether a cell is missing "
            "does not depend on its own value."
        )
        unmeasured = np.argwhere(np.triu(self.is_unmeasured))
        if not len(unmeasured):
            return fit
        # As plain text, since no threshold makes it untrue of these pairs.
        names = (term_names(pair, self.samples.names) for pair in unmeasured)
        template = (
            "These pairs cannot be measured, since they are never seen together, or one of the two "
            "never varies where both are seen: {terms}. Draw no conclusion on them, or add rows "
            "that have both."
        )
        fit = fit.with_caveat(UnmeasuredCaveat(TermCaveat(template, names).text))
        return flagged(
            fit,
            self._may_stand_in(fit),
            "These edges may stand in for such a pair, so they are not to be trusted: {terms}.",
        )

    def _may_stand_in(self, fit: Fit) -> np.ndarray:
        """The edges A-C for which some B is a neighbour of C, and A-B cannot be measured."""
        is_edge = fit.network.take(fit.network.established).matrix() != 0
        has_detour = self.is_unmeasured.astype(np.float32) @ is_edge.astype(np.float32) > 0
        is_suspect = is_edge & (has_detour | has_detour.T | self.is_unmeasured)
        i, j = fit.model.members[:, :2].T
        return (fit.model.orders == 2) & is_suspect[i, j]


def _floored_inverse(correlations: np.ndarray) -> np.ndarray:
    eigenvalues, vectors = np.linalg.eigh(correlations)
    return (vectors / np.maximum(eigenvalues, _LEAST_EIGENVALUE)) @ vectors.T
