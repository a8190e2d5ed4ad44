"""The outcome of comparing the couplings of groups."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from isingviz.base.wording import listing, term_label, term_names
from isingviz.core.fit import Fit
from isingviz.core.names import Names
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
        global_strength: by the groups' names, the sum of the sizes of each one's couplings, over
            the edges of the pooled fit.
        strength_p_value: of the test that the global strengths differ, or None if the groups are
            too large for the only test that would be right for them.
        is_paired: whether the same people, or other clusters, are in several groups.
        flips_signs: whether a permutation flipped signs, and did not deal the rows again.
        names: the variables that were compared.
        left_out: those that some group lacks.
        caveats: a sentence on each group whose couplings are not all measured.
    """

    table: pd.DataFrame
    p_value: float
    permutations: int
    global_strength: pd.Series
    strength_p_value: float | None
    is_paired: bool
    flips_signs: bool
    names: Names
    left_out: Names
    caveats: tuple[str, ...] = ()

    @property
    def groups(self) -> list[str]:
        """Their names, in the order of the table's columns."""
        return list(self.global_strength.index)

    @property
    def couplings(self) -> np.ndarray:
        """`[row of the table, group]`."""
        return self.table[list(ORDINALS[: len(self.groups)])].to_numpy(float)

    @property
    def tests(self) -> pd.DataFrame:
        """Every test in one table, to be saved: overall, of global strength, and of each pair."""
        columns = [f"in {group}" for group in self.groups]
        strengths = dict(zip(columns, self.global_strength, strict=True))
        wholes = [
            {"test": "any coupling", "p_value": self.p_value},
            {"test": "global strength", **strengths, "p_value": self.strength_p_value},
        ]
        pairs = self.table.rename(columns=dict(zip(ORDINALS, columns, strict=False)))
        rows = [*wholes, *pairs.assign(test="pair").to_dict("records")]
        table = pd.DataFrame(rows, columns=["test", *pairs.columns], dtype=object)
        numbers = dict.fromkeys([*columns, "p_value"], float)
        return table.fillna({"spin_1": "", "spin_2": ""}).astype(numbers)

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
        sentences = [
            f"The groups' couplings of pairs {verdict} (p = {self.p_value:.2g}, "
            f"{self.permutations:,} {self.noun}s{', paired' if self.is_paired else ''}).",
            self._on_single_pairs(),
            self._on_global_strength(),
            *self.caveats,
        ]
        if self.left_out:
            sentences.append(f"Left out, since not every group has them: {listing(self.left_out)}.")
        return " ".join(sentences)

    @property
    def noun(self) -> str:
        """What to call one of the `permutations`."""
        return "sign flip" if self.flips_signs else "permutation"

    def listed_strengths(self) -> str:
        """Each group's global strength."""
        strengths = (f"{value:.2f} in {group}" for group, value in self.global_strength.items())
        return listing(strengths, most=len(ORDINALS))

    def _on_global_strength(self) -> str:
        if not self.global_strength.any():
            return "The pooled fit has no edge, and so no global strength to compare."
        if self.strength_p_value is None:
            return (
                f"The global strengths are {self.listed_strengths()}. They were not tested, since "
                "the test that these groups need cannot take so much data."
            )
        verdict = "differ" if self.strength_p_value <= SIGNIFICANT else "cannot be told apart"
        return (
            f"The global strengths, {self.listed_strengths()}, {verdict} "
            f"(p = {self.strength_p_value:.2g})."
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
