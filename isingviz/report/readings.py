"""How to read the centralities and the comparison of groups, in plain text for a page or report."""

from isingviz.plots.centrality import MAX_CROSSED, MAX_PLOTTED_VARIABLES
from isingviz.plots.comparison import MAX_PLOTTED_PAIRS
from isingviz.validation.analysis import FEWEST_TO_RANK, Analysis
from isingviz.validation.case_dropping import LEAST_CORRELATION, STABLE, USABLE
from isingviz.validation.communities import modularity

CENTRALITY_FIGURE = (
    "Strength adds up the sizes of a variable's couplings, weak ones included. Expected influence "
    "keeps their signs, and bridge strength counts only those that leave its community, which the "
    "table gives. "
    "Predictability is the share of wrong guesses that the model avoids. Any lines are 95% "
    f"intervals. The {MAX_PLOTTED_VARIABLES} strongest at most."
)
STABILITY_FIGURE = (
    "How well a part of the data gives back the centralities of the whole. The CS coefficient is "
    f"the last share before a curve falls under {LEAST_CORRELATION}. Rank the variables only if it "
    f"is at least {USABLE}, and better {STABLE}."
)
DIFFERENCE_FIGURE = (
    "A mark says that the row exceeds the column by more than chance. A hollow one may be due to "
    f"the number of tests. No mark is no proof of equality. The {MAX_CROSSED} largest at most."
)
EDGE_DIFFERENCE_FIGURE = (
    "Read as for strength. A positive coupling exceeds a negative one, whatever their sizes."
)
DIFFERENCES_TABLE = (
    "The differences between variables that are larger than chance, corrected for the number of "
    "tests within each measure."
)
ON_GROUP_COUPLINGS = (
    "Each group's couplings are estimated for the pairs of the pooled fit, with next to no "
    "shrinkage, so they can be larger and noisier than those of a network."
)
COMPARISON_FIGURE = (
    "Each pair's coupling in each group, the most different first. A star marks a pair that "
    f"differs after correction; other gaps may be chance. {MAX_PLOTTED_PAIRS} pairs at most. "
    f"{ON_GROUP_COUPLINGS}"
)
COMPARISON_TABLE = (
    "A p of 0.05 or less marks a difference; those of pairs are corrected for testing all pairs. "
    "Global strength adds up the sizes of a group's couplings, over the edges of all groups "
    f"pooled. {ON_GROUP_COUPLINGS}"
)

_FAINT_MODULARITY = 0.1  # simulated blocks gave 0.2 and more, and no blocks about 0


def centrality_table(analysis: Analysis) -> str:
    """The caption of `tables.centrality`."""
    sentences = ["Strongest first."]
    if analysis.resamples is None:
        sentences.append("Without resamples there is no telling whether this order is chance.")
    elif analysis.n_weak or analysis.resamples.with_faint:
        sentences.append("In brackets are 95% intervals.")
    else:
        sentences.append(
            "In brackets are 95% intervals. They lie too low if the fit has left out many weak "
            "couplings."
        )
    if 0 < analysis.repeats < FEWEST_TO_RANK:
        sentences.append(f"Testing this order takes at least {FEWEST_TO_RANK} resamples.")
    if "community_stability" in analysis.centrality:
        sentences.append("The last column is the share of resamples that keep its community.")
    return " ".join(sentences)


def on_the_communities(analysis: Analysis) -> str:
    """How many there are, and how clearly they stand apart."""
    codes, labels = analysis.centrality.community.factorize()
    if not len(analysis.edges):
        return "Without an edge there are no communities to tell apart."
    if len(labels) == 1:
        return "The variables form one community."
    share = modularity(analysis.fit.network, codes)
    origin = "found" if analysis.communities is None else "given"
    sentence = f"The {len(labels):,} communities {origin} have a modularity of {share:.2f}."
    if share < _FAINT_MODULARITY:
        sentence += " That is so low that they hardly stand apart."
    return sentence
