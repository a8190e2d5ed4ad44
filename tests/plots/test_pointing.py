"""What a click or the pointer picks where glyphs overlap."""

import pandas as pd
from browsing import click_in_place, hover, open_figures, wait_for_plots

from isingviz import plots


def test_a_click_on_overlapping_points_opens_the_one_on_top(tab, tmp_path):
    plot = plots.CurvePlot("x", "y", {"a": "red"}, log_x=False, log_y=False)
    links = ["beside", "below", "above"]
    plot.show_points(pd.DataFrame({"series": "a", "x": [5.01, 5, 5], "y": 5, "link": links}))
    open_figures(tab, [plot.figure], tmp_path)
    wait_for_plots(tab, 1)
    tab.evaluate("void (window.open = link => (window.opened = String(link)))")
    hover(tab, 0, "points")
    click_in_place(tab)
    assert tab.wait_for_function("window.opened").json_value().endswith("above")
