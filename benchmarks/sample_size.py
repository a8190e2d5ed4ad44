"""The sample-complexity studies: their time, their exponents, and the figure in docs/studies.md."""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from bokeh.embed import file_html
from bokeh.layouts import column, grid
from bokeh.models import Div
from common import print_table

import isingviz as iv
from isingviz.studies.dispatch import workers
from isingviz.views.pages.sample_size import AXES, COLOURS, charts_of

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from browsing import chromium


def main():
    iv.studies.EXPERIMENTS["first-look"].run(repeats=2)
    rows, figures = [], []
    for name, experiment in list(iv.studies.EXPERIMENTS.items())[1:]:
        start = time.perf_counter()
        with workers() as executor:
            *_, standing = experiment.stream(executor=executor, interval=np.inf)
        row = {"study": name, "time": f"{time.perf_counter() - start:.0f} s", "exponents": ""}
        print(standing.table.to_string(), flush=True)
        if experiment.varies == "beta":
            slopes = iv.studies.exponents(standing.table).itertuples()
            row["exponents"] = ", ".join(
                f"{s.method} {s.exponent:.1f} ± {s.stderr:.1f}" for s in slopes
            )
        rows.append(row)
        charts = charts_of(experiment, standing, 1)
        lines, points = charts.right if standing.searches else charts.left
        labels = (
            (AXES[experiment.varies], "M*")
            if standing.searches
            else ("samples", "error of the couplings")
        )
        plot = iv.plots.CurvePlot(*labels, COLOURS, log_x=experiment.varies != "beta", height=250)
        plot.show_lines(lines)
        plot.show_points(points)
        plot.frame(points.x.to_numpy(float), pd.concat([points.low, points.high]).to_numpy(float))
        if experiment.varies in ("n_spins", "penalty"):
            plot.tick_at(experiment.values)
        plot.figure.update(title=experiment.title, sizing_mode="fixed", width=330)
        figures.append(plot.figure)
    print_table("Sample-complexity studies, on all cores", rows)
    key = " &nbsp; ".join(
        f'<b style="color:{colour}">{name}</b>' for name, colour in list(COLOURS.items())[:4]
    )
    legend = Div(
        text=f"Simulated. {key} &nbsp; Grey: the exponents 1, 4, 6 and 8, or the least possible "
        "error."
    )
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1000, "height": 790})
        page.set_content(file_html(column(legend, grid(figures, ncols=3)), "inline"))
        page.wait_for_timeout(3000)
        page.screenshot(path=Path(__file__).parents[1] / "docs/sample-size.png")
