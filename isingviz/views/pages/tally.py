"""A card of the Precision page: how often the 95% intervals hold the truth, draw after draw."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import holoviews as hv
import numpy as np
import panel as pn

from isingviz.plots import interval_plot, style
from isingviz.studies.theory import Parameters
from isingviz.studies.trial import Outcome, Trial, run_trial
from isingviz.views.framework import markup, panes
from isingviz.views.framework.runner import Runner
from isingviz.views.framework.scheduler import Turn

_NO_INTERVALS = (np.empty(0), np.empty(0), 0.0)
_MANY_DRAWS = 100
_BATCH = 20  # draws that a new trial starts with, and that are made between looks at `cancel`


class CoverageTally:
    """Repeats one trial on request.

    Args:
        on_error: called if a draw fails.

    Attributes:
        trial: the one being repeated.
        outcome: every draw of it so far.
        card: what the page shows.
    """

    def __init__(self, on_error: Callable[[Exception], None]) -> None:
        self.trial: Trial | None = None
        self.outcome: Outcome | None = None
        self._n_wanted = 0
        self._on_error = on_error
        self._runner = Runner(self._show_progress)
        self._intervals = hv.streams.Pipe(data=_NO_INTERVALS)
        self._progress = panes.live_text(min_height=6, margin=0)
        self._score = panes.score_line()
        self.card = self._card()

    def restart(self, trial: Trial) -> None:
        """Drop the draws so far. Further ones are of this trial."""
        self.stop()
        self.trial = trial
        self.outcome = None
        self._n_wanted = 0
        if self._score.text:  # HoloViews takes too long to redraw at every move of a slider
            self._score.text = ""
            self._intervals.send(_NO_INTERVALS)

    def stop(self) -> None:
        """Keep what is shown, but draw no more of this trial."""
        self._runner.cancel()
        self.trial = None
        self._progress.text = ""

    def begin(self) -> None:
        """Make the first draws, unless the visitor has."""
        if not self._n_wanted:
            self.draw(_BATCH)

    def draw(self, count: int) -> None:
        """Simulate and fit `count` more data sets."""
        if self.trial is None:
            return
        self._n_wanted += count
        self._runner.submit(
            partial(_drawn_up_to, self._n_wanted, self.trial, self.outcome),
            on_result=partial(self._show, self.trial),
            on_error=self._on_error,
        )

    def _card(self) -> panes.Card:
        once = panes.button(
            "Draw once", lambda _: self.draw(1), "Simulate and fit one more data set."
        )
        many = panes.button(
            f"Draw {_MANY_DRAWS}",
            lambda _: self.draw(_MANY_DRAWS),
            f"Simulate and fit {_MANY_DRAWS} more.",
            filled=True,
        )
        plot = pn.pane.HoloViews(
            hv.DynamicMap(lambda data: interval_plot(*data), streams=[self._intervals]),
            backend="bokeh",
            sizing_mode="stretch_width",
            margin=0,
        )
        misses = markup.key(style.FALSE, "misses the truth")
        return panes.card(
            "Do the error bars hold the truth?",
            "Each draw is a fresh data set at the chosen β and sample count. The bars are one "
            f"coupling's 95% intervals, and the line is its true value. {misses}",
            pn.Row(once, many, self._score),
            self._progress,
            plot,
        )

    def _show_progress(self, done: float | None) -> None:
        self._progress.text = "" if done is None else markup.progress_bar(done)
        pn.io.push_notebook(self.card)

    def _show(self, trial: Trial, outcome: Outcome) -> None:
        self.outcome = outcome
        parameters = Parameters(trial.model)
        true = trial.beta * parameters.true
        covered = outcome.covers(true)
        is_pair = parameters.model.orders[parameters.first_terms] == 2
        shown = int(np.argmax(is_pair))  # the first coupling

        if np.isnan(covered).any():
            items = [markup.remark("This method gives no error bars on this model.")]
            intervals = (np.empty(0), np.empty(0), true[shown])
        else:
            items = _coverage_tiles(covered, shown)
            intervals = (outcome.estimates[:, shown], outcome.stderr[:, shown], true[shown])
        with pn.io.hold():
            self._score.text = markup.tiles(items)
            self._intervals.send(intervals)
        pn.io.push_notebook(self.card)


def _drawn_up_to(
    n_wanted: int, trial: Trial, so_far: Outcome | None, turn: Turn
) -> Iterator[Outcome]:
    outcomes = [] if so_far is None else [so_far]
    n_drawn = 0 if so_far is None else len(so_far.estimates)
    for start in range(n_drawn, n_wanted, _BATCH):
        turn.report((start - n_drawn) / (n_wanted - n_drawn))
        turn.make_way()
        if turn.cancelled.is_set():
            return
        batch = replace(trial, repeats=min(_BATCH, n_wanted - start), batch=start)
        outcomes.append(run_trial(batch))
    yield Outcome.joined(outcomes)


def _coverage_tiles(covered: np.ndarray, shown: int) -> list[str]:
    n_draws, n_parameters = covered.shape
    n_holding = covered[:, shown].sum()
    return [
        markup.tile(f"{n_holding:,.0f}", f"of {n_draws:,} draws hold it", style.FOUND),
        markup.tile(f"{covered.mean():.1%}", f"over all {n_parameters:,} parameters; 95% is right"),
    ]
