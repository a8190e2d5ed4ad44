"""Flagging the couplings of a fit whose values or intervals are not to be trusted."""

from dataclasses import replace

import numpy as np

from isingviz.base.wording import (
    LeadingCaveat,
    TermCaveat,
    UnmeasuredCaveat,
    listing,
    term_label,
    term_names,
)
from isingviz.core.crosstabs import pair_tables
from isingviz.core.fit import Fit
from isingviz.core.samples import Samples
from isingviz.core.terms import as_terms
from isingviz.inference.engines.dense import Misfit
from isingviz.inference.exclusions import has_forbidden_cell, one_hot_sets

_HANDFUL = 5  # samples in a cell of a pair's table, the usual least for a normal approximation
_LARGEST_TRUSTED_STDERR = 0.35  # that of about ten rows, whose estimate is far from normal

_FEW_ROWS = "Set by very few rows, so the intervals are not to be trusted: {terms}."
_BARELY_DETECTED = (
    "Barely detected, so probably overstated, with intervals not to be trusted: {terms}."
)
_ONE_HOT = "These join one-hot columns, so their sizes and intervals mean nothing: {terms}."
_FORBIDDEN_CELL = (
    "In each of these pairs two values exclude each other: they never occur together, though "
    "chance would give many such rows: {terms}. If the way of recording them rules that out, "
    "the coupling is truly infinite, and the size shown means nothing. Read only its sign, or "
    "leave out one of the two variables."
)
UNMIXED = LeadingCaveat(
    "Whether the model gives back the data's means and correlations could not be checked, since "
    "its chains did not mix. The edges do not rest on that, but do not simulate from the model."
)


def flagged(fit: Fit, marked: np.ndarray, template: str) -> Fit:
    """The fit with its marked terms listed as unreliable, and in a `TermCaveat` that says why."""
    terms = as_terms(fit.model.members[marked])
    if not terms:
        return fit
    caveat = TermCaveat(template, (term_names(term, fit.model.names) for term in terms))
    unreliable = list(dict.fromkeys([*fit.unreliable, *terms]))
    return replace(fit, caveats=[*fit.caveats, caveat], unreliable=unreliable)


def with_doubts(fit: Fit, penalty: float | None = None) -> Fit:
    """Flag the couplings that rest on few rows, and those that a search has barely detected.

    `penalty` is the chi-square that they had to exceed, if they were searched for.
    """
    is_coupling = fit.is_claimed
    errors = standard_errors(fit)
    rests_on_few_rows = is_coupling & (errors > _LARGEST_TRUSTED_STDERR)
    fit = flagged(fit, rests_on_few_rows, _FEW_ROWS)
    if penalty is None:
        return fit
    # A coupling is kept only if its estimate is large, so near that bar the estimates run high.
    is_near_the_bar = np.abs(fit.model.values) < (np.sqrt(penalty) + 1) * errors
    return flagged(fit, is_coupling & is_near_the_bar & ~rests_on_few_rows, _BARELY_DETECTED)


def with_smallest_cells(fit: Fit, samples: Samples) -> Fit:
    """Record the smallest cell of each pair's 2 x 2 table, and flag the edges where it is tiny.

    A fit without errors claims no interval, and tied terms pool their rows, so those fits are left
    as they are.
    """
    model = fit.model
    if fit.stderr is None or len(np.unique(model.ties)) < len(model.ties):
        return fit
    is_pair = model.orders == 2
    tables = pair_tables(samples, model.members[is_pair, :2])
    smallest = np.full(len(model.values), -1)
    smallest[is_pair] = tables.min(axis=(1, 2))
    fit = replace(fit, smallest_cells=smallest)
    if (smallest == 0).any():
        fit = _with_exclusions(fit, samples, tables)
    is_rare = is_pair & (smallest < _HANDFUL) & fit.is_claimed
    if not is_rare.any():
        return fit
    is_rare[model.orders > 1] &= fit.network.reliable  # the others have a caveat already
    return flagged(
        fit,
        is_rare,
        f"One combination of values occurs in under {_HANDFUL} rows, so the size and the "
        "interval are not to be trusted: {terms}.",
    )


