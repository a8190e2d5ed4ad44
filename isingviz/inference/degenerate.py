"""Spins that never change, or that copy another. Their true optimum lies at infinity.

They are set aside before a fit, and then get a large but finite term each.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from math import comb
from typing import Self

import numpy as np

from isingviz.base.wording import listing
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.core.terms import pairwise_members
from isingviz.inference.selection import ebic_penalty

_FIRST_ROWS = 64  # that are compared; few spins agree by chance in so many
_MORE_ROWS = 8  # times as many in each further comparison
_MOST_TWINS_NAMED = 6
_PENALTIES_FOR_TWINS = 2  # of evidence, since the chi-square law is loose for rare spins; tuned


@dataclass(frozen=True)
class Degenerate:
    """The constant and the identical spins of some samples.

    Attributes:
        twins: groups of spins that are equal or opposite in every sample, and have the same gaps.
        merges_twins: whether only the first of each group is fitted. With a known structure, a copy
            has neighbours of its own to explain, so all are fitted as they are.
    """

    samples: Samples
    constant: list[int]
    twins: list[list[int]]
    merges_twins: bool

    @classmethod
    def of(cls, samples: Samples, *, merges_twins: bool) -> Self:
        """Compare ever more rows of ever fewer suspects, so ordinary data cost almost nothing."""
        first_values = _first_values(samples)
        suspects = list(range(samples.n_spins))
        n_rows = _FIRST_ROWS
        while True:
            constant, twins = _alike(
                samples.spins[:n_rows, suspects] * first_values[suspects], suspects
            )
            suspects = sorted(constant + [spin for group in twins for spin in group])
            if not suspects or n_rows >= len(samples.spins):
                return cls(samples, constant, twins, merges_twins)
            n_rows *= _MORE_ROWS

    def without_chance_twins(self) -> Self:
        """For methods whose edges are claims, since rare spins can be identical by chance."""
        return replace(self, twins=[group for group in self.twins if self._is_proven(group[0])])

    def _is_proven(self, spin: int) -> bool:
        """Whether the likelihood ratio of an exact copy of this spin would pay for an edge."""
        samples = self.samples
        up = np.average(samples.spins[:, spin] > 0, weights=samples.counts)
        entropy = -(up * np.log(up) + (1 - up) * np.log1p(-up))
        penalty = ebic_penalty(comb(samples.n_spins, 2), samples.n_effective)
        return bool(2 * samples.n_effective * entropy > _PENALTIES_FOR_TWINS * penalty)

    @cached_property
    def copies(self) -> list[tuple[int, int]]:
        """Each twin that is set aside, after the first of its group."""
        if not self.merges_twins:
            return []
        return [(first, copy) for first, *copies in self.twins for copy in copies]

    @cached_property
    def is_varied(self) -> np.ndarray:
        """Which spins are left to fit."""
        is_varied = np.ones(self.samples.n_spins, bool)
        is_varied[self.constant] = False
        is_varied[[copy for _, copy in self.copies]] = False
        return is_varied

    @property
    def strength(self) -> float:
        """The size of a term that expects half a sample to disagree, where none did."""
        return 0.5 * float(np.log(2 * self.samples.n_samples + 1))

    def terms(self) -> Model:
        """A field for each constant spin, and a coupling that ties each copy to its first."""
        samples = self.samples
        members = pairwise_members(
            np.array(self.constant, np.int64), np.array(self.copies, np.int64)
        )
        # The last entry serves the -1 that pads `members`.
        signs = np.append(_first_values(samples), 1)[members].prod(axis=1)
        return Model.from_members(
            members, self.strength * signs, samples.n_spins, names=samples.names
        )

    def caveats(self) -> list[str]:
        return [*self.caveats_on_constants(), *self._caveats_on_twins()]

    def caveats_on_constants(self) -> list[str]:
        if not self.constant:
            return []
        names = listing(self.samples.names[spin] for spin in self.constant)
        return [
            f"Constant in every sample: {names}. Nothing shows how a constant spin couples, so it "
            f"gets no edge, and a field of size {self.strength:.2f}: the data only say that it is "
            "at least about that strong."
        ]

    def _caveats_on_twins(self) -> list[str]:
        if not self.twins:
            return []
        if self.merges_twins:
            consequence = (
                "The first of a group carries its edges, and each copy is tied to it by a coupling "
                f"of size {self.strength:.2f}: the data only say that it is at least about that "
                "strong."
            )
        else:
            consequence = "Couplings between them are set by the penalty, not by the data."
        equations = listing(map(self._equation, self.twins))
        return [f"Identical in every sample: {equations}. {consequence}"]

    def _equation(self, group: list[int]) -> str:
        """Such as "a = b = not c"."""
        first_values = _first_values(self.samples)
        sides = []
        for spin in group[:_MOST_TWINS_NAMED]:
            negation = "" if first_values[spin] == first_values[group[0]] else "not "
            sides.append(f"{negation}{self.samples.names[spin]}")
        if len(group) > _MOST_TWINS_NAMED:
            sides.append(f"{len(group) - _MOST_TWINS_NAMED} more")
        return " = ".join(sides)


def _first_values(samples: Samples) -> np.ndarray:
    """Each spin's first cell that is not missing."""
    if not samples.n_missing:
        return samples.spins[0]
    return samples.spins[np.argmax(samples.spins != 0, axis=0), np.arange(samples.n_spins)]


def _alike(relative: np.ndarray, suspects: list[int]) -> tuple[list[int], list[list[int]]]:
    """The constant suspects and the groups of twins, from each one's cells over its first value."""
    varies = np.any(relative < 0, axis=0).tolist()
    constant = []
    by_cells = defaultdict(list)
    for spin, cells, does_vary in zip(suspects, relative.T, varies, strict=True):
        if does_vary:
            by_cells[cells.tobytes()].append(spin)
        else:
            constant.append(spin)
    return constant, [group for group in by_cells.values() if len(group) > 1]
