"""A slider replays recorded states of a figure, without a server."""

from functools import partial

import numpy as np
import pandas as pd
from browsing import wait_for_plots

from isingviz.plots import CurvePlot
from isingviz.plots.results import Figure
from isingviz.report.frames import replaying_slider
from isingviz.report.standalone import captioned, standalone


def test_the_slider_restores_the_data_and_the_axes(tab, tmp_path):
    plot = CurvePlot("x", "y", {"only": "black"}, log_x=False, log_y=False)

    def draw(height):
        plot.show_points(pd.DataFrame({"series": "only", "x": [0, 1], "y": [0, height]}))
        plot.frame(np.array([0, 1]), np.array([0, height]))

    steps = {"low": partial(draw, 1), "high": partial(draw, 100)}
    slider = replaying_slider("Height", [plot.figure], steps, first="low")
    script, holders = captioned([Figure("", "", slider), Figure("", "", plot.figure)])
    path = tmp_path / "slider.html"
    path.write_text(standalone("Slider", "".join(holders) + script), "utf-8")
    tab.goto(path.as_uri())
    wait_for_plots(tab, 1)

    is_drawn = """([id, height]) => {
      const [document] = Bokeh.documents
      const top = document.get_model_by_id(id).y_range.end
      return document.get_model_by_name("points").data.y[1] == height && top > height
    }"""
    assert tab.evaluate(is_drawn, [plot.figure.id, 1])
    tab.get_by_role("slider").press("ArrowRight")
    tab.wait_for_function(is_drawn, arg=[plot.figure.id, 100])
