"""Spins that never change, or that copy another: their true optimum lies at infinity."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from isingviz.core.errors import listing
from isingviz.core.samples import Samples


class Degenerate(NamedTuple):
    constant: list[int]
    twins: list[list[int]]  # groups that are equal or opposite in every sample

    def caveats(self, samples: Samples, *, merged: bool) -> list[str]:
        names, first = samples.names, samples.spins[0]
        sentences = []
        if self.constant:
            sentences.append(
                f"Constant in every sample: {listing(names[i] for i in self.constant)}. Nothing shows how a "
                f"constant spin couples, so it gets no edge, and a field of size {certainty(samples):.2f}: the data "
                "only say that it is at least about that strong."
            )
        if self.twins:
            groups = (
                " = ".join(f"{'' if first[i] == first[group[0]] else 'not '}{names[i]}" for i in group[:6])
                + (f" = {len(group) - 6} more" if len(group) > 6 else "")
                for group in self.twins
            )
            consequence = (
                f"The first of a group carries its edges, and each copy is tied to it by a coupling of size "
                f"{certainty(samples):.2f}: the data only say that it is at least about that strong."
                if merged
                else "Couplings between them are set by the penalty, not by the data."
            )
            sentences.append(f"Identical in every sample: {listing(groups)}. {consequence}")
        return sentences


def certainty(samples: Samples) -> float:
    """The coefficient that expects half a sample to disagree, where none did."""
    return 0.5 * float(np.log(2 * samples.n_samples + 1))


def find_degenerate(samples: Samples) -> Degenerate:
    """Compare ever more rows of ever fewer suspects, so that ordinary data cost almost nothing."""
    spins = samples.spins
    suspects, n_rows = list(range(samples.n_spins)), 64
    while True:
        flips = np.packbits(spins[0, suspects, None] != spins[:n_rows, suspects].T, axis=1)
        alike = defaultdict(list)
        for spin, pattern in zip(suspects, flips, strict=True):
            alike[pattern.tobytes()].append(spin)
        constant = alike.pop(bytes(flips.shape[1]), [])
        twins = [group for group in alike.values() if len(group) > 1]
        suspects = sorted(constant + [spin for group in twins for spin in group])
        if not suspects or n_rows >= len(spins):
            return Degenerate(constant, twins)
        n_rows *= 8
