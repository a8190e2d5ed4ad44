"""What the figures of a network draw, and what they do in a browser."""

import subprocess
import sys
from dataclasses import replace

import holoviews as hv
import numpy as np
import pytest
from browsing import hover, open_figures, wait_for_plots

import isingviz as iv
from isingviz import plots
from isingviz.base.wording import TERM_SEPARATOR
from isingviz.core.recovery import recovery
from isingviz.models.layouts import layout_of
from isingviz.plots import style
from isingviz.plots.edges import edges_overlay

NAMES = ["mood", "sleep", "pain", "work"]
MODEL = iv.Model({(0, 1): 0.2, (1, 2): -0.4, (2, 3): 0.6, (0, 1, 3): -0.8}, names=NAMES)
SQUARE = np.array([[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]])


def data_of(figure, name):
    return figure.select_one({"name": name}).data


def colours_of(figure, name, part):
    """As the browser will colour the glyphs of a named source."""
    renderer = next(each for each in figure.renderers if each.data_source.name == name)
    mapper = getattr(renderer.glyph, part).transform
    shares = (renderer.data_source.data["kind"] - mapper.low) / (mapper.high - mapper.low)
    return [mapper.palette[int(share * len(mapper.palette))] for share in shares]


def drawn(network, truth=None):
    plot = plots.NetworkPlot()
    plot.show(recovery(network, truth), SQUARE)
    return plot.figure


def test_pairs_are_lines_and_larger_terms_are_squares():
    figure = drawn(MODEL.network())
    assert list(data_of(figure, "edges")["value"]) == pytest.approx([0.2, -0.4, 0.6])
    signs = [style.POSITIVE, style.NEGATIVE, style.POSITIVE]
    assert colours_of(figure, "edges", "line_color") == signs
    assert data_of(figure, "squares")["spins"] == ["mood, sleep, work"]
    assert colours_of(figure, "squares", "fill_color") == [style.NEGATIVE]


def test_false_and_missed_edges_have_their_own_colours():
    truth = iv.Model({(1, 2): -0.4, (2, 3): 0.6, (0, 3): 0.1}, names=NAMES)
    colours = colours_of(drawn(MODEL.network(), truth.network()), "edges", "line_color")
    assert colours == [style.FALSE, style.NEGATIVE, style.POSITIVE, style.MISSED]


def test_a_coupling_without_a_sign_is_neutral():
    network = replace(MODEL.network(), signed=np.array([False, True, True, False]))
    figure = drawn(network)
    signs = [style.NEUTRAL, style.NEGATIVE, style.POSITIVE]
    assert colours_of(figure, "edges", "line_color") == signs
    assert colours_of(figure, "squares", "fill_color") == [style.NEUTRAL]
    dots = edges_overlay(network.strongest(), iv.io.edge_table(MODEL)).Points.I
    assert list(dots["colour"]) == [style.NEUTRAL, *signs[::-1]]


def test_a_hidden_variable_is_hollow():
    figure = drawn(replace(MODEL.network(), hidden=np.array([False, False, True, False])))
    transparent = "#00000000"
    fills = [style.NEUTRAL, style.NEUTRAL, transparent, style.NEUTRAL]
    assert colours_of(figure, "nodes", "fill_color") == fills
    assert colours_of(figure, "nodes", "line_color") == ["white", "white", style.NEUTRAL, "white"]


def test_the_edge_plot_names_terms_of_any_order_by_their_short_names():
    names = [f"a long name with the number {number}" for number in range(4)]
    figure = hv.render(plots.edges_figure(iv.Model(MODEL.terms, names=names)), backend="bokeh")
    labels = figure.yaxis.formatter.args["labels"]
    assert labels[0].split(TERM_SEPARATOR) == ["number 0", "number 1", "number 3"]
    assert [label.count("number") for label in labels] == [3, 2, 2, 2]


def test_plots_load_nothing_slow_that_few_of_them_need():
    code = "import sys, isingviz.plots; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    slow = {"isingviz.annealer", "isingviz.studies", "holoviews", "matplotlib", "scipy.stats"}
    assert not slow & set(loaded)


