"""From the user's groups to samples of the same variables, in the same order and coding."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
from scipy import special

from isingviz.base.errors import InputError
from isingviz.base.wording import LostRowsNote, listing
from isingviz.core.names import Names, is_unnamed
from isingviz.core.resampling import unit_of_row
from isingviz.core.samples import Samples
from isingviz.core.variable import Variables
from isingviz.validation.comparison import ORDINALS, SIGNIFICANT

MAX_COMPARED_SPINS = 2000  # a limit on the work, since each permutation estimates every pair
_FEWEST_MEASURING = 30  # samples; with fewer, a coupling's error is as large as most couplings
_TINY = 1e-9  # in place of a variance of 0, for a variable that is constant or never seen


@dataclass(frozen=True)
class Groups:
    """Samples to be compared.

    Attributes:
        is_paired: whether a cluster's number stands for the same cluster in every group.
        left_out: the variables that some group lacks, or has no value of.
    """

    samples: list[Samples]
    labels: list[str]
    is_paired: bool
    left_out: Names

    @property
    def names(self) -> Names:
        return self.samples[0].names

    @property
    def n_samples(self) -> int:
        return sum(group.n_samples for group in self.samples)

    @property
    def are_exchangeable(self) -> bool:
        """Whether a row could as well have been in another group, if the models are the same."""
        is_adjusted = any(
            group.rows.weights is not None or group.covariates is not None for group in self.samples
        )
        return not (self.is_paired or is_adjusted)

    def caveats(self) -> Iterator[str]:
        """On the groups that are too small, or in which a variable never varies."""
        for label, group in zip(self.labels, self.samples, strict=True):
            varies = (group.spins > 0).any(axis=0) & (group.spins < 0).any(axis=0)
            if group.n_samples < _FEWEST_MEASURING:
                yield (
                    f"There are only {group.n_samples} samples in {label}, so its couplings and "
                    "global strength are mostly noise."
                )
            elif not varies.all():
                constant = listing(self.names[spin] for spin in np.flatnonzero(~varies))
                yield (
                    f"In {label} the couplings of {constant} cannot be measured or compared, "
                    "since every sample there has the same value."
                )

    def differ_in_means(self) -> bool:
        """By a chi-square test of each variable, with a Bonferroni correction."""
        inflations = np.array([[group.dependence.field_inflation] for group in self.samples])
        seen = np.array([group.counts @ np.abs(group.spins) for group in self.samples]) / inflations
        sums = np.array([group.counts @ group.spins for group in self.samples]) / inflations
        means = sums.sum(axis=0) / (seen.sum(axis=0) + _TINY)
        squares = (sums - seen * means) ** 2 / (seen * (1 - means**2) + _TINY)
        p_values = special.chdtrc(len(self.samples) - 1, squares.sum(axis=0))
        return bool(p_values.min() * len(p_values) <= SIGNIFICANT)


def matched_groups(given: Any, *, paired: bool) -> Groups:
    """For the `first` and `paired` of `compare_groups`."""
    labelled = _labelled(given)
    if not 2 <= len(labelled) <= len(ORDINALS):
        raise InputError(
            f"The comparison takes 2 to {len(ORDINALS)} groups, and not {len(labelled):,}."
        )
    groups = [Samples.of(group).pooled() for _, group in labelled]
    _require_same_roles(groups)
    is_paired = paired
    if isinstance(given, Samples):
        is_paired = _share_clusters(groups)
        if paired and not is_paired:
            raise InputError(
                "No `cluster` reaches into two groups, so nothing is paired. Name the column that "
                "says whose each row is as the `cluster`."
            )
    elif paired:
        groups = _paired_by_position(groups)
    shared, left_out = _shared_variables(groups)
    groups = [_with_variables(group, shared) for group in groups]
    return Groups(groups, [label for label, _ in labelled], is_paired, left_out)


def _labelled(given: Any) -> list[tuple[str, Any]]:
    if isinstance(given, Samples) and given.rows.group is not None:
        column = given.rows.group.column  # without which a number would name nothing
        given = {
            f"{column} {label}" if label.isdecimal() else label: group
            for label, group in given.groups.items()
        }
    if isinstance(given, Mapping):
        return [(str(label), group) for label, group in given.items()]
    if isinstance(given, list | tuple):
        return [(f"group {place}", group) for place, group in enumerate(given, 1)]
    raise InputError(
        "There is only one group. Pass two tables, a list or a dict of them, or samples that were "
        "read with a `group`."
    )


def _require_same_roles(groups: list[Samples]) -> None:
    if len({group.rows.cluster is None for group in groups}) > 1:
        raise InputError("Either every group needs a `cluster`, or none.")
    covariates = {
        frozenset(() if group.covariates is None else group.covariates.dtypes.map(_kind).items())
        for group in groups
    }
    if len(covariates) > 1:
        raise InputError("Every group needs the same `covariates`, each numeric in all or in none.")


def _kind(dtype: Any) -> str:
    return str(dtype.kind)


def _share_clusters(groups: list[Samples]) -> bool:
    clusters = [np.unique(own.rows.cluster) for own in groups if own.rows.cluster is not None]
    return bool(clusters) and len(np.unique(np.concatenate(clusters))) < sum(map(len, clusters))


def _paired_by_position(groups: list[Samples]) -> list[Samples]:
    """With the same cluster for the same row of each."""
    first = groups[0]
    are_alike = all(
        len(group.rows) == len(first.rows)
        and not group.rows.is_counted
        and np.array_equal(group.rows.cluster, first.rows.cluster)  # type: ignore[arg-type]
        for group in groups
    )
    if not are_alike:
        raise InputError(
            "With `paired`, each table needs one row for each person, in the same order. If some "
            "missed a wave, put all rows in one table, and read it with a `group` and a `cluster`."
        )
    if any(isinstance(note, LostRowsNote) for group in groups for note in group.notes):
        raise InputError(
            "Empty rows were left out in reading, so the rest cannot be `paired` by their place. "
            "Put all rows in one table, and read it with a `group` and a `cluster`."
        )
    slowest = max(groups, key=lambda group: group.dependence)
    units = unit_of_row(slowest)
    people = np.arange(len(first.rows)) if units is None else units
    return [
        group.with_rows(replace(group.rows, cluster=people, series=None, independent=True))
        for group in groups
    ]


def _shared_variables(groups: list[Samples]) -> tuple[Variables, Names]:
    """Those that every group has, as the first has them, and the names of the others."""
    seen = [compress(group.names, np.count_nonzero(group.spins, axis=0)) for group in groups]
    shared = set.intersection(*map(set, seen))
    every = dict.fromkeys(name for group in groups for name in group.names)
    left_out = tuple(name for name in every if name not in shared)
    have_same_names = all(len(group.names) == len(every) for group in groups)
    if not have_same_names and any(is_unnamed(group.names) for group in groups):
        raise InputError(
            "A group's variables have no names, so every group needs the same number of unnamed "
            "ones. Or give them all names."
        )
    if not 2 <= len(shared) <= MAX_COMPARED_SPINS:
        others = f" Some lack {listing(left_out)}." if left_out else ""
        raise InputError(
            f"The groups need from 2 to {MAX_COMPARED_SPINS:,} variables of the same names, and "
            f"have {len(shared):,}.{others}"
        )
    return tuple(own for own in groups[0].variables if own.name in shared), left_out


def _with_variables(group: Samples, variables: Variables) -> Samples:
    """A variable whose two values are coded the other way round is turned over."""
    names = tuple(variable.name for variable in variables)
    if group.names != names:
        group = group.take(columns=[group.names.index(name) for name in names])
    is_reversed = [
        own.levels != wanted.levels and own.levels == wanted.levels[::-1]
        for own, wanted in zip(group.variables, variables, strict=True)
    ]
    if not any(is_reversed):
        return group
    return group.with_spins(np.where(is_reversed, -group.spins, group.spins))
