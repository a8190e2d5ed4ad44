"""The Diagnosis page: is the chip a thermal sampler of what was programmed?"""

from typing import Any

import numpy as np
import pandas as pd

from isingviz import annealer, plots
from isingviz.annealer.diagnosis.dates import DateComparison
from isingviz.annealer.diagnosis.fluctuation import BLIND_SPOT, Fluctuations
from isingviz.annealer.diagnosis.spurious import SpuriousTerms
from isingviz.annealer.diagnosis.temperature import RingTemperature
from isingviz.annealer.simulation.chip import schedule
from isingviz.plots import style
from isingviz.views.framework import markup, panes
from isingviz.views.framework.page import Page
from isingviz.views.framework.sections import Section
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
        self._notes = panes.live_text()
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
        self.score.text = _score(ring, spurious)
        self._notes.text = _notes(tests, dates, spurious)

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
            "Experiments on a simulated chip of 128 qubits. Change a planted fault, and see which "
            "one notices.",
        )
        cards = [
            panes.card(
                "Freeze-out",
                "Strong couplings and short anneals stop sooner, and look hotter. "
                + markup.legend(_TIMES),
                self._freeze_out.figure,
            ),
            panes.card(
                "A schematic anneal",
                "The state freezes (shaded) before B is at full strength. "
                + markup.legend(_SCHEDULE),
                _schedule_plot().figure,
            ),
            panes.card(
                "The fluctuation test",
                f"On a checkerboard. At one temperature, the ratio is 1. {markup.legend(_FIELDS)}",
                self._fluctuations.figure,
            ),
            panes.card(
                "Neighbours of neighbours",
                "Pairs with no coupler, grouped by the paths between them. The slope is χ.",
                self._spurious.figure,
            ),
            panes.card(
                "β by qubit",
                f"Fields and couplers need not share a temperature. {markup.legend(_KINDS)}",
                self._betas.figure,
            ),
            panes.card(
                "Two dates",
                f"Each point is a qubit or a coupler. {markup.legend(_DATES)}",
                self._dates.figure,
            ),
        ]
        return [introduction, self.score, panes.grid(cards, 3), self._notes]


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


def _score(ring: RingTemperature, spurious: SpuriousTerms | None) -> str:
    items = [
        markup.tile(
            f"{ring.beta:.2f}",
            f"± {ring.stderr:.2f}: β of a 22-qubit ring, from +J and -J",
            style.FOUND,
        ),
        markup.tile(
            f"{ring.apparent_beta:.2f}",
            f"± {ring.apparent_stderr:.2f} from one input, biases mixed in",
        ),
    ]
    if spurious is not None:
        meaning = f"± {spurious.susceptibility_stderr:.3f}: χ"
        items.append(markup.tile(f"{spurious.susceptibility:.3f}", meaning))
    return markup.tiles(items)


def _notes(
    tests: dict[str, Fluctuations] | None,
    dates: DateComparison | None,
    spurious: SpuriousTerms | None,
) -> str:
    notes = []
    if tests is not None:
        verdicts = " and ".join(_verdict(name, test) for name, test in tests.items())
        notes.append(("Fluctuation test.", f"It {verdicts}."))
    notes.append(("Blind spot.", BLIND_SPOT))
    if dates is not None:
        sizes = "; ".join(
            f"{kind}s keep {row.persistent:.4f} and change by {row.drifts:.4f}"
            for kind, row in dates.sizes.iterrows()
        )
        notes.append(("Two dates.", f"Of their biases, {sizes}."))
    if spurious is not None:
        n_pairs = spurious.pairs.significant.sum()
        n_triples = spurious.triples.significant.sum()
        sentence = (
            f"{n_pairs} pairs and {n_triples} triples stand out on their own, as the neighbours of "
            "an unread qubit do."
        )
        notes.append(("Idle qubits.", sentence))
    return markup.notes(notes)


def _verdict(name: str, test: Fluctuations) -> str:
    outcome = "passed" if test.passed else "failed"
    return f"{outcome} {name} (p = {test.p_value:.2g})"
