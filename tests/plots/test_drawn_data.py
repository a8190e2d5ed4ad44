"""Each plot's glyphs, against values worked out by hand. test_networks.py has more on networks."""

import holoviews as hv
import numpy as np
import pandas as pd
import pytest
from bokeh.core.property.vectorization import Field
from bokeh.models import BoxAnnotation, ColorBar, GlyphRenderer, Span

import isingviz as iv
from isingviz import plots
from isingviz.annealer.wiring import Wiring
from isingviz.core.recovery import recovery
from isingviz.plots import style
from isingviz.plots.backends import bokeh_figure
from isingviz.plots.edges import edges_overlay
from isingviz.plots.model_check import check_overlay
from isingviz.validation.statistics import ACTIVE_COUNT

TRUTH = iv.Model({(0, 1): 0.5, (1, 2): -0.4, (2, 3): 0.3}).network()
ESTIMATE = iv.Model({(0, 1): 0.455, (1, 2): -0.345, (0, 3): 0.255, (1, 3): 0.055}).network()
THRESHOLD = 0.1
RESULT = recovery(ESTIMATE, TRUTH, THRESHOLD)  # (0, 3) is false, (2, 3) missed, (1, 3) rejected
CORNERS = np.array([[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]])


def drawn(figure, glyph, *properties, which=0):
    """A row for each glyph of this type, with the values that the browser reads for it."""
    renderers = [each for each in figure.renderers if isinstance(each, GlyphRenderer)]
    renderer = [each for each in renderers if type(each.glyph).__name__ == glyph][which]
    columns = [column_of(renderer, name) for name in properties]
    return list(zip(*columns, strict=True))


def column_of(renderer, name):
    spec = renderer.glyph.lookup(name).get_value(renderer.glyph)
    data = renderer.data_source.data
    if not isinstance(spec, Field):
        return [spec.value] * len(next(iter(data.values())))
    values = data[spec.field]
    if name.endswith("color") and hasattr(spec.transform, "palette"):
        return [colour_of(value, spec.transform) for value in values]
    return [each if isinstance(each, str) else rounded(each) for each in values]


def rounded(values):
    """Columns travel as float32."""
    return np.round(np.asarray(values, float), 5).tolist()


def colour_of(value, mapper):
    n_colours = len(mapper.palette)
    position = int(n_colours * (value - mapper.low) / (mapper.high - mapper.low))
    return mapper.palette[np.clip(position, 0, n_colours - 1)][:7]


def limits(axis_range):
    return pytest.approx((axis_range.start, axis_range.end))


def test_a_network_joins_the_places_of_each_pair():
    plot = plots.NetworkPlot()
    plot.show(RESULT, CORNERS)
    lines = drawn(plot.figure, "Segment", "x0", "y0", "x1", "y1", "line_color")
    assert set(lines) == {
        (-1, -1, 1, -1, style.POSITIVE),
        (1, -1, 1, 1, style.NEGATIVE),
        (-1, -1, -1, 1, style.FALSE),
        (1, 1, -1, 1, style.MISSED),
    }
    widths = dict(drawn(plot.figure, "Segment", "line_color", "line_width"))
    assert widths[style.POSITIVE] > widths[style.NEGATIVE] > widths[style.FALSE]


def test_a_scatter_has_the_truth_across_and_the_estimate_up():
    plot = plots.ScatterPlot()
    plot.show(RESULT)
    assert set(drawn(plot.figure, "Scatter", "x", "y", "fill_color")) == {
        (0.5, 0.455, style.FOUND),
        (-0.4, -0.345, style.FOUND),
        (0, 0.255, style.FALSE),
        (0.3, 0, style.MISSED),
        (0, 0.055, style.MISSED),
    }
    assert plot.figure.x_range.start < -0.4
    assert plot.figure.y_range.end > 0.5


def test_a_histogram_counts_every_pair_and_the_true_edges():
    plot = plots.HistogramPlot()
    plot.show(RESULT, THRESHOLD)

    def counts(which):
        bars = drawn(plot.figure, "Quad", "left", "top", which=which)
        return {left: top for left, top in bars if top >= 1}

    # Forty bins from 0 to 0.5. Two of the six pairs have no estimate.
    assert counts(0) == {0: 2, 0.05: 1, 0.25: 1, 0.3375: 1, 0.45: 1}
    assert counts(1) == {0: 1, 0.3375: 1, 0.45: 1}
    assert plot.figure.select_one(Span).location == THRESHOLD
    gap = plot.figure.select_one(BoxAnnotation)
    assert gap.left == gap.right

    truth = iv.Model({(0, 1): 0.5, (1, 2): -0.4}, n_spins=4).network()
    plot.show(recovery(ESTIMATE, truth), 0)
    assert (gap.left, gap.right) == pytest.approx((0.255, 0.345))


