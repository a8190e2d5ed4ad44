"""The Annealer page: where are a chip's biases, and how far can they be corrected?"""

import asyncio
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import panel as pn
import param

from isingviz import plots
from isingviz.annealer import Calibration, Faults, VirtualChip, calibration_steps, virtual_chip
from isingviz.annealer.simulation.chip import ENGINES
from isingviz.annealer.wiring import Wiring
from isingviz.base.errors import InputError
from isingviz.base.options import Options
from isingviz.io.annealer_files import is_reads, pair_runs
from isingviz.io.files import written
from isingviz.io.saved.documents import read_json
from isingviz.plots import style
from isingviz.views.framework import markup
from isingviz.views.framework.page import Page
from isingviz.views.framework.state import Section
from isingviz.views.framework.uploads import Uploads

_LARGEST = {"chimera": 16, "pegasus": 8, "zephyr": 5}
_COLOURS = {"before": style.MISSED, "after": style.FOUND, "floor": style.INK, "true": style.FALSE}
_GLASS = 0.3  # beta times J
_PLAY_SECONDS = 0.9


class Chip(Options):
    topology = param.Selector(
        objects={kind.title(): kind for kind in _LARGEST}, doc="How the qubits are wired."
    )
    size = param.Integer(
        6,
        bounds=(2, 16),
        softbounds=(2, 16),
        doc="Unit cells along one side; 16 is a D-Wave 2000Q.",
    )
    engine = param.Selector(
        objects=ENGINES, doc="What draws the reads. dwave-neal is a hundred times slower."
    )
    seed = param.Integer(1, bounds=(0, 2**32), doc="The same seed plants the same faults.")


class Plan(Options):
    target = param.Selector(
        objects={"H = 0": "zero", "A spin glass": "glass"}, doc="The problem to get right."
    )
    reads = param.Integer(
        20_000,
        bounds=(400, 200_000),
        softbounds=(500, 500_000),
        label="Reads in a round",
        doc="More lower the noise.",
    )
    rounds = param.Integer(
        4, bounds=(1, 10), softbounds=(1, 10), doc="Each corrects by all that the earlier ones saw."
    )


class Showing(Options):
    round = param.Integer(
        10,
        bounds=(1, 10),
        softbounds=(1, 10),
        label="Up to round",
        doc="Round 1 is the chip without corrections.",
    )
    reveal = param.Boolean(
        False, label="Reveal the planted truth", doc="Draw the true values, free of shot noise."
    )


@dataclass(frozen=True)
class Progress:
    """With a simulated chip, `true` has a row for each round so far: its true distance from the target."""

    wiring: Wiring
    calibration: Calibration | None = None
    chip: VirtualChip | None = None
    true: np.ndarray | None = None