def n_infinite_edges(fit: Fit) -> int:
    """How many edges are flagged since their variables exclude each other."""
    return sum(
        len(caveat.terms)
        for caveat in fit.caveats
        if isinstance(caveat, TermCaveat) and caveat.template in (_ONE_HOT, _FORBIDDEN_CELL)
    )


def _with_exclusions(fit: Fit, samples: Samples, tables: np.ndarray) -> Fit:
    """Flag the edges that the data put at infinity. `tables` has those of the model's pairs."""
    is_pair = fit.model.orders == 2
    pairs = fit.model.members[is_pair, :2]
    is_one_hot = np.zeros(len(is_pair), bool)
    for spins in one_hot_sets(samples, pairs[tables[:, 1, 1] == 0]):
        is_one_hot[is_pair] |= np.isin(pairs, spins).all(axis=1)
        fit = fit.with_caveat(
            UnmeasuredCaveat(
                f"The columns {listing(term_names(spins, samples.names))} are one-hot: exactly one "
                "is +1 in each row. They exclude each other, so their couplings are truly "
                "infinite, however many rows there are. Keep one of them, or put them back into "
                "one column and name that as the `group` or among the `covariates`."
            )
        )
    is_forbidden = np.zeros(len(is_pair), bool)
    is_forbidden[is_pair] = has_forbidden_cell(tables, samples.n_effective / samples.n_samples)
    fit = _without_blame_on_few_rows(fit, is_one_hot | is_forbidden)
    fit = flagged(fit, fit.is_claimed & is_one_hot, _ONE_HOT)
    return flagged(fit, fit.is_claimed & is_forbidden & ~is_one_hot, _FORBIDDEN_CELL)


def _without_blame_on_few_rows(fit: Fit, marked: np.ndarray) -> Fit:
    """The marked terms have large errors, but not for the reasons that `with_doubts` gave."""
    excused = {term_names(term, fit.model.names) for term in fit.model.members[marked]}
    reasons = (_FEW_ROWS, _BARELY_DETECTED)
    caveats: list[str] = []
    for caveat in fit.caveats:
        if not isinstance(caveat, TermCaveat) or caveat.template not in reasons:
            caveats.append(caveat)
        elif not excused.issuperset(caveat.terms):
            caveats.append(caveat.about(set(caveat.terms) - excused))
    return replace(fit, caveats=caveats)


def with_misfit(fit: Fit, misfit: Misfit | None) -> Fit:
    """With a `LeadingCaveat` if the model misses the data's moments, or may miss them."""
    if misfit is None:
        return fit.with_caveat(UNMIXED)
    names = fit.model.names
    misses = []
    if misfit.shares is not None:
        count, spins, in_data, in_model = misfit.shares
        misses.append(
            f"the means of {count:,} variables (at worst, {term_label(spins, names)} is +1 in "
            f"{in_data:.1%} of the data and {in_model:.1%} of the model)"
        )
    if misfit.correlations is not None:
        count, spins, in_data, in_model = misfit.correlations
        misses.append(
            f"the correlations of {count:,} pairs (at worst, {term_label(spins, names)} has "
            f"{in_data:.2f} in the data and {in_model:.2f} in the model)"
        )
    if not misses:
        return fit
    return fit.with_caveat(
        LeadingCaveat(
            f"The model does not give back the data. It misses {' and '.join(misses)}. The edges "
            "do not rest on that, but do not simulate from the model."
        )
    )


def within_noise(fit: Fit, z: float) -> np.ndarray:
    """Which terms are couplings within `z` standard errors of zero."""
    return (fit.model.orders > 1) & (np.abs(fit.model.values) < z * standard_errors(fit))


def standard_errors(fit: Fit) -> np.ndarray:
    if fit.stderr is None:
        raise ValueError(f"A fit by {fit.method} has no standard errors.")
    return fit.stderr.values
