"""Do groups have the same couplings? Tests of all pairs, of each pair and of global strength."""

import threading
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from isingviz.base.blas import serial_blas
from isingviz.base.errors import InputError, require_count
from isingviz.base.job import Job, Progress
from isingviz.base.seeds import generator
from isingviz.core.model import Model
from isingviz.core.resampling import joined
from isingviz.core.samples import Samples
from isingviz.inference.learning import learn
from isingviz.io.write.tables import spin_columns
from isingviz.validation.comparison import ORDINALS, SIGNIFICANT, Comparison
from isingviz.validation.contrasts import Contrasts
from isingviz.validation.matching import Groups, matched_groups
from isingviz.validation.permutation_test import permuted_contrasts
from isingviz.validation.sign_flips import flipped_contrasts, most_sign_flips

_FEWEST_PERMUTATIONS = 19  # with fewer, no p-value can be as low as SIGNIFICANT
_MOST_PERMUTATIONS = 10**6
_MOST_FLIPPED_BY_CHOICE = 200_000  # samples, each of which gets a sign: a limit on the work


@serial_blas()
def compare_groups(
    first: Any,
    second: Any = None,
    permutations: int = 999,
    *,
    paired: bool = False,
    seed: int = 0,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> Comparison:
    """Test whether groups have the same coupling in every pair, and the same global strength.

    Each group has fields of its own, so a difference in how common the variables are is not a
    difference here. Variables are matched by name, and those that a group lacks are left out.

    Each permutation deals the samples, their clusters or a time series' blocks into new groups, and
    fits those afresh. That does not suit rows that are paired or have weights or covariates, groups
    that differ in their means, or a dense network. There it flips the sign of what each person adds
    to the estimates, at random.

    Args:
        first, second: two groups, in any form that `learn` takes. Or `first` alone holds 2 to 10
            groups: as a list, as a dict with their names, or as samples with a `group`. In those,
            a `cluster` that reaches into several groups, as a person does in waves, pairs them.
        permutations: how many to draw. No p-value can be below 1 / (permutations + 1).
        paired: whether separate tables hold the same people, in the same order.
        seed: for the permutations and the missing cells.
        progress, cancel: as for `learn`.
    """
    if isinstance(permutations, Samples) or np.ndim(permutations):
        raise InputError("Pass three groups or more together, as compare_groups([a, b, c]).")
    groups = matched_groups(first if second is None else [first, second], paired=paired)
    permutations = require_count(
        "permutations", permutations, least=_FEWEST_PERMUTATIONS, most=_MOST_PERMUTATIONS
    )
    job = Job(progress=progress, cancel=cancel)
    rng = generator(seed)
    if groups.are_exchangeable and _suit_dealing(groups, cancel):
        return _comparison(groups, permuted_contrasts(groups, permutations, rng, job), cancel)
    if groups.are_exchangeable and _are_too_large_to_flip(groups, permutations):
        # Dealing still tests the pairs rightly.
        dealt = _comparison(groups, permuted_contrasts(groups, permutations, rng, job), cancel)
        return replace(dealt, strength_p_value=None)
    return _comparison(groups, flipped_contrasts(groups, permutations, rng, job), cancel)


def _are_too_large_to_flip(groups: Groups, permutations: int) -> bool:
    return groups.n_samples > _MOST_FLIPPED_BY_CHOICE or permutations > most_sign_flips(groups)


def _suit_dealing(groups: Groups, cancel: threading.Event | None) -> bool:
    """Dealing is exact for groups from one sparse model.

    With other fields in each group, it told equal global strengths apart in 8% of simulated tables.
    And it fits a sparse graph, whose edges absorb the rest of a dense network: then it was 17%.
    """
    if groups.differ_in_means():
        return False
    pooled = joined(groups.samples, max(group.dependence for group in groups.samples))
    return learn(pooled, match_moments=False, cancel=cancel).established is None


def _comparison(groups: Groups, contrasts: Contrasts, cancel: threading.Event | None) -> Comparison:
    p_values = contrasts.p_values_of_pairs()
    by_difference = np.argsort(-contrasts.observed.z)
    listed = by_difference[(contrasts.is_edge | (p_values <= SIGNIFICANT))[by_difference]]
    pairs = contrasts.pairs[listed]
    couplings = contrasts.observed.couplings[:, listed]
    has_gaps = any(group.n_missing for group in groups.samples)
    if len(pairs) and (has_gaps or contrasts.flips_signs):
        # The test's own estimates lean on the pooled fit, which pulls the groups together.
        fitted = contrasts.pairs[np.union1d(listed, np.flatnonzero(contrasts.is_modelled))]
        structure = Model.from_members(
            fitted, np.ones(len(fitted)), len(groups.names), names=groups.names
        )
        fits = [learn(group, structure=structure, cancel=cancel) for group in groups.samples]
        couplings = np.array([fit.network.strength_of(pairs) for fit in fits])
    table = pd.DataFrame(spin_columns(pairs, groups.names))
    by_group = dict(zip(ORDINALS, couplings, strict=False))
    strengths = np.abs(couplings) @ contrasts.is_edge[listed]
    return Comparison(
        table=table.assign(**by_group, p_value=p_values[listed]),
        p_value=contrasts.overall_p_value(),
        permutations=contrasts.n_permutations,
        global_strength=pd.Series(strengths, groups.labels, name="global strength"),
        strength_p_value=contrasts.p_value_of_strength(),
        is_paired=groups.is_paired,
        flips_signs=contrasts.flips_signs,
        names=groups.names,
        left_out=groups.left_out,
        caveats=tuple(groups.caveats()),
    )
