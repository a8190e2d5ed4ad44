"""HoloViews figures of the centralities, of their differences and of their stability."""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from isingviz.base.errors import InputError
from isingviz.base.wording import term_label
from isingviz.core.abbreviations import short_names
from isingviz.plots import charts, style
from isingviz.plots.backends import styled
from isingviz.plots.look import Labels
from isingviz.validation.analysis import FEWEST_TO_RANK, Analysis
from isingviz.validation.case_dropping import CERTAINTY, LEAST_CORRELATION, SHARES, CaseDropping
from isingviz.validation.centrality import MEASURE_TITLES, SUM_TITLES
from isingviz.validation.comparison import SIGNIFICANT
from isingviz.validation.resamples import EDGES

MAX_PLOTTED_VARIABLES = 60  # whose names fit on a printed page
MAX_CROSSED = 20  # things, whose names fit along both sides of a square
_PANEL_WIDTH = 0.82  # of the distance from one measure's panel to the next


def centrality_figure(
    result: Analysis | pd.DataFrame, *, labels: Labels | None = None, for_print: bool = True
) -> Any:
    """A panel for each measure and a row for each variable, by falling strength, up to 60.

    Args:
        result: an Analysis, or a table of centralities. Any intervals are drawn too.
        labels: short names for some variables. Other long names are shortened.
        for_print: False spares loading matplotlib, for a figure that will not be saved.
    """
    table = result.centrality if isinstance(result, Analysis) else result
    if not isinstance(table, pd.DataFrame) or not set(MEASURE_TITLES) <= set(table):
        raise InputError("This figure takes an Analysis, or the table of iv.centrality(fit).")
    hv = charts.holoviews(for_print=for_print)
    short = short_names(table.index, labels).labels
    table = table.sort_values("strength", ascending=False, kind="stable")
    table = table.head(MAX_PLOTTED_VARIABLES)
    panels = [_Panel.of(table, measure, left) for left, measure in enumerate(MEASURE_TITLES)]
    marks = pd.concat([panel.marks for panel in panels], ignore_index=True)
    zeros = [(panel.zero, 0.5, panel.zero, -len(table)) for panel in panels]
    titles = [(left, 1.1, title) for left, title in enumerate(MEASURE_TITLES.values())]
    ends = ["place", "row", "x1", "y1"]
    layers = [
        charts.lines(hv.Segments(zeros, ends), style.MISSED, width=1),
        charts.lines(hv.Segments((marks.low, marks.row, marks.high, marks.row), ends), style.FOUND),
        charts.dots(
            hv.Scatter(marks, "place", ["row", "name", "value"]),
            tooltips=[("variable", "@name"), ("value", "@value{0.000}")],
        ),
        charts.words(hv.Labels(titles, ["place", "row"], "title")),
    ]
    ticks = [tick for panel in panels for tick in panel.ticks]
    x = charts.Axis("", (-0.08, len(panels) - 0.08), ticks)
    y = charts.named_rows([short[name] for name in table.index], headroom=1.2)
    return charts.chart(layers, x, y, pixels=charts.ROW_PIXELS * (len(table) + 1), inches=5.8)


class _Panel(NamedTuple):
    """One measure, placed on an axis that all share, so that the figure stretches as a whole."""

    marks: pd.DataFrame
    zero: float
    ticks: charts.Ticks

    @classmethod
    def of(cls, table: pd.DataFrame, measure: str, left: int) -> Self:
        values = table[measure].to_numpy()
        low = np.asarray(table.get(f"{measure}_low", values))
        high = np.asarray(table.get(f"{measure}_high", values))
        least = -style.round_up(-low.min()) if low.min() < 0 else 0.0
        most = style.round_up(high.max()) if high.max() > 0 or not least else 0.0

        def placed(value: Any) -> Any:
            return left + _PANEL_WIDTH * (value - least) / (most - least)

        marks = pd.DataFrame({"place": placed(values), "low": placed(low), "high": placed(high)})
        marks = marks.assign(row=-marks.index, name=list(map(str, table.index)), value=values)
        ticks = [(placed(tick), f"{tick:g}") for tick in (least, (least + most) / 2, most)]
        return cls(marks, placed(0), ticks)


