"""The Diagnosis page: is the chip a thermal sampler of what was programmed?"""

from typing import Any

import numpy as np
import pandas as pd

from isingviz import annealer, plots
from isingviz.annealer.diagnosis.dates import DateComparison
from isingviz.annealer.diagnosis.fluctuation import BLIND_SPOT, Fluctuations
from isingviz.annealer.diagnosis.spurious import SpuriousTerms
from isingviz.annealer.simulation.chip import schedule
from isingviz.plots import style
from isingviz.views.framework import markup, panes
from isingviz.views.framework.page import Page
from isingviz.views.framework.sections import Section
from isingviz.views.pages import diagnosis_text
from isingviz.views.pages.computing.diagnosis import PlantedFaultSettings, compute

# The colour of each series in each plot.
_TIMES = {"5 sweeps": style.POSITIVE, "20 sweeps": style.FOUND, "100 sweeps": style.NEGATIVE}
_FIELDS = {"without fields": style.FOUND, "with fields": style.POSITIVE}
_SCHEDULE = {"A, the transverse field": style.NEGATIVE, "B, the problem": style.POSITIVE}
_DATES = {
    "persists": style.FOUND + "88",
    "drifted": style.POSITIVE + "88",
    "neither": style.MISSED + "66",
}
_KINDS = {"couplers": style.FOUND, "fields": style.POSITIVE}
_GUIDE = {"guide": style.INK}

_HEIGHT = 230  # pixels
_FROZEN_SHARE = (0.8, 1)  # of the schematic anneal
_LARGEST_SCALE = 0.04  # of the input, to which the fluctuation test's guide is drawn
# The histogram of beta runs between these multiples of the lower and the higher typical beta.
_BELOW_BETA = 0.6
_ABOVE_BETA = 1.25
_BETA_BINS = 40


