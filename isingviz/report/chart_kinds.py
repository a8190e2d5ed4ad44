"""The figures of an analysis beyond its network and its model check, and when it has each."""

from collections.abc import Callable
from typing import Any, NamedTuple

from isingviz.plots.centrality import centrality_figure, difference_figure, stability_figure
from isingviz.plots.comparison import comparison_figure
from isingviz.report import readings
from isingviz.validation.analysis import FEWEST_TO_RANK, Analysis
from isingviz.validation.resamples import EDGES


class ChartKind(NamedTuple):
    """`draw` gives the HoloViews figure of an analysis, and takes `labels` and `for_print`."""

    title: str
    caption: str
    draw: Callable[..., Any]
    is_in: Callable[[Analysis], bool]


def _stability_figure(analysis: Analysis, *, labels: object, for_print: bool) -> Any:
    """It names no variable."""
    return stability_figure(analysis, for_print=for_print)


def _edge_difference_figure(analysis: Analysis, **options: Any) -> Any:
    return difference_figure(analysis, EDGES, **options)


def _has_differences(analysis: Analysis) -> bool:
    return analysis.repeats >= FEWEST_TO_RANK and len(analysis.edges) > 1


CENTRALITY = ChartKind(
    "Centralities",
    readings.CENTRALITY_FIGURE,
    centrality_figure,
    lambda analysis: len(analysis.edges) > 0,
)
STABILITY = ChartKind(
    "Stability of the centralities",
    readings.STABILITY_FIGURE,
    _stability_figure,
    lambda analysis: analysis.case_dropping is not None,
)
DIFFERENCES = ChartKind(
    "Differences in strength", readings.DIFFERENCE_FIGURE, difference_figure, _has_differences
)
EDGE_DIFFERENCES = ChartKind(
    "Differences between couplings",
    readings.EDGE_DIFFERENCE_FIGURE,
    _edge_difference_figure,
    _has_differences,
)
COMPARISON = ChartKind(
    "Couplings by group",
    readings.COMPARISON_FIGURE,
    comparison_figure,
    lambda analysis: analysis.comparison is not None and len(analysis.comparison.table) > 0,
)
