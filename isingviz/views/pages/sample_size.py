"""The Sample size page: how much data is enough?"""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import panel as pn
import param

from isingviz import plots
from isingviz.base.options import Options
from isingviz.inference.method import METHODS
from isingviz.plots import style
from isingviz.studies import EXPERIMENTS, exponents
from isingviz.studies.complexity import RULE, Search
from isingviz.studies.experiments import BOUNDS, Case, Experiment, Standing
from isingviz.views.framework import markup
from isingviz.views.framework.page import Page
from isingviz.views.framework.state import Section

COLOURS = {
    "auto": style.FOUND,
    "rple": style.POSITIVE,
    "rise": style.NEGATIVE,
    "logrise": style.FALSE,
    "guide": "#8a8f9880",
}
AXES = {"beta": "coupling strength β", "n_spins": "spins", "penalty": "penalty constant c"}
_CURVE = ["series", "curve", "x", "y"]
_POINT = ["series", "x", "y", "low", "high", "link"]


class Choice(Options):
    study = param.Selector(
        objects={experiment.title: name for name, experiment in EXPERIMENTS.items()},
        doc="The first takes seconds, and the others up to a few minutes.",
    )
    seed = param.Integer(1, bounds=(0, 2**32), doc="The same seed gives the same models and data.")


@dataclass(frozen=True)
class Charts:
    """The lines and points of the left and the right plot."""

    experiment: Experiment
    table: pd.DataFrame
    left: tuple[pd.DataFrame, pd.DataFrame]
    right: tuple[pd.DataFrame, pd.DataFrame]


class SampleSize(Page):
    """`table` holds the finished rows of the chosen study."""

    slug = "sample_size"
    title = "Sample size"
    summary = "How much data is enough."

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        self.table = pd.DataFrame()
        self._ticked: Experiment | None = None
        self._success = plots.CurvePlot(
            "samples M", "share of exact graphs", COLOURS, log_y=False, height=380
        )
        self._linear, self._logarithmic = (
            plots.CurvePlot("", "M*", COLOURS, log_x=log, height=380) for log in (False, True)
        )
        self._errors = [
            plots.CurvePlot("samples M", f"error of the {kind}", COLOURS, height=380)
            for kind in ("couplings", "fields")
        ]
        self.score, self._notes = markup.live_text(min_height=32), markup.live_text()
        click = "Click a point to open that trial."
        searching = [
            markup.card(
                "Success sets in sharply",
                f"A size is given up at its first failure. {click}",
                self._success.figure,
            ),
            markup.card(
                "The samples needed",
                f"M* is the first size at which {RULE} of {RULE} data sets succeed, with a 90% range. {click}",
                self._linear.figure,
                self._logarithmic.figure,
            ),
        ]
        measuring = [
            markup.card(
                kind,
                f"The grey line is the best that a method told the graph could do. {click}",
                plot.figure,
            )
            for kind, plot in zip(("Couplings", "Fields"), self._errors, strict=True)
        ]
        self._searching, self._measuring = (
            markup.grid(cards, 2, hideable=True) for cards in (searching, measuring)
        )
        self._logarithmic.figure.visible = self._measuring.visible = False
        section = Section("Study", Choice())
        section.extras = [
            pn.Row(
                markup.button(
                    "Stop", lambda _: self.stop(), "End the study, and keep what it has found."
                ),
                markup.button(
                    "Run again", lambda _: self._changed(), "Start the study from the beginning."
                ),
                margin=(0, 10),
            ),
            pn.Row(
                markup.download(
                    "Download the table",
                    "study.csv",
                    lambda: self.table.to_csv(index=False).encode(),
                ),
                margin=(0, 10),
            ),
        ]
        explanation = "Simulated data sets of growing size are fitted until the exact graph comes back every time."
        title = markup.introduction("How much data is enough?", explanation)
        self.start(
            [section], [title, self.score, self._searching, self._measuring, self._notes], settings
        )

    def compute(
        self, state: dict[str, Any], cancel: threading.Event, progress: Callable[[float], None]
    ) -> Iterator[Charts]:
        experiment, seed = EXPERIMENTS[state["study"]], state["seed"]
        for standing in experiment.stream(seed=seed, progress=progress, cancel=cancel):
            yield charts_of(experiment, standing, seed)

    def draw(self, charts: Charts) -> None:
        self.table, varies = charts.table, charts.experiment.varies
        if varies in ("n_spins", "penalty") and charts.experiment is not self._ticked:
            self._ticked = charts.experiment
            self._logarithmic.tick_at(charts.experiment.values)
        self._searching.visible, self._measuring.visible = varies in AXES, varies not in AXES
        self._linear.figure.visible, self._logarithmic.figure.visible = (
            varies == "beta",
            varies != "beta",
        )
        needed = self._linear if varies == "beta" else self._logarithmic
        needed.figure.xaxis.axis_label = AXES.get(varies, "")
        shown = [self._success, needed] if varies in AXES else self._errors
        for plot, (lines, points) in zip(shown, (charts.left, charts.right), strict=True):
            plot.show_lines(lines)
            plot.show_points(points)
            x, y = points.x.to_numpy(float), np.concatenate([points.low, points.high]).astype(float)
            if plot is needed:
                x = np.array(charts.experiment.values)
            plot.frame(
                np.append(x, [100, 10_000] * (plot is self._success)),
                np.array([0, 1]) if plot is self._success else y,
            )
        slopes = exponents(charts.table).set_index("method") if varies == "beta" else pd.DataFrame()
        items = [
            markup.tile(
                f"{slopes.exponent[method]:.1f}" if method in slopes.index else "",
                markup.key(COLOURS[method], METHODS[method].title),
                COLOURS[method],
            )
            for method in dict.fromkeys(case.method for case in charts.experiment.cases)
        ]
        meaning = "Each number is the exponent k in M* ~ exp(k β d), for degree d. " * (
            len(slopes) > 0
        )
        done = f"{len(charts.table)} of {len(charts.experiment.cases)} points" * (varies in AXES)
        self.score.text = markup.tiles([*items, f'<span class="quiet">{meaning}{done}</span>'])
        bounds = "; ".join(f"{slope}, {claim}" for claim, slope in BOUNDS.items())
        self._notes.text = markup.notes(
            [
                *[("Grey lines.", f"The exponents of the theory, from the lowest up: {bounds}.")]
                * (varies == "beta"),
                (
                    "Threshold.",
                    "RPLE, RISE and logRISE are told to keep couplings above half the weakest. Auto is told nothing.",
                ),
                (
                    "Source.",
                    "Lokhov, Vuffray, Misra and Chertkov, Science Advances 4, e1700791 (2018).",
                ),
            ]
        )


