"""The Methods page: which inverse method works where?"""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import param

from isingviz import plots
from isingviz.base.options import Options, whole_numbers
from isingviz.core.model import Model
from isingviz.core.recovery import recovery
from isingviz.core.variable import binary_variables
from isingviz.inference.method import METHODS
from isingviz.models.layouts import layout_of
from isingviz.models.recipe import FAMILIES, Recipe
from isingviz.plots import style
from isingviz.studies import penalty_path, race
from isingviz.studies.contest import judge, observe
from isingviz.views.framework import markup
from isingviz.views.framework.page import Page
from isingviz.views.framework.runner import LastResult
from isingviz.views.framework.state import Section

# Quick enough to follow a slider, and to be run at every point of a curve.
_QUICK = ["auto", "rple", "rise", "mean-field", "tap", "sessak-monasson", "bethe"]
_COLOURS = dict(zip(_QUICK, [style.SERIES[k] for k in (0, 2, 6, 1, 8, 4, 7)], strict=True))
_BETAS, _SIZES = np.linspace(0.25, 2.5, 10), np.geomspace(100, 10**6, 9).round().astype(int)
_PENALTIES = np.geomspace(0.01, 100, 25)
_PAIRWISE = {title: family for title, family in FAMILIES.items() if family != "triples"}
_LEAST_DRAWN = 0.01


class Track(Recipe):
    family = param.Selector(default="lattice", objects=_PAIRWISE)
    size = param.Integer(16, bounds=(4, 20), softbounds=(4, 20))
    field = param.Number(0.5)
    beta = param.Number(1.25)
    glass = param.Boolean(True)
    n_samples = param.Integer(
        5000,
        bounds=(20, 10**6),
        softbounds=(100, 10**6),
        label="Samples",
        doc="Every method gets these same samples.",
    )


class Hiding(Options):
    hide = param.Boolean(
        False, label="Hide spins", doc="Leave some spins out of the samples, as if never measured."
    )
    hidden = param.String(
        "5", label="Which", doc="Their numbers. Clicking a spin of the full model changes these."
    )


class Path(Options):
    path = param.Selector(
        objects={METHODS[key].title: key for key in ("rple", "rise", "logrise")},
        label="Method",
        doc="Whose couplings to follow as the penalty grows.",
    )


@dataclass(frozen=True)
class Networks:
    full: Model
    effective: Model
    found: Model
    layout: np.ndarray
    hidden: list[int]


@dataclass(frozen=True)
class Standings:
    table: pd.DataFrame
    beta: float
    n_samples: int


@dataclass(frozen=True)
class Paths:
    table: pd.DataFrame
    truth: Model
    method: str