class Annealer(Page):
    """Calibrates a virtual chip, or shows the given `calibration`. `chip` and `calibration` are current."""

    slug = "annealer"
    title = "Annealer"
    summary = "Find and correct a chip's biases."

    def __init__(self, calibration: Calibration | None = None, **settings: Any) -> None:
        super().__init__()
        self.chip: VirtualChip | None = None
        self.calibration = self._own = calibration
        self._showing, self._playing = Showing(), object()
        self._uploads = Uploads("Upload runs", self._changed, multiple=True)
        self._before = plots.ChipPlot()
        self._after = plots.ChipPlot("distance from the target", beside=self._before)
        self._histograms = [
            plots.DistributionPlot("bias", kind, _COLOURS) for kind in ("qubits", "couplers")
        ]
        self._history = plots.CurvePlot(
            "round", "typical residual", _COLOURS, log_x=False, height=220
        )
        self._history.figure.xaxis.ticker.min_interval = 1
        self.score, self._notes = markup.live_text(min_height=32), markup.live_text()

        showing, files = (
            Section("Show", self._showing, display_only=True),
            Section("Your runs", Options()),
        )
        showing.extras = [
            pn.Row(
                markup.button("Play", self._play, "Go through the rounds in turn.", "contained"),
                markup.button("Step", self._step, "Show the next round."),
                margin=(0, 10),
            )
        ]
        files.extras = [
            markup.text(f'<p class="caption">{_UPLOAD_HELP}</p>', margin=(0, 14)),
            self._uploads.widget,
            markup.text_button(
                "Back to the simulated chip",
                lambda _: self._uploads.forget(),
                "Forget the uploaded files.",
            ),
        ]
        simulated = [
            Section("Calibration", Plan()),
            Section("Simulated chip", Chip()),
            files,
            Section("Planted faults", Faults()),
        ]
        self.start(
            [showing, *(simulated if calibration is None else [])], self._content(), settings
        )

    def copy(self) -> "Annealer":
        return Annealer(self._own, **self.state.values())

    def _content(self) -> list[Any]:
        dead = markup.key(style.FALSE, "not working", "dotted")
        both = f"{markup.key(style.MISSED, 'before')} {markup.key(style.FOUND, 'after')}"
        floor = f"{markup.key(style.FOUND, 'seen')} {markup.key(style.INK, 'shot noise')} {markup.key(style.FALSE, 'true')}"
        maps = [
            markup.card(
                "Before",
                f"What each qubit and coupler adds to its input. Ctrl and the wheel zoom. {dead}",
                self._before.figure,
            ),
            markup.card(
                "After",
                "What the round shown saw with its corrections on, on the same scale.",
                self._after.figure,
            ),
        ]
        charts = [
            markup.card("Field biases", both, self._histograms[0].figure),
            markup.card("Coupler biases", both, self._histograms[1].figure),
            markup.card("Down to the shot noise", floor, self._history.figure),
        ]
        explanation = "Learning the Hamiltonian that a chip really samples shows its biases, and what to program to undo them."
        save = markup.download("Save the calibration", "calibration.json", self._saved)
        title = markup.introduction("Where are this annealer's biases?", explanation)
        return [title, self.score, markup.grid(maps, 2), markup.grid(charts, 3), self._notes, save]

    def _saved(self) -> bytes:
        return written(self.calibration.save, "calibration.json") if self.calibration else b""

    def _step(self, _: object) -> None:
        self._playing = object()
        n_rounds = self.calibration.n_rounds if self.calibration else 1
        self._showing.round = min(self._showing.round, n_rounds) % min(n_rounds, 10) + 1

    async def _play(self, _: object) -> None:
        self._playing = token = object()
        number = 0
        while (
            self._playing is token
            and self.calibration
            and number < min(self.calibration.n_rounds, 10)
        ):
            self._showing.round = number = number + 1
            await asyncio.sleep(_PLAY_SECONDS)

    def compute(
        self, state: dict[str, Any], cancel: threading.Event, progress: Callable[[float], None]
    ) -> Iterator[Progress]:
        paths = self._uploads.paths
        if self._own is not None or len(paths) > 1 or (paths and is_reads(read_json(paths[0]))):
            calibration = self._own or Calibration.from_files(pair_runs(paths))
            yield Progress(calibration.wiring, calibration)
            return
        if not paths and state["size"] > (most := _LARGEST[state["topology"]]):
            raise InputError(
                f"This page simulates {state['topology'].title()} up to size {most}; the library goes further."
            )
        faults = {
            name: state[name]
            for name in Faults.described()
            if not paths or name not in ("dead", "idle")
        }
        topology = paths[0] if paths else state["topology"]
        chip = virtual_chip(
            topology, state["size"], engine=state["engine"], seed=state["seed"], **faults
        )
        wiring, target = chip.wiring, np.zeros(chip.wiring.size)
        if state["target"] == "glass":
            signs = np.random.default_rng(state["seed"]).choice([-1, 1], len(wiring.pairs))
            target[wiring.n_qubits :] = (
                signs * _GLASS / state["beta"] * np.sqrt(3 * wiring.n_qubits / len(signs))
            )
        wiring.drawing  # noqa: B018  (found here, off the event loop)
        if wiring.size > 5000 or state["engine"] == "neal":
            yield Progress(wiring, None, chip)
        plan = {
            "reads": state["reads"],
            "rounds": state["rounds"],
            "progress": progress,
            "cancel": cancel,
        }
        for calibration in calibration_steps(chip, wiring.problem(target), **plan):
            inputs = pd.DataFrame([run.input for run in calibration.runs]).groupby(
                np.array([run.round for run in calibration.runs])
            )
            true = np.array(
                [
                    chip.effective(vector) - state["beta"] * target
                    for vector in inputs.mean().to_numpy()
                ]
            )
            yield Progress(wiring, calibration, chip, true)

    def draw(self, result: Progress) -> None:
        self.chip, self.calibration = result.chip, result.calibration
        wiring, calibration, blank = (
            result.wiring,
            result.calibration,
            np.full(result.wiring.size, np.nan),
        )
        before = after = before_error = after_error = blank
        shown = 0
        if calibration is not None:
            shown, beta = (
                min(self._showing.round, calibration.n_rounds),
                calibration.beta or calibration.beta_field or np.nan,
            )
            before, before_error = calibration.biases, calibration.bias_stderr
            after, after_error = (values / beta for values in calibration.residual(shown - 1))
            if self._showing.reveal and result.chip is not None and result.true is not None:
                before, after = result.chip.biases, result.true[shown - 1] / result.chip.betas
                before_error = after_error = np.zeros(wiring.size)
            self._show_history(calibration.history()[:shown], result.true, calibration.n_rounds)
        self._before.show(wiring, before, before_error)
        self._after.show(wiring, after, after_error)
        for histogram, part in zip(self._histograms, wiring.kinds.values(), strict=True):
            histogram.show({"before": before[part], "after": after[part]}, -0.06, 0.06)
        self.score.text = _score(result, shown, before, after)
        caveats = [("Caveat.", caveat) for caveat in calibration.caveats] if calibration else []
        self._notes.text = markup.notes(
            [
                *caveats,
                *([("Found.", " ".join(calibration.summary()))] if calibration else []),
                _UNITS,
            ]
        )

    def _show_history(self, history: pd.DataFrame, true: np.ndarray | None, n_rounds: int) -> None:
        series = {"floor": history.shot_noise, "after": history.residual}
        if self._showing.reveal and true is not None:
            series["true"] = np.sqrt((true[: len(history)] ** 2).mean(axis=1))
        table = pd.concat(
            pd.DataFrame({"series": name, "x": history["round"], "y": y})
            for name, y in series.items()
        )
        self._history.show_lines(table)
        self._history.show_points(table.assign(spread=0.0))
        self._history.frame(np.array([1, max(n_rounds, 2)]), table.y.to_numpy())


