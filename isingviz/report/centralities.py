"""How the centralities were measured, in words for a paper."""

from collections.abc import Iterator

from isingviz.report.readings import on_the_communities
from isingviz.validation.analysis import FEWEST_TO_RANK, Analysis
from isingviz.validation.case_dropping import CERTAINTY, LEAST_CORRELATION, SHARES, CaseDropping

_MEASURES = (
    "From all the model's couplings were computed each variable's strength, expected influence "
    "(Robinaugh, Millner and McNally, J. Abnorm. Psychol. 125, 747 (2016)) and bridge strength "
    "(Jones, Ma and McNally, Multivariate Behavioral Research 56, 353 (2021)). Its predictability "
    "is the normalised accuracy in the fitted rows (Haslbeck and Waldorp, Behavior Research "
    "Methods 50, 853 (2018))."
)
_COMMUNITIES = (
    "Communities were sought by the Louvain method on the absolute couplings (Blondel, Guillaume, "
    "Lambiotte and Lefebvre, J. Stat. Mech. P10008 (2008))."
)
_DIFFERENCES = (
    "Differences between variables and between edges were tested with such errors too, and "
    "corrected within each measure (Holm, Scand. J. Statist. 6, 65 (1979))."
)


def on_the_centralities(analysis: Analysis) -> Iterator[str]:
    if not len(analysis.edges):
        return
    yield _MEASURES
    if analysis.resamples is not None:
        yield "The 95% intervals of these measures used the bootstrap's standard errors."
    if analysis.repeats >= FEWEST_TO_RANK:
        yield _DIFFERENCES
    if analysis.communities is None:
        yield _COMMUNITIES
    yield on_the_communities(analysis)
    if analysis.case_dropping is not None:
        yield from _on_the_case_dropping(analysis.case_dropping)


def _on_the_case_dropping(dropping: CaseDropping) -> Iterator[str]:
    yield (
        f"In {len(dropping.table):,} further fits, {SHARES[0]:.0%} to {SHARES[-1]:.0%} of the "
        f"{dropping.unit} were dropped, to find the largest share up to which {CERTAINTY:.0%} of "
        f"the fits gave centralities that correlated by {LEAST_CORRELATION} with those of the "
        "whole (Epskamp, Borsboom and Fried, Behavior Research Methods 50, 195 (2018))."
    )
    yield str(dropping)
