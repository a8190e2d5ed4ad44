"""The report's figures of the centralities and of the groups."""

from typing import Any

from isingviz.plots.centrality import centrality_figure, difference_figure, stability_figure
from isingviz.plots.comparison import comparison_figure
from isingviz.plots.look import Labels
from isingviz.plots.results import Figure
from isingviz.report import readings
from isingviz.validation.analysis import FEWEST_TO_RANK, Analysis
from isingviz.validation.resamples import EDGES


def by_part(analysis: Analysis, labels: Labels | None) -> dict[str, list[Figure]]:
    """A part is empty if the analysis has nothing for it to show."""
    options: dict[str, Any] = {"labels": labels, "for_print": False}
    parts: dict[str, list[Figure]] = {
        part: [] for part in ("centrality", "stability", "differences", "comparison")
    }

    def add(part: str, title: str, caption: str, overlay: Any) -> None:
        import holoviews as hv  # slow to import

        parts[part].append(Figure(title, caption, hv.render(overlay, backend="bokeh")))

    if len(analysis.edges):
        figure = centrality_figure(analysis, **options)
        add("centrality", "Centralities", readings.CENTRALITY_FIGURE, figure)
    if analysis.case_dropping is not None:
        figure = stability_figure(analysis, for_print=False)
        add("stability", "Stability of the centralities", readings.STABILITY_FIGURE, figure)
    if analysis.repeats >= FEWEST_TO_RANK and len(analysis.edges) > 1:
        figure = difference_figure(analysis, **options)
        add("differences", "Differences in strength", readings.DIFFERENCE_FIGURE, figure)
        figure = difference_figure(analysis, EDGES, **options)
        title = f"Differences between {analysis.noun}s"
        add("differences", title, readings.EDGE_DIFFERENCE_FIGURE, figure)
    if analysis.comparison is not None and len(analysis.comparison.table):
        figure = comparison_figure(analysis, **options)
        add("comparison", "Couplings by group", readings.COMPARISON_FIGURE, figure)
    return parts
