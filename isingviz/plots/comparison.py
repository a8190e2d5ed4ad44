"""A HoloViews figure of the couplings in each of several groups."""

from typing import Any

import numpy as np

from isingviz.base.errors import InputError
from isingviz.base.wording import TERM_SEPARATOR
from isingviz.core.abbreviations import short_names
from isingviz.plots import charts, style
from isingviz.plots.look import Labels
from isingviz.validation.analysis import Analysis
from isingviz.validation.comparison import SIGNIFICANT, Comparison

MAX_PLOTTED_PAIRS = 30
_MARGIN = 0.08  # of the couplings' range, on each side
_LEAST_RANGE = 0.1
_FEWEST_ROWS = 4  # of height, so that a legend has room beside the axes


def comparison_figure(
    result: Analysis | Comparison, *, labels: Labels | None = None, for_print: bool = True
) -> Any:
    """A row for each of the 30 most different pairs, and a mark for its coupling in each group.

    A star before a pair's name says that it differs, after correction.

    Args:
        result: what `compare_groups` gave, or an Analysis of samples with groups.
        labels: short names for some variables. Other long names are shortened.
        for_print: False spares loading matplotlib, for a figure that will not be saved.
    """
    comparison = result.comparison if isinstance(result, Analysis) else result
    if not isinstance(comparison, Comparison):
        raise InputError(
            "This figure takes the result of iv.studies.compare_groups, or an Analysis in which "
            "groups were compared."
        )
    hv = charts.holoviews(for_print=for_print)
    short = short_names(comparison.names, labels).labels
    table = comparison.table[:MAX_PLOTTED_PAIRS]
    couplings = comparison.couplings[:MAX_PLOTTED_PAIRS]
    names = [
        ("* " if p_value <= SIGNIFICANT else "") + short[one] + TERM_SEPARATOR + short[other]
        for one, other, p_value in zip(table.spin_1, table.spin_2, table.p_value, strict=True)
    ]
    rows = -np.arange(len(table))
    y = charts.named_rows(names)

    spans = (couplings.min(axis=1), rows, couplings.max(axis=1), rows)
    zero = hv.Curve([(0, end) for end in y.limits], "coupling", "row")
    layers = [
        charts.lines(zero, style.MISSED, width=1),
        charts.lines(hv.Segments(spans, ["coupling", "row", "x1", "y1"]), style.MISSED),
    ]
    for series, group in enumerate(short_names(comparison.groups).labels.values()):
        label = f"in {group}"
        points = hv.Scatter((couplings[:, series], rows), "coupling", "row", label=label)
        layers.append(charts.dots(points, series, tooltips=[("coupling", "@coupling{0.000}")]))

    least = couplings.min(initial=0)
    most = couplings.max(initial=0)
    margin = _MARGIN * max(most - least, _LEAST_RANGE)
    x = charts.Axis("coupling, in ±1 coding", (least - margin, most + margin))
    pixels = charts.ROW_PIXELS * max(len(table), _FEWEST_ROWS)
    return charts.chart(layers, x, y, pixels=pixels, inches=3.4, has_legend=True)
