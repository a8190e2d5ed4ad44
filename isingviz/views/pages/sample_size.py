"""The Sample size page: how much data is enough?"""

from typing import Any

import numpy as np
import pandas as pd

from isingviz import plots
from isingviz.inference.method import METHODS
from isingviz.plots import style
from isingviz.studies import exponents
from isingviz.studies.complexity import M_STAR_REPEATS
from isingviz.studies.experiments import BOUNDS, Experiment
from isingviz.views.framework import markup, panes
from isingviz.views.framework.page import Page
from isingviz.views.framework.sections import Section
from isingviz.views.pages.computing.sample_size import (
    Chart,
    Charts,
    StudySettings,
    charts_of,
    compute,
)

__all__ = ["AXES", "COLOURS", "SampleSize", "charts_of"]  # the manual's figure is drawn with these

COLOURS = {
    "auto": style.FOUND,
    "rple": style.POSITIVE,
    "rise": style.NEGATIVE,
    "logrise": style.FALSE,
    "guide": style.MISSED,
}
# The label of each quantity that a search for M* can vary.
AXES = {"beta": "coupling strength β", "n_spins": "spins", "penalty": "penalty constant c"}

_HEIGHT = 380  # pixels
_LEAST_SIZES_SHOWN = [100, 10_000]  # so that the axis has a span before the first points come
_CLICK = "Click a point to open that trial."
_LASTING_NOTES = [
    (
        "Threshold.",
        "RPLE, RISE and logRISE are told to keep couplings above half the weakest. Auto is told "
        "nothing.",
    ),
    ("Source.", "Lokhov, Vuffray, Misra and Chertkov, Science Advances 4, e1700791 (2018)."),
]


class SampleSize(Page):
    """Runs a study of sample complexity, and draws it as it goes.

    Args:
        settings: the keys of the page's URL.

    Attributes:
        table: the finished rows of the study.
    """

    slug = "sample_size"
    title = "Sample size"
    summary = "How much data is enough."
    compute = staticmethod(compute)

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        self.table = pd.DataFrame()
        self._success = _plot("samples M", "share of exact graphs", log_y=False)
        # Bokeh cannot change the type of an axis, so M* has a plot of each type.
        self._m_star_linear = _plot("", "M*", log_x=False)
        self._m_star_logarithmic = _plot("", "M*")
        self._m_star_logarithmic.figure.visible = False
        self._ticked_for: Experiment | None = None
        self._coupling_errors = _plot("samples M", "error of the couplings")
        self._field_errors = _plot("samples M", "error of the fields")
        self._search_grid = panes.grid(self._search_cards(), 2, hideable=True)
        self._error_grid = panes.grid(self._error_cards(), 2, hideable=True)
        self._error_grid.visible = False
        self._notes = panes.live_text()

        introduction = panes.introduction(
            "How much data is enough?",
            "Simulated data sets of growing size are fitted until the exact graph comes back every "
            "time.",
        )
        content = [introduction, self.score, self._search_grid, self._error_grid, self._notes]
        self.start([Section("Study", StudySettings(), extras=self._buttons())], content, settings)

    def draw(self, result: Charts) -> None:
        self.table = result.table
        is_search = result.experiment.varies in AXES
        self._search_grid.visible = is_search
        self._error_grid.visible = not is_search
        if is_search:
            self._draw_success(result.left)
            self._draw_m_star(result.right, result.experiment)
        else:
            _draw_errors(self._coupling_errors, result.left)
            _draw_errors(self._field_errors, result.right)
        self.score.text = _score(result)
        self._notes.text = _notes(result.experiment)

    def _draw_success(self, chart: Chart) -> None:
        _show(self._success, chart)
        sizes = np.append(chart.points.x.to_numpy(float), _LEAST_SIZES_SHOWN)
        self._success.frame(sizes, np.array([0, 1]))

    def _draw_m_star(self, chart: Chart, experiment: Experiment) -> None:
        is_linear = experiment.varies == "beta"
        self._m_star_linear.figure.visible = is_linear
        self._m_star_logarithmic.figure.visible = not is_linear
        plot = self._m_star_linear if is_linear else self._m_star_logarithmic
        if not is_linear and experiment is not self._ticked_for:
            self._ticked_for = experiment
            plot.tick_at(experiment.values)
        plot.figure.xaxis.axis_label = AXES[experiment.varies]
        _show(plot, chart)
        plot.frame(np.array(experiment.values), _ends_of_bars(chart))

    def _search_cards(self) -> list[panes.Card]:
        return [
            panes.card(
                "Success sets in sharply",
                "A curve for each point of the other plot, which its tooltip names. A size is "
                f"given up at its first failure. {_CLICK}",
                self._success.figure,
            ),
            panes.card(
                "The samples needed",
                f"M* is the first size at which {M_STAR_REPEATS} of {M_STAR_REPEATS} data sets "
                f"succeed, with a 90% "
                f"range. {_CLICK}",
                self._m_star_linear.figure,
                self._m_star_logarithmic.figure,
            ),
        ]

    def _error_cards(self) -> list[panes.Card]:
        caption = f"The grey line is the best that a method told the graph could do. {_CLICK}"
        return [
            panes.card("Couplings", caption, self._coupling_errors.figure),
            panes.card("Fields", caption, self._field_errors.figure),
        ]

    def _buttons(self) -> list[Any]:
        stop = panes.button(
            "Stop", lambda _: self.stop(), "End the study, and keep what it has found."
        )
        again = panes.button(
            "Run again", lambda _: self.recompute(), "Start the study from the beginning."
        )
        download = self.download("Download the table", "study.csv", self._table_file)
        return [panes.button_row(stop, again), panes.button_row(download)]

    def _table_file(self) -> bytes:
        return self.table.to_csv(index=False).encode()


