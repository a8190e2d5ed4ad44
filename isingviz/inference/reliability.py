"""Flagging the couplings of a fit whose values or intervals are not to be trusted."""

from dataclasses import replace

import numpy as np

from isingviz.base.wording import TermCaveat, term_names
from isingviz.core.fit import Fit
from isingviz.core.terms import as_terms

_FEW_ROWS_STDERR = 0.35  # that of about ten rows, whose estimate is far from normal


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
    is_coupling = fit.model.orders > 1
    errors = standard_errors(fit)
    rests_on_few_rows = is_coupling & (errors > _FEW_ROWS_STDERR)
    fit = flagged(
        fit,
        rests_on_few_rows,
        "Set by very few rows, so the intervals are not to be trusted: {terms}.",
    )
    if penalty is None:
        return fit
    # A coupling is kept only if its estimate is large, so near that bar the estimates run high.
    is_near_the_bar = np.abs(fit.model.values) < (np.sqrt(penalty) + 1) * errors
    return flagged(
        fit,
        is_coupling & is_near_the_bar & ~rests_on_few_rows,
        "Barely detected, so probably overstated, with intervals not to be trusted: {terms}.",
    )


def within_noise(fit: Fit, z: float) -> np.ndarray:
    """Which terms are couplings within `z` standard errors of zero."""
    return (fit.model.orders > 1) & (np.abs(fit.model.values) < z * standard_errors(fit))


def standard_errors(fit: Fit) -> np.ndarray:
    if fit.stderr is None:
        raise ValueError(f"A fit by {fit.method} has no standard errors.")
    return fit.stderr.values