def wait_for_length(tab, source, column, length):
    tab.wait_for_function(
        """([id, column, length]) =>
          Bokeh.documents[0].get_model_by_id(id).data[column].length == length""",
        arg=[source.id, column, length],
    )


def test_what_is_hovered_in_one_plot_is_marked_in_all(tab, tmp_path):
    result = recovery(MODEL.network(), MODEL.network())
    network = plots.NetworkPlot()
    network.show(result, SQUARE)
    matrix = plots.MatrixPlot()
    matrix.show(MODEL.J, MODEL.names)
    scatter = plots.ScatterPlot()
    scatter.show(result)
    histogram = plots.HistogramPlot()
    histogram.show(result, threshold=0.1)
    linked = [network, matrix, scatter, histogram]
    plots.link_hover(linked)
    open_figures(tab, [plot.figure for plot in linked], tmp_path)
    wait_for_plots(tab, 4)

    def marked():
        read = "id => Array.from(Bokeh.documents[0].get_model_by_id(id).data.x)"
        for plot in linked:  # each is marked by a script of its own
            tab.wait_for_function(f"id => ({read})(id).length", arg=plot.marks.id)
        wait_for_length(tab, histogram.marks, "x", 1)
        return [tab.evaluate(read, plot.marks.id) for plot in linked]

    def leave():
        tab.mouse.move(0, 0)
        for plot in linked:
            wait_for_length(tab, plot.marks, "x", 0)

    x = data_of(network.figure, "nodes")["x"]
    strength = pytest.approx([0.6])
    hover(tab, 0, "nodes")  # work, whose only pair is with pain
    assert marked() == [pytest.approx([x[3], x[3]]), [3, 3], strength, strength]
    leave()
    hover(tab, 2, "points")  # that pair
    assert marked() == [pytest.approx([x[2], x[3]]), [2, 3], strength, strength]
    leave()


def test_the_browser_plays_samples_on_the_nodes(tab, tmp_path):
    plot = plots.NetworkPlot().with_animation()
    plot.show(recovery(MODEL.network()), SQUARE)
    plot.animate(iv.Samples([[1, -1, -1, 1], [-1, 1, 1, -1]]))
    open_figures(tab, [plot.figure], tmp_path)
    for first, second in ((style.FOUND, "white"), ("white", style.FOUND)):
        tab.wait_for_function(
            """([id, fills]) =>
              String(Bokeh.documents[0]?.get_model_by_id(id)?.data.fill) == String(fills)""",
            arg=[plot.figure.renderers[-1].data_source.id, [first, second, second, first]],
        )


def test_a_figure_that_follows_a_slider_names_every_node_clear_of_all_else(tab, tmp_path):
    names = [f"symptom {number}" for number in range(19)]
    model = iv.Model(iv.models.tree(19, seed=1).terms, names=names)
    plot = plots.NetworkPlot()
    plot.show(recovery(model.network()), layout_of(model.network()))
    plot.figure.update(sizing_mode="fixed", width=340)
    open_figures(tab, [plot.figure], tmp_path)
    wait_for_plots(tab, 1)
    read = """() => {
      const [{frame, model}] = figures()
      const find = name => model.renderers.find(each => each.data_source.name == name)
      const pixels = ({data_source: {data}}) =>
        Array.from(data.x, (x, k) => [frame.x_scale.compute(x), frame.y_scale.compute(data.y[k])])
      const {glyph, data_source: {data: {label}}} = find("labels")
      const pen = new OffscreenCanvas(1, 1).getContext("2d")
      pen.font = `${glyph.text_font_size.value} ${glyph.text_font.value}`
      const halves = label.map(text => [pen.measureText(text).width / 2, 6])
      const paper = glyph.background_fill_color.value
      return [label, pixels(find("labels")), halves, pixels(find("nodes")), paper]
    }"""
    shown, *boxes, paper = tab.evaluate(read)
    centres, halves, nodes = map(np.array, boxes)
    assert sorted(shown) == sorted(names)
    assert paper == "white"  # which hides the edges below
    overlaps = (np.abs(centres[:, None] - centres) < halves[:, None] + halves).all(axis=2)
    assert overlaps.sum() == len(names)  # each with itself
    assert not (np.abs(centres[:, None] - nodes) < halves[:, None] + 5).all(axis=2).any()