def _plot(x_label: str, y_label: str, *, log_x: bool = True, log_y: bool = True) -> plots.CurvePlot:
    return plots.CurvePlot(x_label, y_label, COLOURS, log_x=log_x, log_y=log_y, height=_HEIGHT)


def _show(plot: plots.CurvePlot, chart: Chart) -> None:
    plot.show_lines(chart.lines)
    plot.show_points(chart.points)


def _draw_errors(plot: plots.CurvePlot, chart: Chart) -> None:
    _show(plot, chart)
    plot.frame(chart.points.x.to_numpy(float), _ends_of_bars(chart))


def _ends_of_bars(chart: Chart) -> np.ndarray:
    return np.concatenate([chart.points.low, chart.points.high]).astype(float)


def _score(result: Charts) -> str:
    """A key for each method, with its exponent once that is known, and then the progress."""
    experiment = result.experiment
    exponent_of = {}
    if experiment.varies == "beta":
        exponent_of = {row.method: row.exponent for row in exponents(result.table).itertuples()}

    items = []
    for method in dict.fromkeys(case.method for case in experiment.cases):
        number = f"{exponent_of[method]:.1f}" if method in exponent_of else ""
        key = markup.key(COLOURS[method], METHODS[method].title)
        items.append(markup.tile(number, key, COLOURS[method]))

    remarks = []
    if exponent_of:
        remarks.append("Each number is the exponent k in M* ~ exp(k β d), for degree d.")
    if experiment.varies in AXES:
        remarks.append(f"Done: {len(result.table)} of {len(experiment.cases)} points.")
    return markup.tiles([*items, markup.quiet_remark(" ".join(remarks))])


def _notes(experiment: Experiment) -> str:
    if experiment.varies != "beta":
        return markup.notes(_LASTING_NOTES)
    bounds = "; ".join(f"{exponent}, {claim}" for claim, exponent in BOUNDS.items())
    grey_lines = ("Grey lines.", f"The exponents of the theory, from the lowest up: {bounds}.")
    return markup.notes([grey_lines, *_LASTING_NOTES])