def test_a_matrix_has_its_first_row_on_top():
    plot = plots.MatrixPlot()
    plot.show(np.array([[0, 1.5], [-0.5, 0]]), ("a", "b"), scale=2, column=1)
    image = drawn(plot.figure, "Image", "image", "x", "y", "dw", "dh")
    assert image == [([[0, 1.5], [-0.5, 0]], -0.5, -0.5, 2, 2)]
    assert limits(plot.figure.y_range) == (1.5, -0.5)
    mapper = plot.figure.select_one(ColorBar).color_mapper
    assert (mapper.low, mapper.high) == (-2, 2)
    assert [colour_of(value, mapper) for value in (1.5, -0.5)] == [style.POSITIVE, style.NEGATIVE]
    outline = plot.figure.select_one(BoxAnnotation)
    assert (outline.left, outline.right) == (0.5, 1.5)


def test_each_coupling_has_its_interval_with_the_strongest_on_top():
    model = iv.Model({(0, 1): 0.2, (1, 2): -0.4}, names=["a", "b", "c"])
    table = pd.DataFrame({"coupling": [-0.4, 0.2], "low": [-0.5, 0.15], "high": [-0.3, 0.25]})
    figure = bokeh_figure(edges_overlay(model.network().strongest(), table))
    top, bottom = figure.yaxis.ticker.ticks
    assert figure.y_range.end < top < bottom < figure.y_range.start
    label = figure.yaxis.formatter.args["labels"][top]
    assert [letter for letter in label if letter.isalpha()] == ["b", "c"]
    assert drawn(figure, "Scatter", "x", "y") == [(-0.4, top), (0.2, bottom)]
    assert drawn(figure, "Segment", "x0", "x1", "y0", "line_color") == [
        (-0.5, -0.3, top, style.NEGATIVE),
        (0.15, 0.25, bottom, style.POSITIVE),
    ]


def test_a_bar_is_cut_to_the_axis_but_its_text_is_not():
    colours = dict.fromkeys(["fair", "huge", "failed", "awaited"], style.FOUND)
    plot = plots.BarPlot(colours, "error", (0.01, 1), "{:g}".format)
    plot.show({"huge": 30, "fair": 0.25, "failed": np.nan})
    bars = drawn(plot.figure, "HBar", "y", "right")
    assert bars == [("fair", 0.25), ("huge", 1), ("failed", 0.01), ("awaited", 0.01)]
    texts = drawn(plot.figure, "Text", "text")
    assert texts == [("0.25",), ("30",), ("see the notes",), ("\N{HORIZONTAL ELLIPSIS}",)]


def test_curves_run_in_order_and_bars_reach_two_errors():
    plot = plots.CurvePlot("x", "y", {"a": "red", "b": "blue"})
    table = pd.DataFrame({"series": list("aabb"), "x": [2, 1, 1, 2], "y": [4, 3, 5, 0]})
    plot.show_lines(table)
    plot.show_points(table.assign(spread=[0.5, 2, 0, 1]))
    plot.frame(table.x.to_numpy(), table.y.to_numpy())
    lines = drawn(plot.figure, "MultiLine", "xs", "ys", "line_color")
    assert lines == [([1, 2], [3, 4], "red"), ([1], [5], "blue")]  # 0 has no logarithm
    points = drawn(plot.figure, "Scatter", "x", "y", "fill_color")
    assert points == [(2, 4, "red"), (1, 3, "red"), (1, 5, "blue")]
    assert drawn(plot.figure, "Segment", "y0", "y1") == [(3, 5), (0.3, 7), (5, 5)]
    assert limits(plot.figure.y_range) == (1, 10)
    plot.mark(current=1.5, best=(2, 4))
    assert plot.figure.select_one(Span).location == 1.5
    assert drawn(plot.figure, "Scatter", "x", "y", which=1) == [(2, 4)]


def test_distributions_share_bins_and_keep_what_lies_beyond_them():
    plot = plots.DistributionPlot("x", "y", {"a": "red", "b": "blue"})
    plot.show({"a": np.array([-9, 0.5, 1.5, np.nan]), "b": np.array([1.2, 7])}, 0, 2, n_bins=2)
    bars = drawn(plot.figure, "Quad", "left", "right", "top", "fill_color")
    assert bars == [(0, 1, 2, "red"), (1, 2, 1, "red"), (0, 1, 0, "blue"), (1, 2, 2, "blue")]


def test_a_path_has_a_line_for_each_pair_with_the_edges_on_top():
    pairs = pd.Index([(0, 1), (0, 2)], tupleize_cols=False)
    path = pd.DataFrame([[0.5, -0.1], [0.3, 0]], index=[0.1, 2], columns=pairs)
    plot = plots.PathPlot()
    plot.show(path, np.array([True, False]), ("a", "b", "c"), current=0.4)
    assert drawn(plot.figure, "MultiLine", "xs", "ys", "line_color") == [
        ([0.1, 2], [-0.1, 0], style.MISSED),
        ([0.1, 2], [0.5, 0.3], style.FOUND),
    ]
    assert plot.figure.renderers[0].data_source.data["pair"] == ["a, c", "a, b"]
    assert plot.figure.select_one(Span).location == 0.4


