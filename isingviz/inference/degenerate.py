"""Spins that never change, or that copy another: their true optimum lies at infinity."""

from collections import defaultdict
from dataclasses import replace
from math import comb
from typing import NamedTuple

import numpy as np

from isingviz.base.errors import InputError
from isingviz.base.wording import listing
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.core.terms import padded, pairwise_members
from isingviz.inference.method import Method, Task
from isingviz.inference.selection import ebic_penalty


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
                " = ".join(
                    f"{'' if first[i] == first[group[0]] else 'not '}{names[i]}" for i in group[:6]
                )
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


class VariedMethod(Method):
    """A method that is spared constant and identical spins: they are set aside, and put back into its fit."""

    def fit_varied(self, task: Task) -> Fit:
        raise NotImplementedError

    def fit(self, task: Task) -> Fit:
        samples, structure = task.samples, task.structure
        if structure is not None and structure.order > 2 and not self.suits(structure):
            raise InputError(
                f"{self.title} fits pairs, and the structure has terms of {structure.order} spins."
            )
        degenerate = find_degenerate(samples)
        if (
            not self.needs_threshold
        ):  # its edges are claims, and rare spins can be identical by chance
            degenerate = degenerate._replace(
                twins=[group for group in degenerate.twins if _proven(samples, group)]
            )
        # With a known structure, a copy has neighbours of its own to explain, so it stays.
        copies = [
            (group[0], copy)
            for group in degenerate.twins
            for copy in group[1:]
            if structure is None
        ]
        caveats = degenerate.caveats(samples, merged=structure is None)
        if not degenerate.constant and not copies:
            fit = self.fit_varied(task)
            return replace(fit, caveats=caveats + fit.caveats)

        varied = np.setdiff1d(
            np.arange(samples.n_spins), degenerate.constant + [copy for _, copy in copies]
        )
        added = pairwise_members(
            np.array(degenerate.constant, np.int64), np.array(copies, np.int64)
        )
        values = certainty(samples) * np.append(samples.spins[0], 1)[added].prod(axis=1)
        if not len(varied):
            model = Model.from_members(added, values, samples.n_spins, names=samples.names)
            return Fit(model, self.key, samples.n_samples, self.values(), caveats=caveats)
        reduced = samples.take(columns=varied)
        fit = self.fit_varied(
            Task(reduced, structure and structure.of_spins(varied), None, task.job)
        )
        members = np.append(varied, -1)[fit.model.members]
        members = np.concatenate([members, padded(added, members.shape[1])])
        model = Model.from_members(
            members, np.append(fit.model.values, values), samples.n_spins, names=samples.names
        )
        # The error of a value that rests on half a count.
        stderr = fit.stderr and model.with_values(
            np.append(fit.stderr.values, np.full(len(added), 0.5**0.5))
        )
        unreliable = [tuple(varied[list(term)].tolist()) for term in fit.unreliable] + copies
        return replace(
            fit, model=model, stderr=stderr, caveats=caveats + fit.caveats, unreliable=unreliable
        )


def _proven(samples: Samples, twins: list[int]) -> bool:
    """Whether being identical pays the price of any other edge."""
    up = np.average(samples.spins[:, twins[0]] > 0, weights=samples.counts)
    evidence = -2 * samples.n_effective * (up * np.log(up) + (1 - up) * np.log1p(-up))
    return bool(evidence > 2 * ebic_penalty(comb(samples.n_spins, 2), samples.n_effective))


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