_UPLOAD_HELP = (
    "Problems with their reads (dimod, bqpjson, dwisc), or one working graph to simulate."
)
_UNITS = (
    "Units.",
    "Biases are in programmed units, and the residual is beta times that. What a round sees includes its own shot "
    "noise and the drift between calls, so the true residual is smaller.",
)


def _score(result: Progress, shown: int, before: np.ndarray, after: np.ndarray) -> str:
    calibration, kind = result.calibration, "simulated " * (result.chip is not None)
    size = f"{result.wiring.n_qubits:,} {kind}qubits, {calibration.n_reads if calibration else 0:,} reads"
    items = []
    if calibration is not None:
        for label, response in reversed(calibration.responses.items()):
            value = f"{response.beta:.2f}" if response.beta else "?"
            items.append(
                markup.tile(
                    value, f"β of the {label}{'' if response.beta else ': not identifiable'}"
                )
            )
        if np.isfinite(before).any() and np.isfinite(after).any():
            first, last = (np.sqrt(np.nanmean(values**2)) for values in (before, after))
            items += [
                markup.tile(f"{first:.4f}", "bias before"),
                markup.tile(f"{last:.4f}", f"in round {shown}", style.FOUND),
            ]
    return markup.tiles([*items, f'<span class="quiet">{size}</span>'])