def test_a_chip_colours_each_qubit_and_coupler_by_its_own_value():
    wiring = Wiring([7, 3, 5], [(7, 5), (3, 5)])  # in order: 3, 5, 7, then (3, 5) and (5, 7)
    plot = plots.ChipPlot()
    plot.show(wiring, np.zeros(5), np.zeros(5))
    plot.show(wiring, np.array([1, -1, 1, -1, 1]) * 0.04, np.zeros(5))
    three, five, seven = rounded(wiring.drawing.qubits.astype(np.float32))
    assert drawn(plot.figure, "Scatter", "x", "y", "fill_color") == [
        (*three, style.POSITIVE),
        (*five, style.NEGATIVE),
        (*seven, style.POSITIVE),
    ]
    assert drawn(plot.figure, "Segment", "x0", "y0", "x1", "y1", "line_color") == [
        (*three, *five, style.NEGATIVE),
        (*five, *seven, style.POSITIVE),
    ]


def test_influences_stand_before_a_band_of_noise():
    plot = plots.InfluencePlot(["a", "b"])
    plot.show(np.array([0.3, -0.2]), noise=0.05)
    bars = drawn(plot.figure, "VBar", "x", "top", "fill_color")
    assert bars == [("a", 0.3, style.POSITIVE), ("b", -0.2, style.NEGATIVE)]
    assert drawn(plot.figure, "VBar", "bottom", "top", which=1) == [(-0.05, 0.05)] * 2


def test_a_surface_shades_the_root_of_the_height_above_its_least():
    plot = plots.SurfacePlot("a", "b", reach=2)
    plot.show(np.array([[1.0, 2], [10, 26]]), here=np.array([1, -1]), true=np.array([0.5, 0.25]))
    image = drawn(plot.figure, "Image", "image", "x", "y", "dw", "dh")
    assert image == [([[0, 0.2], [0.6, 1]], -2, -2, 4, 4)]
    assert drawn(plot.figure, "Scatter", "x", "y", "marker") == [(0.5, 0.25, "star")]
    assert drawn(plot.figure, "Scatter", "x", "y", which=1) == [(1, -1)]


CHECKED = pd.DataFrame(
    {"label": ["0", "1"], "data": [0.7, 0.3], "model": [0.5, 0.32], "stderr": 0.02}
).assign(off=[True, False])


def test_agreement_has_the_model_across_and_the_data_up():
    figure = bokeh_figure(check_overlay(CHECKED.assign(kind="means")))
    fitting, off = (drawn(figure, "Scatter", "x", "y", "fill_color", which=k) for k in (0, 1))
    assert fitting + off == [(0.32, 0.3, style.FOUND), (0.5, 0.7, style.FALSE)]
    bars = [drawn(figure, "Segment", "y0", "y1", which=k) for k in (0, 1)]
    assert bars == [[(0.26, 0.34)], [(0.66, 0.74)]]
    (x0, y0), (x1, y1) = drawn(figure, "Line", "x", "y")
    assert x0 == y0 < 0.26 < 0.74 < x1 == y1


def test_active_counts_have_the_data_as_points_and_the_model_as_a_line():
    figure = bokeh_figure(check_overlay(CHECKED.assign(kind=ACTIVE_COUNT)))
    assert [drawn(figure, "Scatter", "x", "y", which=k) for k in (0, 1)] == [[(1, 0.3)], [(0, 0.7)]]
    assert drawn(figure, "Line", "x", "y") == [(0, 0.5), (1, 0.32)]


def test_intervals_that_miss_the_truth_stand_out():
    figure = hv.render(plots.interval_plot(np.array([1.1, 1.3]), np.array([0.1, 0.1]), true=1))
    bars = [drawn(figure, "Segment", "x0", "y0", "y1", "line_color", which=k)[0] for k in (0, 1)]
    assert bars == [(1, 0.904, 1.296, style.FOUND), (2, 1.104, 1.496, style.FALSE)]


def test_the_figures_of_an_analysis_show_the_samples_own_means():
    model = iv.Model({(0, 1): 0.6, (1, 2): -0.4, (0,): 0.3})
    samples = iv.sample(model, 4000, seed=1)
    results = plots.ResultPlots()
    results.show(iv.studies.analyse(iv.learn(samples), samples, repeats=0))
    network, edges, means = (each.layout.children[0] for each in (*results.main, results.checks[0]))
    for lines, colour in (("solid", style.POSITIVE), ("dashed", style.NEGATIVE)):
        assert network.select_one({"name": lines}).data["colour"][0] == colour
    assert np.ravel(drawn(edges, "Scatter", "x")) == pytest.approx([0.6, -0.4], abs=0.05)
    heights = np.ravel(drawn(means, "Scatter", "y"))
    assert sorted(heights) == pytest.approx(sorted(samples.spins.mean(axis=0)), abs=1e-4)