def charts_of(experiment: Experiment, standing: Standing, seed: int) -> Charts:
    return (_search_charts if standing.searches else _error_charts)(experiment, standing, seed)


def _link(case: Case, seed: int, n_samples: float, draw: int, options: dict[str, Any]) -> str:
    settings = {name: value for name, value in case._asdict().items() if value is not None}
    settings |= {
        "seed": seed,
        "n_samples": int(n_samples),
        "draw": draw,
        "threshold": options.get("threshold", 0),
    }
    return f"reconstruct?{urlencode(settings)}"


def _search_charts(experiment: Experiment, standing: Standing, seed: int) -> Charts:
    curves, tried, table = [], [], standing.table

    def link(number: int, search: Search, size: float) -> str:
        """To the last data set of that size: the one that failed, if any did."""
        return _link(
            experiment.cases[number], seed, size, search.tally[int(size)][1], search.trial.options
        )

    for number, search in enumerate(standing.searches):
        method = search.trial.method
        if any(successes for successes, _ in search.tally.values()):
            sizes = np.geomspace(max(search.tally) / 20, max(search.tally), 30)
            curves += [
                (method, number, *point) for point in zip(sizes, search.curve(sizes), strict=True)
            ]
        tried += [
            (method, size, *[successes / trials] * 3, link(number, search, size))
            for size, (successes, trials) in search.tally.items()
        ]
    found = table[np.isfinite(table.m_star)]
    points = found.assign(
        series=found.method, curve=0, x=found[experiment.varies].astype(float), y=found.m_star
    )
    points["link"] = [
        link(number, standing.searches[number], size) for number, size in found.m_star.items()
    ]
    lines = [points[_CURVE]]
    if experiment.varies == "beta" and len(found):
        first, betas = (
            found.sort_values(["beta", "m_star"]).iloc[0],
            np.unique([case.beta for case in experiment.cases]),
        )
        for slope in BOUNDS.values():
            sizes = first.m_star * np.exp(slope * first.degree * (betas - first.beta))
            lines.append(pd.DataFrame({"series": "guide", "curve": slope, "x": betas, "y": sizes}))
    left = (
        pd.DataFrame(curves, columns=_CURVE).astype({"y": float}),
        pd.DataFrame(tried, columns=_POINT),
    )
    return Charts(experiment, table, left, (pd.concat(lines), points[_POINT]))


def _error_charts(experiment: Experiment, standing: Standing, seed: int) -> Charts:
    cases, charts = {case.method: case for case in experiment.cases}, []
    for kind in ("couplings", "fields"):
        rows = standing.table[standing.table.terms == kind]
        points = rows.assign(
            series=rows.method, x=rows.n_samples, y=rows.error, low=rows.error, high=rows.error
        )
        points["link"] = [
            _link(cases[row.method], seed, row.n_samples, 1, {}) for row in rows.itertuples()
        ]
        charts.append(
            (pd.concat([points, points.assign(series="guide", y=rows.best_possible)]), points)
        )
    return Charts(experiment, standing.table, *charts)