class Diagnosis(Page):
    """Five experiments on a simulated C4.

    Args:
        settings: the keys of the page's URL.

    Attributes:
        results: of the experiments that have ended: "ring", "fluctuations", "days", "freeze_out"
            and "spurious".
    """

    slug = "diagnosis"
    title = "Diagnosis"
    summary = "Test whether a chip is thermal."
    compute = staticmethod(compute)

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        self.results: dict[str, Any] = {}
        self._freeze_out = _linear_plot("programmed coupling", "effective β", _TIMES)
        self._fluctuations = _linear_plot(
            "scale of the input", "response over variance", _FIELDS | _GUIDE
        )
        self._spurious = _linear_plot(
            "β times the sum of J J'", "spurious coupling", {"mean": style.FOUND} | _GUIDE
        )
        self._dates = _linear_plot("bias on the first day", "bias on the second", _DATES | _GUIDE)
        self._betas = plots.DistributionPlot("effective β", "qubits", _KINDS, height=_HEIGHT)
        self._meanings = {name: panes.live_text() for name in diagnosis_text.MEANINGS}
        self.start([Section("Planted faults", PlantedFaultSettings())], self._content(), settings)

    def draw(self, result: dict[str, Any]) -> None:
        """The plot of an experiment that has not ended is emptied."""
        self.results = result
        ring = result["ring"]
        tests = result.get("fluctuations")
        days = result.get("days")
        dates = None if days is None else annealer.compare_dates(*days)
        spurious = result.get("spurious")
        if spurious is not None and spurious.susceptibility is None:
            spurious = None

        self._draw_fluctuations(tests)
        self._draw_betas(days, ring.beta)
        self._draw_dates(dates)
        self._draw_freeze_out(result.get("freeze_out"))
        self._draw_spurious(spurious, ring.beta)
        self.score.text = diagnosis_text.score_of(ring, spurious)
        ended = result | {"dates": dates}
        for name, sentence in self._meanings.items():
            sentence.text = diagnosis_text.meaning_of(name, ended.get(name))

    def _draw_fluctuations(self, tests: dict[str, Fluctuations] | None) -> None:
        if tests is None:
            _empty(self._fluctuations)
            return
        points = pd.concat(
            _series(name, test.table["scale"], test.table["ratio"], test.table["stderr"])
            for name, test in tests.items()
        )
        _show(self._fluctuations, points, _series("guide", [0, _LARGEST_SCALE], [1, 1]))

    def _draw_betas(self, days: list[annealer.Calibration] | None, ring_beta: float) -> None:
        if days is None:
            values = dict.fromkeys(_KINDS, np.empty(0))
            low = 0.0
            high = _ABOVE_BETA * ring_beta
        else:
            by_qubit = days[0].beta_by_qubit()
            values = {
                "couplers": by_qubit.beta.to_numpy(),
                "fields": by_qubit.beta_field.to_numpy(),
            }
            low = _BELOW_BETA * min(days[0].beta_field or 0, ring_beta)
            high = _ABOVE_BETA * max(ring_beta, by_qubit.beta_field.median())
        self._betas.show(values, low, high, n_bins=_BETA_BINS)

    def _draw_dates(self, dates: DateComparison | None) -> None:
        if dates is None:
            _empty(self._dates)
            return
        terms = dates.terms
        kinds = np.select([terms.drifted, terms.persists], ["drifted", "persists"], "neither")
        points = _series(kinds, terms["first"], terms["second"])
        ends = [terms["first"].min(), terms["first"].max()]
        _show(self._dates, points, _series("guide", ends, ends))

    def _draw_freeze_out(self, table: pd.DataFrame | None) -> None:
        if table is None:
            _empty(self._freeze_out)
            return
        names = [f"{time} sweeps" for time in table.annealing_time]
        points = _series(names, table.coupling, table.beta, table.stderr)
        _show(self._freeze_out, points, lines=points)

    def _draw_spurious(self, spurious: SpuriousTerms | None, ring_beta: float) -> None:
        if spurious is None:
            _empty(self._spurious)
            return
        pairs = spurious.pairs[~spurious.pairs.significant]
        paths = ring_beta * pairs.paths.round(6)  # so that sums equal but for rounding are grouped
        means = pairs.groupby(paths).effective.agg(["mean", "sem"]).dropna()
        points = _series("mean", means.index, means["mean"], means["sem"])
        line = _series("guide", means.index, spurious.susceptibility * means.index)
        _show(self._spurious, points, line)

    def _content(self) -> list[Any]:
        introduction = panes.introduction(
            "Does the chip sample what was programmed?",
            "A chip's qubits are spins, joined by couplers on which you program couplings J. An "
            "ideal chip samples that model at one inverse temperature β. This one is simulated: "
            "change a planted fault, and see which experiment notices.",
        )
        cards = [
            panes.card(
                "Freeze-out",
                "The β of a ring of qubits, after anneals of three lengths. "
                + markup.legend(_TIMES),
                self._freeze_out.figure,
                self._meanings["freeze_out"],
            ),
            panes.card(
                "A schematic anneal",
                f"A drawing, not a result. {markup.legend(_SCHEDULE)}",
                _schedule_plot().figure,
                panes.live_text(text=diagnosis_text.ON_THE_SCHEDULE),
            ),
            panes.card(
                "The fluctuation test",
                "The energy's response to the input, over β times its variance. At one "
                f"temperature, that is 1. {markup.legend(_FIELDS)}",
                self._fluctuations.figure,
                self._meanings["fluctuations"],
            ),
            panes.card(
                "Neighbours of neighbours",
                "Uncoupled pairs, which J and J' join through a third qubit. The slope is the "
                "susceptibility χ.",
                self._spurious.figure,
                self._meanings["spurious"],
            ),
            panes.card(
                "β by qubit",
                "How strongly each qubit answers to its field, and to its couplers. "
                + markup.legend(_KINDS),
                self._betas.figure,
                self._meanings["days"],
            ),
            panes.card(
                "Two dates",
                "A bias is what a qubit or a coupler adds to its input. Each is a point. "
                + markup.legend(_DATES),
                self._dates.figure,
                self._meanings["dates"],
            ),
        ]
        blind_spot = markup.notes([("The fluctuation test's blind spot.", BLIND_SPOT)])
        return [introduction, self.score, panes.grid(cards, 3), panes.text(blind_spot)]


def _linear_plot(x_label: str, y_label: str, colours: dict[str, str]) -> plots.CurvePlot:
    return plots.CurvePlot(x_label, y_label, colours, log_x=False, log_y=False, height=_HEIGHT)


def _schedule_plot() -> plots.CurvePlot:
    plot = _linear_plot("share of the anneal done", "strength", _SCHEDULE)
    shares = np.linspace(0, 1, 40)
    curves = zip(_SCHEDULE, schedule(shares), strict=True)
    plot.show_lines(pd.concat(_series(name, shares, strengths) for name, strengths in curves))
    plot.frame(shares, shares)
    plot.mark(shaded=_FROZEN_SHARE)
    return plot


def _series(names: Any, x: Any, y: Any, stderr: Any = 0.0) -> pd.DataFrame:
    """A table for `CurvePlot`. `names` and `stderr` are one for all points, or one for each."""
    columns = {
        "x": np.asarray(x, float),
        "y": np.asarray(y, float),
        "spread": np.broadcast_to(stderr, len(x)),
    }
    return pd.DataFrame(columns).assign(series=names)


def _show(plot: plots.CurvePlot, points: pd.DataFrame, lines: pd.DataFrame) -> None:
    plot.show_points(points)
    plot.show_lines(lines)
    if points.y.notna().any():
        heights = [points.y - 2 * points.spread, points.y + 2 * points.spread, lines.y]
        plot.frame(np.append(points.x, lines.x), np.concatenate(heights))


def _empty(plot: plots.CurvePlot) -> None:
    plot.show_points(None)
    plot.show_lines(_series("guide", [], []))
