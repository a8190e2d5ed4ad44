"""Can I trust it? A plain answer, the reasons for it, and what to do.

The model is judged here, by the model check. Its edges are judged apart, in `edge_standing.py`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

from isingviz.base.wording import LeadingCaveat, counted
from isingviz.core.fit import CUT_BY_THRESHOLD, Fit
from isingviz.inference.method import DEFAULT_METHOD, method_named
from isingviz.inference.reliability import UNMIXED
from isingviz.validation.checks import ModelCheck
from isingviz.validation.comparison import Comparison
from isingviz.validation.edge_standing import EdgeStanding, unmeasured_caveats
from isingviz.validation.misses import misses_fitted_statistics, sizes_of_misses
from isingviz.validation.refitting import given_structure


@dataclass(frozen=True)
class Verdict:
    """Whether a fit can be trusted. `str` gives all of it.

    Attributes:
        answer: one short sentence, which starts with "Yes", "Partly", "No" or "Not known".
        reasons: sentences on the model, with the size of any misfit, and then on the edges.
        advice: sentences on what to do. An option's name stands in backquotes.
    """

    answer: str
    reasons: tuple[str, ...]
    advice: tuple[str, ...]

    def __str__(self) -> str:
        return " ".join([self.answer, *self.reasons, *self.advice])


class _Standing(Enum):
    """How far the model gives back the data."""

    UNCHECKED = "unchecked"
    WHOLLY = "wholly"
    UP_TO_PAIRS = "up to pairs"
    OVERFITTED = "overfitted"  # it has these rows' means and pairs, but predicts others badly
    DOUBTED = "doubted"  # the method itself found a misfit, and there is no model check
    DISPUTED = "disputed"  # doubted by the method, though the model check finds means and pairs
    NOT = "not"


_SHORT_ANSWERS = {
    _Standing.NOT: "No: the model does not give back the data.",
    _Standing.DOUBTED: "No, not as a model of the data.",
    _Standing.DISPUTED: (
        "Not known: the model check finds the means and pairs, but the method doubts them."
    ),
    _Standing.UNCHECKED: "Not known: the model has not been checked.",
    _Standing.OVERFITTED: (
        "Partly: the model fits these rows, but predicts others worse than independence does."
    ),
}


def verdict_on(
    fit: Fit,
    check: ModelCheck | None = None,
    *,
    is_resampled: bool = False,
    comparison: Comparison | None = None,
    has_groups: bool = False,
) -> Verdict:
    """Judge a fit by its flags and caveats, and by its model check if there is one.

    Args:
        is_resampled: whether the flags include those of a bootstrap.
        comparison: of the groups' couplings, if it was done.
        has_groups: whether the fit gave several groups the same couplings.
    """
    standing = _standing(fit, check)
    edges = EdgeStanding(
        fit,
        fit.network.strongest(),
        is_resampled=is_resampled,
        comparison=comparison,
        has_groups=has_groups,
    )
    return Verdict(
        answer=_answer(standing, edges),
        reasons=(*_on_the_model(standing, fit, check), *edges.reasons()),
        advice=(*_advice_on_the_model(standing, fit, edges.cures()), *edges.advice()),
    )


def leading_caveats(fit: Fit) -> list[str]:
    """What the method itself holds against its model."""
    return [caveat for caveat in fit.caveats if isinstance(caveat, LeadingCaveat)]


def own_doubts(fit: Fit) -> list[str]:
    """The leading caveats that a passed model check does not overrule.

    The rest only say that nothing made the model match the data, which it may do all the same.
    """
    if fit.established is not None and not fit.options.get("match_moments", True):
        return []
    return [caveat for caveat in leading_caveats(fit) if caveat != CUT_BY_THRESHOLD]


def _standing(fit: Fit, check: ModelCheck | None) -> _Standing:
    doubts = own_doubts(fit)
    if check is None:
        has_misfit = any(doubt != UNMIXED for doubt in doubts)
        return _Standing.DOUBTED if has_misfit else _Standing.UNCHECKED
    if misses_fitted_statistics(check.table):
        return _Standing.NOT
    if doubts:
        return _Standing.DISPUTED
    if check.predicts_badly:
        return _Standing.OVERFITTED
    return _Standing.WHOLLY if check.passed else _Standing.UP_TO_PAIRS


def _answer(standing: _Standing, edges: EdgeStanding) -> str:
    if standing in _SHORT_ANSWERS:
        return _SHORT_ANSWERS[standing]
    model = "the model gives back the data"
    if standing is _Standing.UP_TO_PAIRS:
        model = "the model has the data's means and pair correlations, but misses larger patterns"
    if edges.groups_differ:
        return f"Partly: with all groups together, {model}. The groups' own couplings differ."
    if edges.mixing_caveats:
        return f"Partly: {model}. Its {edges.noun}s may come from differences between the rows."
    if edges.are_untested:
        return f"Partly: {model}. Its {edges.noun}s are untested."
    if edges.n_reliable < edges.n_claimed:
        share = f"{edges.n_reliable:,} of its {counted(edges.n_claimed, edges.noun)}"
        return f"Partly: {model}, and {share} can be relied on."
    if unmeasured_caveats(edges.fit):
        return f"Partly: {model}. Some of its terms cannot be measured."
    if standing is _Standing.UP_TO_PAIRS:
        return f"Partly: {model}."
    has_caveats = edges.fit.caveats or edges.groups_are_untested
    return f"Yes, with caveats: {model}." if has_caveats else f"Yes: {model}."


def _on_the_model(standing: _Standing, fit: Fit, check: ModelCheck | None) -> Iterator[str]:
    if check is None or standing is _Standing.DISPUTED:
        yield from leading_caveats(fit)
    else:
        yield from sizes_of_misses(check.table)
    if check is not None and check.predicts_badly:
        yield check.on_the_loss()


def _advice_on_the_model(standing: _Standing, fit: Fit, cures: list[str]) -> Iterator[str]:
    """`cures` are for known differences between the rows, which explain a misfit best."""
    if standing is _Standing.NOT:
        yield "Do not simulate or predict from it."
    yield from cures
    if standing is _Standing.UP_TO_PAIRS:
        yield (
            "Use it for pairs, but not for how often many variables occur together. A hidden "
            "cause or a mix of groups can do this, and so can larger terms, which a higher "
            "`order` looks for."
        )
    elif standing is _Standing.OVERFITTED:
        yield f"Do not predict from it. {_cure_for_overfitting(fit)}"
    elif standing in (_Standing.NOT, _Standing.DOUBTED, _Standing.DISPUTED):
        is_explained = cures and CUT_BY_THRESHOLD not in fit.caveats
        if not is_explained:
            yield _cure(fit)


def _cure_for_overfitting(fit: Fit) -> str:
    if fit.shifts is not None:
        return "Look for extreme values among the `covariates`, and merge small groups."
    if fit.method != DEFAULT_METHOD:
        return f"Use the method {DEFAULT_METHOD}, which fits only what the rows can support."
    return "It needs more rows, or fewer terms."


def _cure(fit: Fit) -> str:
    """The first thing to change when the model misses means or pairs."""
    if fit.options.get("threshold"):
        return "Lower the `threshold`, which drops couplings that the model may need."
    if given_structure(fit) is not None:
        return f"The given structure may lack terms: fit without it, by {DEFAULT_METHOD}."
    if fit.method != DEFAULT_METHOD and fit.established is None:
        return f"Use the method {DEFAULT_METHOD}, which fits every pair where that is needed."
    if not fit.options.get("match_moments", True):
        return "Set `match_moments` to true, to finish the fit."
    if fit.established is not None:
        return (
            "Look for rows that are not alike, and name their `group` or `covariates`. Leave out "
            "variables that nearly copy others."
        )
    overstated = "The edges may be too large, as they stand in for weaker pairs."
    most_spins = method_named(DEFAULT_METHOD).max_adjusted_spins  # one engine does both
    if fit.model.n_spins > most_spins:
        return f"{overstated} Keep at most {most_spins:,} variables, to fit those too."
    at_order = "" if fit.options.get("order", 2) == 2 else ", and `order` to 2"
    return f"{overstated} To fit those too, set `background` to always{at_order}."
