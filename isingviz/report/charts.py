"""The report's figures of the centralities and of the groups."""

from isingviz.plots.look import Labels
from isingviz.plots.results import Figure
from isingviz.report import chart_kinds
from isingviz.validation.analysis import Analysis


def by_part(analysis: Analysis, labels: Labels | None) -> dict[str, list[Figure]]:
    """A part is empty if the analysis has nothing for it to show."""
    import holoviews as hv  # slow to import

    def figures(*kinds: chart_kinds.ChartKind) -> list[Figure]:
        drawn = []
        for kind in kinds:
            if kind.is_in(analysis):
                overlay = kind.draw(analysis, labels=labels, for_print=False)
                drawn.append(Figure(kind.title, kind.caption, hv.render(overlay, backend="bokeh")))
        return drawn

    return {
        "centrality": figures(chart_kinds.CENTRALITY),
        "stability": figures(chart_kinds.STABILITY),
        "differences": figures(chart_kinds.DIFFERENCES, chart_kinds.EDGE_DIFFERENCES),
        "comparison": figures(chart_kinds.COMPARISON),
    }
