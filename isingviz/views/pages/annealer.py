"""The Annealer page: where are a chip's biases, and how far can they be corrected?"""

import asyncio
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import param

from isingviz import plots
from isingviz.annealer import Calibration, Faults, VirtualChip
from isingviz.base.options import Options
from isingviz.io.files import written
from isingviz.plots import style
from isingviz.views.framework import markup, panes
from isingviz.views.framework.page import Page
from isingviz.views.framework.sections import Ceiling, Section
from isingviz.views.framework.uploads import Uploads
from isingviz.views.pages.computing.annealer import (
    LARGEST_SIZE,
    MOST_ROUNDS_SHOWN,
    AnnealerInputs,
    CalibrationSettings,
    ChipSettings,
    RoundsSoFar,
    compute,
)

_COLOURS = {"before": style.MISSED, "after": style.FOUND, "floor": style.INK, "true": style.FALSE}
_PLAY_SECONDS = 0.9  # for each round
_HISTOGRAM_REACH = 0.06  # each way from 0, in programmed units
_UPLOAD_HELP = (
    "Problems with their reads (dimod, bqpjson, dwisc), or one working graph to simulate."
)
_NOTE_ON_UNITS = (
    "Biases are in programmed units, and the residual is beta times that. What a round sees "
    "includes its own shot noise and the drift between calls, so the true residual is smaller."
)


class RoundSettings(Options):
    round = param.Integer(
        MOST_ROUNDS_SHOWN,
        bounds=(1, MOST_ROUNDS_SHOWN),
        softbounds=(1, MOST_ROUNDS_SHOWN),
        label="Up to round",
        doc="Round 1 is the chip without corrections.",
    )
    reveal = param.Boolean(
        False, label="Reveal the planted truth", doc="Draw the true values, free of shot noise."
    )


class _Biases(NamedTuple):
    """For each qubit and then each coupler, in programmed units."""

    values: np.ndarray
    stderr: np.ndarray


class Annealer(Page):
    """Calibrates a virtual chip, or shows a real calibration.

    Args:
        calibration: one to show, in place of the simulation.
        settings: the keys of the page's URL.

    Attributes:
        chip, calibration: those that are shown. Real runs have no chip.
    """

    slug = "annealer"
    title = "Annealer"
    summary = "Find and correct a chip's biases."
    compute = staticmethod(compute)

    def __init__(self, calibration: Calibration | None = None, **settings: Any) -> None:
        super().__init__()
        self._given = calibration
        self.chip: VirtualChip | None = None
        self.calibration = calibration
        self._shown = RoundSettings()
        self._calibrating = CalibrationSettings()
        self._n_clicks = 0  # on Play and Step, each of which ends an earlier Play
        self._uploads = Uploads("Upload runs", self.recompute, multiple=True)

        self._before = plots.ChipPlot()
        self._after = plots.ChipPlot("distance from the target", beside=self._before)
        self._field_biases = plots.DistributionPlot("bias", "qubits", _COLOURS)
        self._coupler_biases = plots.DistributionPlot("bias", "couplers", _COLOURS)
        self._history = plots.CurvePlot(
            "round", "typical residual", _COLOURS, log_x=False, height=220
        )
        self._history.figure.xaxis.ticker.min_interval = 1
        self._notes = panes.live_text()
        self.start(self._sections(), self._content(), settings)

    def inputs(self) -> AnnealerInputs:
        return AnnealerInputs(self._given, self._uploads.paths)

    def unsaved(self) -> str:
        return "your files" if self._uploads.paths else ""

    def given_names(self) -> list[str]:
        return [] if self._given is None else ["calibration"]

    def copy(self) -> "Annealer":
        return Annealer(self._given, **self.state.values())

    def draw(self, result: RoundsSoFar) -> None:
        self.chip = result.chip
        self.calibration = result.calibration
        self.state.apply_ceilings()  # real runs have as many rounds as they have
        wiring = result.wiring
        n_rounds = 0 if result.calibration is None else result.calibration.n_rounds
        round_shown = min(self._shown.round, n_rounds)
        before, after = _biases(result, round_shown, reveal=self._shown.reveal)

        self._before.show(wiring, before.values, before.stderr)
        self._after.show(wiring, after.values, after.stderr)
        histograms = (self._field_biases, self._coupler_biases)
        for histogram, part in zip(histograms, wiring.kinds.values(), strict=True):
            values = {"before": before.values[part], "after": after.values[part]}
            histogram.show(values, -_HISTOGRAM_REACH, _HISTOGRAM_REACH)
        if result.calibration is not None:
            self._draw_history(result.calibration, round_shown, result.true_residuals)
        self.score.text = _score(result, round_shown, before.values, after.values)
        self._notes.text = _notes(result.calibration)

    def _draw_history(
        self, calibration: Calibration, round_shown: int, true_residuals: np.ndarray | None
    ) -> None:
        history = calibration.history()[:round_shown]
        series = {"floor": history.shot_noise, "after": history.residual}
        if self._shown.reveal and true_residuals is not None:
            series["true"] = np.sqrt((true_residuals[:round_shown] ** 2).mean(axis=1))
        table = pd.concat(
            pd.DataFrame({"series": name, "x": history["round"], "y": residuals})
            for name, residuals in series.items()
        )
        self._history.show_lines(table)
        self._history.show_points(table.assign(spread=0.0))
        self._history.frame(np.array([1, max(calibration.n_rounds, 2)]), table.y.to_numpy())

    def _sections(self) -> list[Section]:
        buttons = panes.button_row(
            panes.button("Play", self._play, "Go through the rounds in turn.", filled=True),
            panes.button("Step", self._step, "Show the next round."),
        )
        last = {"round": Ceiling(self._last_round, means_last=True)}
        showing = Section("Show", self._shown, extras=[buttons], display_only=True, ceilings=last)
        if self._given is not None:
            return [showing]
        forget = panes.text_button(
            "Back to the simulated chip",
            lambda _: self._uploads.forget(),
            "Forget the uploaded files.",
        )
        upload_help = panes.text(markup.caption(_UPLOAD_HELP), margin=(0, 14))
        chip = ChipSettings()
        largest = {"size": Ceiling(lambda: LARGEST_SIZE[chip.topology])}
        return [
            showing,
            Section("Calibration", self._calibrating),
            Section("Simulated chip", chip, ceilings=largest),
            Section("Your runs", extras=[upload_help, self._uploads.widget, forget]),
            Section("Planted faults", Faults()),
        ]

    def _content(self) -> list[Any]:
        introduction = panes.introduction(
            "Where are this annealer's biases?",
            "Learning the Hamiltonian that a chip really samples shows its biases, and what to "
            "program to undo them.",
        )
        dead = f"Crosses are dead qubits. {markup.key(style.FALSE, 'dead coupler', 'dotted')}"
        maps = [
            panes.card(
                "Before",
                f"What each qubit and coupler adds to its input. Ctrl and the wheel zoom. {dead}",
                self._before.figure,
            ),
            panes.card(
                "After",
                "What the round shown saw with its corrections on, on the same scale.",
                self._after.figure,
            ),
        ]
        stages = markup.legend({"before": style.MISSED, "after": style.FOUND})
        curves = markup.legend({"seen": style.FOUND, "shot noise": style.INK, "true": style.FALSE})
        charts = [
            panes.card("Field biases", stages, self._field_biases.figure),
            panes.card("Coupler biases", stages, self._coupler_biases.figure),
            panes.card("Down to the shot noise", curves, self._history.figure),
        ]
        return [
            introduction,
            self.score,
            panes.grid(maps, 2),
            panes.grid(charts, 3),
            self._notes,
            self.download("Save the calibration", "calibration.json", self._calibration_file),
        ]

    def _calibration_file(self) -> bytes:
        calibration = self.calibration
        return b"" if calibration is None else written(calibration.save, "calibration.json")

    def _last_round(self) -> int:
        """Of real runs, or else of the simulation once that has ended."""
        if self.chip is None and self.calibration is not None:
            return min(self.calibration.n_rounds, MOST_ROUNDS_SHOWN)
        return int(self._calibrating.rounds)

    def _step(self, _click: object) -> None:
        self._n_clicks += 1
        has_next = self._shown.round < self._last_round()
        self._shown.round = self._shown.round + 1 if has_next else 1

    async def _play(self, _click: object) -> None:
        self._n_clicks += 1
        this_click = self._n_clicks
        number = 1
        while self._n_clicks == this_click and number <= self._last_round():
            self._shown.round = number
            await asyncio.sleep(_PLAY_SECONDS)
            number += 1


