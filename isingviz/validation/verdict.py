"""Can I trust it? A plain answer, the reasons for it, and what to do.

The model and its edges are judged apart: the first by the model check, the second by their flags.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

from isingviz.base.wording import LeadingCaveat, UnmeasuredCaveat, counted
from isingviz.core.fit import Fit
from isingviz.core.network import Network
from isingviz.inference.method import DEFAULT_METHOD, method_named
from isingviz.inference.reliability import n_infinite_edges
from isingviz.validation.checks import ModelCheck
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
    DOUBTED = "doubted"  # by the method itself, with no model check
    DISPUTED = "disputed"  # doubted by the method, though the model check finds means and pairs
    NOT = "not"


def verdict_on(fit: Fit, check: ModelCheck | None = None, *, is_resampled: bool = False) -> Verdict:
    """Judge a fit by its flags and caveats, and by its model check if there is one.

    Args:
        is_resampled: whether the flags include those of a bootstrap.
    """
    standing = _standing(fit, check)
    edges = _Edges(fit, fit.network.strongest(), is_resampled)
    unmeasured = unmeasured_caveats(fit)
    return Verdict(
        answer=_answer(standing, edges),
        reasons=(*_on_the_model(standing, fit, check), edges.summary(), *unmeasured),
        advice=(*_advice_on_the_model(standing, fit), *edges.advice()),
    )


def leading_caveats(fit: Fit) -> list[str]:
    """What the method itself holds against its model."""
    return [caveat for caveat in fit.caveats if isinstance(caveat, LeadingCaveat)]


def unmeasured_caveats(fit: Fit) -> list[str]:
    """What these rows cannot measure, each with what to do about it."""
    return [caveat for caveat in fit.caveats if isinstance(caveat, UnmeasuredCaveat)]


def noun_for(couplings: Network) -> str:
    """What to call one of these couplings."""
    return "edge" if couplings.order == 2 else "coupling"


def n_weak_couplings(network: Network) -> int:
    """How many couplings are neither zero nor established."""
    return int((~network.established & (network.strength != 0)).sum())


@dataclass(frozen=True)
class _Edges:
    """The `claimed` couplings of a fit, and what can be said for them."""

    fit: Fit
    claimed: Network
    is_resampled: bool

    @property
    def n_claimed(self) -> int:
        return len(self.claimed.members)

    @property
    def n_reliable(self) -> int:
        return int(self.claimed.reliable.sum())

    @property
    def noun(self) -> str:
        return noun_for(self.claimed)

    @property
    def are_untested(self) -> bool:
        """Whether nothing sets them apart from noise: no error, threshold or given structure."""
        fit = self.fit
        if not self.n_claimed or fit.stderr is not None or fit.options.get("threshold"):
            return False
        return method_named(fit.method).needs_threshold and given_structure(fit) is None

    def summary(self) -> str:
        if not self.n_claimed:
            return "No edge was found."
        if self.are_untested:
            return f"This method tests no {self.noun}, so a small one may be noise."
        total = counted(self.n_claimed, self.noun)
        n_doubtful = self.n_claimed - self.n_reliable
        if n_doubtful:
            verb = "is" if n_doubtful == 1 else "are"
            return f"Of {total}, {n_doubtful:,} {verb} doubtful; the caveats say why."
        if self.is_resampled:
            return f"No {self.noun} is doubtful, and most resamples bring each back."
        return f"No {self.noun} is flagged, but no bootstrap has tried them."

    def advice(self) -> Iterator[str]:
        if not self.n_claimed:
            yield "Do not take a lack of edges for independence: weak ones take more rows to show."
        elif self.are_untested:
            yield f"Set a `threshold`, or use the method {DEFAULT_METHOD}, which tests each."
        elif self.n_reliable < self.n_claimed:
            yield from self._advice_on_the_doubtful()
        elif self.fit.caveats:
            yield "Read the caveats too."

    def _advice_on_the_doubtful(self) -> Iterator[str]:
        n_infinite = n_infinite_edges(self.fit)
        if n_infinite:
            yield (
                f"Read only the sign of the {counted(n_infinite, 'edge')} between variables that "
                "exclude each other, or leave out such a variable."
            )
        if self.n_reliable + n_infinite < self.n_claimed:
            which = "any other" if n_infinite else "a"
            hope = "" if unmeasured_caveats(self.fit) else "; more rows may settle it"
            yield f"Rest no conclusion on {which} doubtful {self.noun}{hope}."


def _standing(fit: Fit, check: ModelCheck | None) -> _Standing:
    if check is not None and misses_fitted_statistics(check.table):
        return _Standing.NOT
    if leading_caveats(fit):
        return _Standing.DOUBTED if check is None else _Standing.DISPUTED
    if check is None:
        return _Standing.UNCHECKED
    return _Standing.WHOLLY if check.passed else _Standing.UP_TO_PAIRS


def _answer(standing: _Standing, edges: _Edges) -> str:
    if standing is _Standing.NOT:
        return "No: the model does not give back the data."
    if standing is _Standing.DOUBTED:
        return "No, not as a model of the data."
    if standing is _Standing.DISPUTED:
        return "Not known: the model check finds the means and pairs, but the method doubts them."
    if standing is _Standing.UNCHECKED:
        return "Not known: the model has not been checked."
    model = "the model gives back the data"
    if standing is _Standing.UP_TO_PAIRS:
        model = "the model has the data's means and pair correlations, but misses larger patterns"
    if edges.are_untested:
        return f"Partly: {model}. Its {edges.noun}s are untested."
    if edges.n_reliable < edges.n_claimed:
        share = f"{edges.n_reliable:,} of its {counted(edges.n_claimed, edges.noun)}"
        return f"Partly: {model}, and {share} can be relied on."
    if unmeasured_caveats(edges.fit):
        return f"Partly: {model}. Some of its terms cannot be measured."
    if standing is _Standing.UP_TO_PAIRS:
        return f"Partly: {model}."
    return f"Yes, with caveats: {model}." if edges.fit.caveats else f"Yes: {model}."


def _on_the_model(standing: _Standing, fit: Fit, check: ModelCheck | None) -> Iterator[str]:
    if standing in (_Standing.DOUBTED, _Standing.DISPUTED):
        yield from leading_caveats(fit)
    elif check is not None:
        yield from sizes_of_misses(check.table)


def _advice_on_the_model(standing: _Standing, fit: Fit) -> Iterator[str]:
    if standing is _Standing.UP_TO_PAIRS:
        yield (
            "Use it for pairs, but not for how often many variables occur together. A hidden "
            "cause or a mix of groups can do this, and so can larger terms, which a higher "
            "`order` looks for."
        )
    elif standing is _Standing.NOT:
        yield "Do not simulate or predict from it."
        yield _cure(fit)
    elif standing in (_Standing.DOUBTED, _Standing.DISPUTED):
        yield _cure(fit)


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
