"""Draw once, draw many: how often the 95% intervals hold the truth."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import holoviews as hv
import numpy as np
import panel as pn

from isingviz.plots import style
from isingviz.plots.intervals import interval_plot
from isingviz.studies.theory import Parameters
from isingviz.studies.trial import Outcome, Trial, run_trial
from isingviz.views.framework import markup
from isingviz.views.framework.runner import Runner

MANY = 100
_FIRST = 20


class Tally:
    """Repeats one trial on request. `outcome` holds every draw since the last `restart`."""

    def __init__(self, on_error: Callable[[Exception], None]) -> None:
        self.outcome: Outcome | None = None
        self._trial: Trial | None = None
        self._wanted = 0
        self._runner = Runner(self._show, on_error, lambda _: None)
        self._pipe = hv.streams.Pipe(data=(np.empty(0), np.empty(0), 0.0))
        self._score = markup.live_text(min_height=32)
        buttons = [
            markup.button(
                "Draw once", lambda _: self.draw(1), "Simulate and fit one more data set."
            ),
            markup.button(
                f"Draw {MANY}",
                lambda _: self.draw(MANY),
                f"Simulate and fit {MANY} more.",
                "contained",
            ),
        ]
        plot = pn.pane.HoloViews(
            hv.DynamicMap(lambda data: interval_plot(*data), streams=[self._pipe]),
            backend="bokeh",
            sizing_mode="stretch_width",
            margin=0,
        )
        caption = (
            "Each draw is a fresh data set at the chosen β and sample count. The bars are one coupling's 95% "
            f"intervals, and the line is its true value. {markup.key(style.FALSE, 'misses the truth')}"
        )
        self.panel = markup.card(
            "Do the error bars hold the truth?", caption, pn.Row(*buttons, self._score), plot
        )

    def restart(self, trial: Trial) -> None:
        self._trial, self.outcome, self._wanted = trial, None, 0
        self.draw(_FIRST)

    def stop(self) -> None:
        self._runner.cancel()

    def draw(self, count: int) -> None:
        trial, outcome = self._trial, self.outcome
        self._wanted = wanted = self._wanted + count
        if trial is None:
            return

        def work(cancel: threading.Event, _progress: object) -> Iterator[tuple[Trial, Outcome]]:
            drawn = [] if outcome is None else [outcome]
            for done in range(0 if outcome is None else len(outcome.estimates), wanted, _FIRST):
                if cancel.is_set():
                    return
                drawn.append(
                    run_trial(replace(trial, repeats=min(_FIRST, wanted - done), batch=done))
                )
            yield trial, Outcome.joined(drawn)

        self._runner.submit(work)

    def _show(self, result: tuple[Trial, Outcome]) -> None:
        trial, outcome = result
        self.outcome, parameters = outcome, Parameters(trial.model)
        true = trial.beta * parameters.true
        covered = outcome.covers(true)
        shown = int(np.argmax(parameters.model.orders[parameters.first_terms] == 2))
        items: list[Any] = ["<span>This method gives no error bars on this model.</span>"]
        data = (np.empty(0), np.empty(0), true[shown])
        if not np.isnan(covered).any():
            items = [
                markup.tile(
                    f"{covered[:, shown].sum():,.0f}",
                    f"of {len(covered):,} draws hold it",
                    style.FOUND,
                ),
                markup.tile(
                    f"{covered.mean():.1%}", f"over all {len(true):,} parameters; 95% is right"
                ),
            ]
            data = (outcome.estimates[:, shown], outcome.stderr[:, shown], true[shown])
        with pn.io.hold():
            self._score.text = markup.tiles(items)
            self._pipe.send(data)
        pn.io.push_notebook(self.panel)