def _biases(result: RoundsSoFar, round_shown: int, *, reveal: bool) -> tuple[_Biases, _Biases]:
    """Before any correction, and in the round shown: as measured, or as planted."""
    calibration = result.calibration
    if calibration is None:
        unknown = np.full(result.wiring.size, np.nan)
        return _Biases(unknown, unknown), _Biases(unknown, unknown)
    if reveal and result.chip is not None and result.true_residuals is not None:
        no_error = np.zeros(result.wiring.size)
        left = result.true_residuals[round_shown - 1] / result.chip.betas
        return _Biases(result.chip.biases, no_error), _Biases(left, no_error)
    beta = calibration.beta or calibration.beta_field or np.nan
    residual, stderr = calibration.residual(round_shown - 1)
    before = _Biases(calibration.biases, calibration.bias_stderr)
    return before, _Biases(residual / beta, stderr / beta)


def _score(result: RoundsSoFar, round_shown: int, before: np.ndarray, after: np.ndarray) -> str:
    items = []
    n_reads = 0
    if result.calibration is not None:
        items.extend(_beta_tiles(result.calibration))
        n_reads = result.calibration.n_reads
    if np.isfinite(before).any() and np.isfinite(after).any():
        items.append(markup.tile(f"{_typical(before):.4f}", "bias before"))
        items.append(markup.tile(f"{_typical(after):.4f}", f"in round {round_shown}", style.FOUND))
    qubits = "qubits" if result.chip is None else "simulated qubits"
    items.append(markup.quiet_remark(f"{result.wiring.n_qubits:,} {qubits}, {n_reads:,} reads"))
    return markup.tiles(items)


def _beta_tiles(calibration: Calibration) -> list[str]:
    items = []
    for kind, response in reversed(calibration.responses.items()):
        if response.beta:
            items.append(markup.tile(f"{response.beta:.2f}", f"β of the {kind}"))
        else:
            items.append(markup.tile("?", f"β of the {kind}: not identifiable"))
    return items


def _typical(biases: np.ndarray) -> float:
    """The root mean square of those that are known."""
    return float(np.sqrt(np.nanmean(biases**2)))


def _notes(calibration: Calibration | None) -> str:
    notes = []
    if calibration is not None:
        notes.extend(markup.caveat_notes(calibration.caveats))
        notes.append(("Found.", " ".join(calibration.summary())))
    return markup.notes([*notes, ("Units.", _NOTE_ON_UNITS)])
