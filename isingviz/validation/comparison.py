"""The outcome of comparing the couplings of groups."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from isingviz.base.wording import listing, term_label, term_names
from isingviz.core.fit import Fit
from isingviz.inference.reliability import flagged

SIGNIFICANT = 0.05
# The table's column for each group. More are not compared, as each costs a fit in each permutation.
ORDINALS = (
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth",
)  # fmt: skip
DIFFERING = "These differ between the groups, so their shared size is only an average: {terms}."


@dataclass(frozen=True)
class Comparison:
    """Whether the couplings of pairs differ between groups. `str` gives the verdict.

    Attributes:
        table: each edge of the pooled fit and each other pair that differs, most different first:
            its coupling in the `first` group, the `second` and so on, and a `p_value` that is
            corrected for testing all pairs.
        p_value: of the test that any coupling differs.
        permutations: how many were drawn.
    """

    table: pd.DataFrame
    p_value: float
    permutations: int

    @property
    def differ(self) -> bool:
        """By the overall test."""
        return self.p_value <= SIGNIFICANT

    @property
    def differing(self) -> pd.DataFrame:
        """The rows of `table` whose pairs differ."""
        return self.table[self.table.p_value <= SIGNIFICANT]

    @property
    def differing_pairs(self) -> list[tuple[Hashable, Hashable]]:
        """By their names, the most different first."""
        return list(zip(self.differing.spin_1, self.differing.spin_2, strict=True))

    def __str__(self) -> str:
        verdict = "differ" if self.differ else "cannot be told apart"
        return (
            f"The groups' couplings of pairs {verdict} (p = {self.p_value:.2g}, "
            f"{self.permutations:,} permutations). {self._on_single_pairs()}"
        )

    def listed_pairs(self) -> str:
        """Those that differ, with their p-values. It is empty if none does."""
        return listing(
            f"{term_label((0, 1), names=(row.spin_1, row.spin_2))} (p = {row.p_value:.2g})"
            for row in self.differing.itertuples()
        )

    def _on_single_pairs(self) -> str:
        if self.differing.empty:
            return "No single pair differs, after correction."
        if len(self.differing) == 1:
            return f"The pair {self.listed_pairs()} differs."
        return f"The pairs {self.listed_pairs()} differ."


def with_differing_flagged(fit: Fit, comparison: Comparison) -> Fit:
    """The fit with a flag and a caveat for the edges that the groups do not share."""
    pairs = set(comparison.differing_pairs)
    names = (term_names(term, fit.model.names) for term in fit.model.members)
    differs = np.fromiter((term in pairs for term in names), bool)
    fit = flagged(fit, fit.is_claimed & differs, DIFFERING)
    return replace(fit, caveats=list(dict.fromkeys(fit.caveats)))  # it may be analysed twice
