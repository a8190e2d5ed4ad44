"""What a click or the pointer picks where glyphs overlap."""

import numpy as np
import pandas as pd
from browsing import click_in_place, hover, hover_at, open_figures, wait_for_plots
from playwright.sync_api import expect

import isingviz as iv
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


def test_a_qubit_has_the_only_tooltip_and_a_coupler_has_its_own(tab, tmp_path):
    wiring = iv.annealer.virtual_chip("chimera", 1).wiring
    plot = plots.ChipPlot()
    plot.show(wiring, np.zeros(wiring.size), np.zeros(wiring.size))
    open_figures(tab, [plot.figure], tmp_path)
    wait_for_plots(tab, 1)
    tooltips = tab.locator(".bk-Tooltip").filter(visible=True)
    hover(tab, 0, "qubits")
    expect(tooltips).to_contain_text("qubit")
    hover_at(tab, 0, *wiring.drawing.qubits[wiring.pairs[0]].mean(axis=0))
    expect(tooltips).to_contain_text("coupler")