def stability_figure(result: Analysis | CaseDropping, *, for_print: bool = True) -> Any:
    """For each measure, the correlation that 95% of subsamples reach, by the share dropped.

    The CS coefficient is the last share before a curve falls under the dashed line.
    """
    dropping = result.case_dropping if isinstance(result, Analysis) else result
    if not isinstance(dropping, CaseDropping):
        raise InputError(
            "This figure takes the result of iv.studies.drop_cases, or an Analysis with at least "
            f"{FEWEST_TO_RANK} `repeats`."
        )
    hv = charts.holoviews(for_print=for_print)
    reached = dropping.reached
    bar = hv.Curve([(0, LEAST_CORRELATION), (1, LEAST_CORRELATION)], "dropped", "reached")
    layers = [charts.lines(bar, style.MISSED, width=1, dash="dashed")]
    for series, (measure, title) in enumerate(SUM_TITLES.items()):
        if measure in reached:
            data = (reached.index, reached[measure])
            label = f"{title}, CS {dropping.coefficients[measure]:g}"
            layers.append(charts.lines(hv.Curve(data, "dropped", "reached"), style.SERIES[series]))
            layers.append(charts.dots(hv.Scatter(data, "dropped", "reached", label=label), series))
    ticks = [(share, f"{share:.0%}") for share in SHARES]
    x = charts.Axis(f"{dropping.unit} dropped", (SHARES[0] - 0.04, SHARES[-1] + 0.04), ticks)
    lowest = min(0.0, reached.to_numpy().min())
    y = charts.Axis(f"correlation that {CERTAINTY:.0%} reach", (lowest - 0.04, 1.04))
    return charts.chart(layers, x, y, pixels=220, inches=3.2, has_legend=True)


def difference_figure(
    analysis: Analysis,
    measure: str = "strength",
    *,
    labels: Labels | None = None,
    for_print: bool = True,
) -> Any:
    """A mark where the variable of a row is larger than that of a column, among the 20 largest.

    Args:
        analysis: one with resamples.
        measure: a centrality, or "edges" to compare the edges.
        labels, for_print: as for `centrality_figure`.
    """
    if not isinstance(analysis, Analysis) or analysis.resamples is None:
        raise InputError("This figure takes an Analysis with resamples: see its `repeats`.")
    hv = charts.holoviews(for_print=for_print)
    tests = analysis.resamples.differences(measure)
    short = short_names(analysis.samples.names, labels).labels
    if measure == EDGES:
        couplings = analysis.couplings
        texts = [term_label(term, list(short.values())) for term in couplings.terms]
        short = dict(zip(couplings.labels, texts, strict=True))
    estimates = analysis.resamples.estimate(measure)
    shown = estimates.iloc[np.argsort(-estimates.abs().to_numpy(), kind="stable")[:MAX_CROSSED]]
    shown = shown.sort_values(ascending=False, kind="stable")
    place_of = {name: place for place, name in enumerate(shown.index)}
    tests = tests.assign(column=tests.smaller.map(place_of), row=-tests.larger.map(place_of))
    tests = tests.dropna(subset=["column", "row"])

    layers = _marks_of_differences(hv, tests, middle=(len(shown) - 1) / 2)
    names = [short[name] for name in shown.index]
    x = charts.Axis("", (-0.6, len(names) - 0.4), list(enumerate(names)))
    # The upright names below the square take some of its height on the screen.
    pixels = charts.ROW_PIXELS * (len(names) + max(map(len, names)) // 4)
    y = charts.named_rows(names)
    return charts.chart(layers, x, y, pixels=pixels, inches=3.4, has_legend=True, x_rotation=90)


def _marks_of_differences(hv: Any, tests: pd.DataFrame, middle: float) -> list[Any]:
    is_corrected = tests.p_value <= SIGNIFICANT
    is_uncorrected = (tests.p_uncorrected <= SIGNIFICANT) & ~is_corrected
    layers = []
    if is_corrected.any():
        layers.append(_squares(hv, tests[is_corrected], "larger", is_filled=True))
    if is_uncorrected.any():
        label = "larger only before correction"
        layers.append(_squares(hv, tests[is_uncorrected], label, is_filled=False))
    none = hv.Labels([(middle, -middle, "No two differ by more than chance.")], ["column", "row"])
    return layers or [charts.words(none, align="center")]


def _squares(hv: Any, tests: pd.DataFrame, label: str, *, is_filled: bool) -> Any:
    colour = style.FOUND
    return styled(
        hv.Scatter((tests.column, tests.row), "column", "row", label=label),
        bokeh={"color": colour, "marker": "square", "size": 10, "fill_alpha": float(is_filled)},
        matplotlib={
            "facecolors": colour if is_filled else "none",
            "edgecolors": colour,
            "marker": "s",
            "s": 36,
        },
    )
