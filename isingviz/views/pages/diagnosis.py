"""The Diagnosis page: is the chip a thermal sampler of what was programmed?"""

import threading
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import param

from isingviz import annealer, plots
from isingviz.annealer.diagnosis.fluctuation import BLIND_SPOT
from isingviz.annealer.simulation.chip import schedule
from isingviz.plots import style
from isingviz.views.framework import markup
from isingviz.views.framework.page import Page
from isingviz.views.framework.state import Section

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


class Planted(annealer.Faults):
    seed = param.Integer(1, bounds=(0, 2**32), doc="The same seed plants the same faults.")


class Diagnosis(Page):
    """Five experiments on a simulated C4. `results` holds those that have finished, by name."""

    slug = "diagnosis"
    title = "Diagnosis"
    summary = "Test whether a chip is thermal."

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        self.results: dict[str, Any] = {}
        linear = partial(plots.CurvePlot, log_x=False, log_y=False, height=230)
        self._freezing = linear("programmed coupling", "effective β", _TIMES)
        self._fluctuations = linear(
            "scale of the input", "response over variance", _FIELDS | _GUIDE
        )
        self._spurious = linear(
            "β times the sum of J J'", "spurious coupling", {"mean": style.FOUND} | _GUIDE
        )
        self._dates = linear("bias on the first day", "bias on the second", _DATES | _GUIDE)
        self._betas = plots.DistributionPlot("effective β", "qubits", _KINDS, height=230)
        picture, progress = (
            linear("share of the anneal done", "strength", _SCHEDULE),
            np.linspace(0, 1, 40),
        )
        picture.show_lines(
            pd.concat(
                _series(name, progress, y)
                for name, y in zip(_SCHEDULE, schedule(progress), strict=True)
            )
        )
        picture.frame(progress, progress)
        picture.mark(shaded=(0.8, 1))
        self.score, self._notes = markup.live_text(min_height=32), markup.live_text()
        cards: list[tuple[str, str, Any]] = [
            (
                "Freeze-out",
                f"Strong couplings and short anneals stop sooner, and look hotter. {_keys(_TIMES)}",
                self._freezing,
            ),
            (
                "A schematic anneal",
                f"The state freezes (shaded) before B is at full strength. {_keys(_SCHEDULE)}",
                picture,
            ),
            (
                "The fluctuation test",
                f"On a checkerboard. At one temperature, the ratio is 1. {_keys(_FIELDS)}",
                self._fluctuations,
            ),
            (
                "Neighbours of neighbours",
                "Pairs with no coupler, grouped by the paths between them. The slope is χ.",
                self._spurious,
            ),
            (
                "β by qubit",
                f"Fields and couplers need not share a temperature. {_keys(_KINDS)}",
                self._betas,
            ),
            ("Two dates", f"Each point is a qubit or a coupler. {_keys(_DATES)}", self._dates),
        ]
        explanation = "Experiments on a simulated chip of 128 qubits. Change a planted fault, and see which one notices."
        title = markup.introduction("Does the chip sample what was programmed?", explanation)
        grid = markup.grid(
            (markup.card(name, caption, plot.figure) for name, caption, plot in cards), 3
        )
        self.start(
            [Section("Planted faults", Planted())], [title, self.score, grid, self._notes], settings
        )

    def compute(
        self, state: dict[str, Any], cancel: threading.Event, progress: Callable[[float], None]
    ) -> Iterator[dict[str, Any]]:
        chip = annealer.virtual_chip("chimera", 4, **state)
        boards = {
            name: annealer.checkerboard(chip, fields=name == "with fields") for name in _FIELDS
        }
        experiments: dict[str, Callable[..., Any]] = {
            "ring": partial(annealer.ring_experiment, chip),
            "fluctuations": lambda cancel: {
                name: annealer.fluctuation_test(chip, board, cancel=cancel)
                for name, board in boards.items()
            },
            "days": lambda cancel: [
                annealer.calibrate(chip.on_day(day), reads=40_000, rounds=1, cancel=cancel)
                for day in (0, 1)
            ],
            "freeze_out": partial(
                annealer.freeze_out,
                annealer.virtual_chip("chimera", 4, engine="neal", **state),
                reads=2000,
            ),
            "spurious": partial(annealer.spurious_terms, chip, reads=200_000),
        }
        results: dict[str, Any] = {}
        for name, experiment in experiments.items():
            results = results | {name: experiment(cancel=cancel)}
            progress(len(results) / len(experiments))
            yield results
            if name == "ring" and self.is_superseded(cancel):
                return

    def draw(self, results: dict[str, Any]) -> None:
        self.results, ring = results, results["ring"]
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
        notes = [("Blind spot.", BLIND_SPOT)]
        tables: dict[Any, tuple[pd.DataFrame, pd.DataFrame]] = {}
        if tests := results.get("fluctuations"):
            points = pd.concat(
                _series(name, *test.table[["scale", "ratio", "stderr"]].to_numpy().T)
                for name, test in tests.items()
            )
            tables[self._fluctuations] = points, _series("guide", [0, 0.04], [1, 1])
            verdicts = (
                f"{'passed' if test.passed else 'failed'} {name} (p = {test.p_value:.2g})"
                for name, test in tests.items()
            )
            notes.insert(0, ("Fluctuation test.", f"It {' and '.join(verdicts)}."))
        days = results.get("days")
        by_qubit = days[0].beta_by_qubit() if days else pd.DataFrame({"beta": [], "beta_field": []})
        values = {"couplers": by_qubit.beta.to_numpy(), "fields": by_qubit.beta_field.to_numpy()}
        self._betas.show(
            values,
            0.6 * min(days[0].beta_field or 0, ring.beta) if days else 0,
            1.25 * max(ring.beta, by_qubit.beta_field.median()),
            40,
        )
        if days:
            dates = annealer.compare_dates(*days)
            terms = dates.terms
            kinds = np.select([terms.drifted, terms.persists], ["drifted", "persists"], "neither")
            ends = [terms["first"].min(), terms["first"].max()]
            tables[self._dates] = (
                _series(kinds, terms["first"], terms.second),
                _series("guide", ends, ends),
            )
            sizes = (
                f"{kind}s keep {row.persistent:.4f} and change by {row.drifts:.4f}"
                for kind, row in dates.sizes.iterrows()
            )
            notes.append(("Two dates.", f"Of their biases, {'; '.join(sizes)}."))
        if (table := results.get("freeze_out")) is not None:
            points = _series(
                [f"{time} sweeps" for time in table.annealing_time],
                table.coupling,
                table.beta,
                table.stderr,
            )
            tables[self._freezing] = points, points
        if (spurious := results.get("spurious")) and spurious.susceptibility is not None:
            groups = spurious.pairs[~spurious.pairs.significant].groupby(
                ring.beta * spurious.pairs.paths.round(6)
            )
            means = groups.effective.agg(["mean", "sem"]).dropna()
            line = _series("guide", means.index, spurious.susceptibility * means.index)
            tables[self._spurious] = _series("mean", means.index, means["mean"], means["sem"]), line
            items.append(
                markup.tile(
                    f"{spurious.susceptibility:.3f}", f"± {spurious.susceptibility_stderr:.3f}: χ"
                )
            )
            counts = f"{spurious.pairs.significant.sum()} pairs and {spurious.triples.significant.sum()} triples"
            notes.append(
                (
                    "Idle qubits.",
                    f"{counts} stand out on their own, as the neighbours of an unread qubit do.",
                )
            )
        for plot in (self._fluctuations, self._dates, self._freezing, self._spurious):
            points, lines = tables.get(plot, (None, _series("guide", [], [])))
            plot.show_points(points)
            plot.show_lines(lines)
            if points is not None and points.y.notna().any():
                reach = [points.y - 2 * points.spread, points.y + 2 * points.spread, lines.y]
                plot.frame(np.append(points.x, lines.x), np.concatenate(reach))
        self.score.text, self._notes.text = markup.tiles(items), markup.notes(notes)


def _series(name: Any, x: Any, y: Any, spread: Any = 0.0) -> pd.DataFrame:
    columns = {
        "x": np.asarray(x, float),
        "y": np.asarray(y, float),
        "spread": np.broadcast_to(spread, len(x)),
    }
    return pd.DataFrame(columns).assign(series=name)


def _keys(colours: dict[str, str]) -> str:
    return " ".join(markup.key(colour, name) for name, colour in colours.items())