class Methods(Page):
    """`model` is the present model, and `table` has a row for each method at each point so far."""

    slug = "methods"
    title = "Methods"
    summary = "All methods race on the same samples."

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        self.model: Model | None = None
        self.table: pd.DataFrame | None = None
        self._layouts, self._hiding, self._layout = LastResult(), Hiding(), np.empty((0, 2))
        colours = {method.title: _COLOURS.get(key, "#a9aeb6") for key, method in METHODS.items()}
        self._errors = plots.BarPlot(
            colours, "error of the couplings", (0.001, 10), lambda error: f"{error:.1%}"
        )
        self._times = plots.BarPlot(
            colours, "seconds", (1e-4, 10), lambda seconds: f"{1000 * seconds:,.1f} ms"
        )
        self._by_beta = plots.CurvePlot(
            "inverse temperature β", "error", _COLOURS, log_x=False, height=240
        )
        self._by_samples = plots.CurvePlot("samples", "error", _COLOURS, height=240)
        self._by_beta.frame(_BETAS, np.array([0.02, 5]))
        self._by_samples.frame(_SIZES, np.array([0.002, 5]))
        self._path, self._networks = plots.PathPlot(240), [plots.NetworkPlot() for _ in range(3)]
        self._networks[0].figure.on_event("tap", lambda event: self._toggle_near(event.x, event.y))
        self._notes = markup.live_text()
        edges = f"{markup.key(style.FOUND, 'true edges')} {markup.key(style.MISSED, 'other pairs')}"
        podium = [
            (
                "Error",
                "The distance of all inferred couplings from the truth, as a share of its size.",
                self._errors,
            ),
            (
                "Time",
                "Each with its default options, on one core. The closed form alone is told the graph.",
                self._times,
            ),
        ]
        cards: list[tuple[str, str, Any]] = [
            (
                "Mean field breaks in the cold",
                "Its bias grows with the couplings. Screening has none.",
                self._by_beta,
            ),
            (
                "More samples cannot cure bias",
                "A consistent method keeps falling, and the rest level off.",
                self._by_samples,
            ),
            (
                "The penalty path",
                f"Noise dies first. The dotted line is the default. {edges}",
                self._path,
            ),
            (
                "The full model",
                "Click a spin to hide it, or to show it again. Hidden spins are ringed.",
                self._networks[0],
            ),
            (
                "What hidden spins leave behind",
                "The exact model of the rest: their neighbours gain couplings, and larger terms (squares).",
                self._networks[1],
            ),
            (
                "What the data prove",
                "Auto with order 3, from the samples of the visible spins alone.",
                self._networks[2],
            ),
        ]
        legend = [markup.key(colour, METHODS[key].title) for key, colour in _COLOURS.items()]
        content = [
            markup.introduction(
                "Which method works where?", "Every method races on the same simulated samples."
            ),
            markup.grid(
                (markup.card(title, caption, plot.figure) for title, caption, plot in podium), 2
            ),
            markup.text(markup.tiles(legend, role="group")),
            markup.grid(
                (markup.card(title, caption, plot.figure) for title, caption, plot in cards), 3
            ),
            self._notes,
        ]
        sections = [
            Section("Simulated model", Track()),
            Section("Hidden spins", self._hiding),
            Section("Penalty path", Path()),
        ]
        self.start(sections, content, settings)

    def _toggle_near(self, x: float, y: float) -> None:
        spin = int(np.linalg.norm(self._layout - [x, y], axis=1).argmin())
        hidden = set(self._hidden if self._hiding.hide else ()) ^ {spin}
        self._hiding.param.update(hide=bool(hidden), hidden=", ".join(map(str, sorted(hidden))))

    def compute(
        self, state: dict[str, Any], cancel: threading.Event, progress: Callable[[float], None]
    ) -> Iterator[Any]:
        beta, n_samples, seed = state["beta"], state["n_samples"], state["seed"]
        unit = Recipe(**{name: state[name] for name in Recipe.described()} | {"beta": 1.0}).build()
        hidden = whole_numbers("hidden", state["hidden"]) if state["hide"] else []
        rows: list[dict[str, Any]] = []

        def standings(methods: list[str], *points: tuple[float, int]) -> Standings:
            rows.extend(race(unit, methods, points, seed=seed, hidden=hidden, cancel=cancel))
            progress(len(rows) / (len(METHODS) + len(_QUICK) * (len(_BETAS) + len(_SIZES))))
            return Standings(pd.DataFrame(rows), beta, n_samples)

        yield standings(_QUICK, (beta, n_samples))
        if self.is_superseded(cancel):
            return
        model = unit.with_values(beta * unit.values)
        samples, truth = observe(model, n_samples, seed, hidden)
        layout = self._layouts.get(
            (state["family"], state["size"], seed), lambda: layout_of(unit.network())
        )
        fit = judge(samples, truth, "auto", order=3, cancel=cancel).fit
        yield Networks(
            model, truth, fit.model if fit else Model({}, names=truth.names), layout, hidden
        )
        yield Paths(penalty_path(samples, state["path"], _PENALTIES, cancel), truth, state["path"])
        yield standings(_QUICK, *((one_beta, n_samples) for one_beta in _BETAS if one_beta != beta))
        yield standings(_QUICK, *((beta, size) for size in _SIZES if size != n_samples))
        for method in reversed(METHODS):
            if method not in _QUICK:
                yield standings([method], (beta, n_samples))

    def draw(self, result: Networks | Standings | Paths) -> None:
        if isinstance(result, Standings):
            self._draw_standings(result)
        elif isinstance(result, Networks):
            self._draw_networks(result)
        else:
            is_edge = (
                np.abs(result.truth.J[np.triu_indices(result.truth.n_spins, 1)]) > _LEAST_DRAWN
            )
            self._path.show(
                result.table,
                is_edge,
                result.truth.names,
                METHODS[result.method].param.penalty.default,
            )

    def _draw_standings(self, standings: Standings) -> None:
        self.table = table = standings.table
        here = table[(table.beta == standings.beta) & (table.n_samples == standings.n_samples)]
        titles = [METHODS[key].title for key in here.method]
        self._errors.show(dict(zip(titles, here.error, strict=True)))
        self._times.show(dict(zip(titles, here.seconds, strict=True)))
        for plot, varies, held in (
            (self._by_beta, "beta", "n_samples"),
            (self._by_samples, "n_samples", "beta"),
        ):
            rows = table[(table[held] == getattr(standings, held)) & table.method.isin(_QUICK)]
            plot.show_lines(
                pd.DataFrame({"series": rows.method, "x": rows[varies], "y": rows.error})
            )
            plot.mark(current=getattr(standings, varies))
        refusals = [
            (f"{title} gave no fit.", problem)
            for title, problem in zip(titles, here.problem, strict=True)
            if problem
        ]
        self._notes.text = markup.notes([*refusals, *map(markup.method_note, METHODS.values())])

    def _draw_networks(self, result: Networks) -> None:
        self.model, self._layout, self._hidden = result.full, 0.88 * result.layout, result.hidden
        scale = style.round_up(np.abs(result.full.J).max(initial=0.5))
        visible = np.delete(result.layout, result.hidden, axis=0)
        for plot, model, layout in zip(
            self._networks,
            (result.full, result.effective, result.found),
            (result.layout, visible, visible),
            strict=True,
        ):
            drawn = model.with_terms(np.abs(model.values) > _LEAST_DRAWN)
            network = replace(drawn.network(), variables=binary_variables(map(str, model.names)))
            plot.show(recovery(network), layout, scale)
        self._networks[0].ring(result.hidden)
