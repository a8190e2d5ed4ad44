"""What the pattern of the gaps means for a fit: how well the rows measure each pair."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from isingviz.base.wording import TermCaveat, UnmeasuredCaveat, term_names
from isingviz.core.crosstabs import seen_together, summed_products
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.inference.engines.dense import BARELY_MEASURED, stand_in_variances
from isingviz.inference.reliability import flagged

# A pair cannot be measured if the gaps leave it under this share of the rows, and so few that its
# error would be as large as most couplings are.
_NEGLIGIBLE_SHARE = 0.05
_FEWEST_MEASURING = 50
_STAND_IN_Z = 3  # standard errors that an edge must exceed to be more than a stand-in


@dataclass(frozen=True)
class GapPattern:
    """Arrays `[i, j]`, over the samples in which both spins are seen.

    Attributes:
        n_seen: the number of those samples.
        means: of spin i.
        n_measuring: the complete samples that they are worth. That is fewer if a spin varies less
            in them than in all, as where a question is skipped after a "no".
        is_unmeasured: whether they show next to nothing of the pair's coupling, as for the items of
            two forms. Its `n_measuring` is then 0.
    """

    samples: Samples
    n_seen: np.ndarray
    means: np.ndarray
    n_measuring: np.ndarray
    is_unmeasured: np.ndarray

    @classmethod
    def of(cls, samples: Samples) -> Self:
        n_seen = seen_together(samples)
        sums = summed_products(samples.spins, samples.spins != 0, samples.counts)
        means = sums / np.maximum(n_seen, 1)
        variances = 1 - means**2
        in_all = variances.diagonal()[:, None]
        varies = in_all > 0  # a spin that never varies at all has a caveat of its own
        kept = np.divide(variances, in_all, out=np.ones_like(variances), where=varies & varies.T)
        kept = np.minimum(kept, 1)
        n_measuring = n_seen * kept * kept.T
        fewest = min(_FEWEST_MEASURING, _NEGLIGIBLE_SHARE * samples.n_samples)
        is_unmeasured = (n_measuring < fewest) & varies & varies.T
        np.fill_diagonal(is_unmeasured, False)
        return cls(samples, n_seen, means, np.where(is_unmeasured, 0, n_measuring), is_unmeasured)

    @property
    def spin_means(self) -> np.ndarray:
        """With half a sample more of each value, which keeps them inside -1 and 1."""
        n_seen = self.n_seen.diagonal()
        return self.means.diagonal() * n_seen / (n_seen + 1)

    @property
    def is_barely_measured(self) -> np.ndarray:
        """For the pairs that can be measured, but lose most of their information to the gaps."""
        is_barely = self.n_measuring < BARELY_MEASURED * self.samples.n_samples
        np.fill_diagonal(is_barely, False)
        return is_barely & (self.n_measuring > 0)

    def seldom_seen_spins(self) -> np.ndarray:
        """Of each barely measured pair, the spin with more gaps. Those with the most come last."""
        n_seen = self.n_seen.diagonal()
        has_more_gaps = n_seen[:, None] <= n_seen
        spins = np.flatnonzero((self.is_barely_measured & has_more_gaps).any(axis=1))
        return spins[np.argsort(-n_seen[spins], kind="stable")]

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
        if self.is_unmeasured.any():
            fit = fit.with_caveat(self._on_the_unmeasured())
        elif not self.is_barely_measured.any():
            return fit
        return flagged(
            self._with_least_errors(fit),
            self._may_stand_in(fit),
            "These edges may stand in for a pair that few rows or none measure, so they are not to "
            "be trusted: {terms}.",
        )

    def _on_the_unmeasured(self) -> UnmeasuredCaveat:
        pairs = np.argwhere(np.triu(self.is_unmeasured))
        template = (
            "These pairs cannot be measured, since they are hardly ever seen together, or one of "
            "the two hardly varies where both are seen: {terms}. Draw no conclusion on them, or "
            "add rows that have both."
        )
        # As plain text, since no threshold makes it untrue of these pairs.
        names = (term_names(pair, self.samples.names) for pair in pairs)
        return UnmeasuredCaveat(TermCaveat(template, names).text)

    def _own_variances(self) -> np.ndarray:
        """Of each poorly measured pair's coupling, from its own rows alone; 0 for the others."""
        n_effective = self.n_measuring * self.samples.n_effective / self.samples.n_samples
        variances = np.outer(1 - self.spin_means**2, 1 - self.spin_means**2)
        is_poor = self.is_barely_measured | self.is_unmeasured
        return is_poor / np.maximum(n_effective * variances, 1)

    def _with_least_errors(self, fit: Fit) -> Fit:
        """EM moves such pairs so slowly that its scatter understates their errors."""
        if fit.stderr is None or fit.established is not None:
            return fit
        i, j = fit.model.members[:, :2].T
        least = np.sqrt(self._own_variances()[i, j]) * (fit.model.orders == 2)
        return replace(fit, stderr=fit.stderr.with_values(np.maximum(fit.stderr.values, least)))

    def _may_stand_in(self, fit: Fit) -> np.ndarray:
        """The edges that an error in a poorly measured pair could have made."""
        edges = fit.network.take(fit.network.established).matrix()
        variances = stand_in_variances(edges, self.spin_means, self._own_variances())
        is_suspect = np.abs(edges) < _STAND_IN_Z * np.sqrt(variances + self.is_unmeasured)
        i, j = fit.model.members[:, :2].T
        return (fit.model.orders == 2) & (is_suspect & (edges != 0))[i, j]
