"""Which couplings are doubtful and why, in words for a paper."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from isingviz.base.wording import MOST_LISTED, TermCaveat, counted, term_names
from isingviz.validation.analysis import Analysis

# Words of a caveat, which speaks to the user, and the same ground as a reader is told it.
_GROUNDS = {
    "come back in under": "Stability was too low",
    "differ between the groups": "The coupling differed between the groups",
    "very few rows": "The estimate rested on very few rows",
    "One combination of values": "The estimate rested on very few rows",
    "Barely detected": "The estimate was close to the bar for selection, and so likely overstated,",
    "one-hot": "The variables excluded each other, which makes a coupling infinite,",
    "exclude each other": "The variables excluded each other, which makes a coupling infinite,",
    "group or covariates predict": "The groups or covariates all but determined a variable",
    "within noise of zero": "The estimate was within noise of zero",
    "Some states never occur": "A pseudocount set the estimate",
    "no real, finite solution": "The method had no finite solution",
    "cannot be measured": "Missing cells left the coupling unmeasured",
    "may stand in for": "An unmeasured pair could account for the coupling",
}
_OTHER_GROUND = "The method's own diagnostics failed"


def on_the_doubtful(analysis: Analysis) -> Iterator[str]:
    couplings = analysis.couplings
    doubtful = {
        term_names(term, couplings.names) for term in couplings.members[~couplings.reliable]
    }
    if not doubtful:
        return
    verb = "was" if len(doubtful) == 1 else "were"
    yield f"In all, {counted(len(doubtful), analysis.noun)} {verb} marked as doubtful."
    terms_by_ground: dict[str, list[tuple[Hashable, ...]]] = defaultdict(list)
    for caveat in analysis.fit.caveats:
        if isinstance(caveat, TermCaveat):
            terms_by_ground[_ground_of(caveat)] += caveat.terms
    for ground, terms in terms_by_ground.items():
        distinct = dict.fromkeys(terms)
        if len(distinct) > MOST_LISTED:  # a paper has no use for a list that is cut short
            yield f"{ground} for {counted(len(distinct), analysis.noun)}."
        else:
            yield TermCaveat(ground + " for {terms}.", distinct)


def _ground_of(caveat: TermCaveat) -> str:
    grounds = (ground for words, ground in _GROUNDS.items() if words in caveat.template)
    return next(grounds, _OTHER_GROUND)
