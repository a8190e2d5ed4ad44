"""The Screening page: which trial couplings make a spin look independent?"""

import threading
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import param

from isingviz import plots
from isingviz.base.options import Options
from isingviz.core.model import Model
from isingviz.core.recovery import recovery
from isingviz.plots import style
from isingviz.sampling import sample
from isingviz.studies.screening import screen
from isingviz.views.framework import markup
from isingviz.views.framework.page import Page
from isingviz.views.framework.runner import LastResult
from isingviz.views.framework.state import Section

_NAMES = ("X", "A", "B", "C", "D")
_LAYOUT = np.array([[0, 0.8], [-0.6, 0.1], [0.6, 0.1], [-0.9, -0.8], [0.9, -0.8]])
_REACH, _STEP = 1.5, 0.05
_GRID = np.linspace(-_REACH, _REACH, 81)


def _coupling(default: float, label: str, doc: str) -> param.Number:
    return param.Number(
        default,
        bounds=(-_REACH, _REACH),
        softbounds=(-_REACH, _REACH),
        step=_STEP,
        label=label,
        doc=doc,
    )


class Guess(Options):
    trial_a = _coupling(
        0.0, "Trial coupling to A", "The counter-interaction that is applied between X and A."
    )
    trial_b = _coupling(
        0.0, "Trial coupling to B", "The counter-interaction that is applied between X and B."
    )


class Hidden(Options):
    true_a = _coupling(0.8, "True coupling to A", "What the samples are drawn with.")
    true_b = _coupling(-0.5, "True coupling to B", "What the samples are drawn with.")
    n_samples = param.Integer(
        5000,
        bounds=(20, 10**6),
        softbounds=(100, 10**6),
        label="Samples",
        doc="More lower the noise.",
    )
    seed = param.Integer(1, bounds=(0, 2**32), doc="The same seed gives the same samples.")


class Screened(NamedTuple):
    surface: np.ndarray
    trial: np.ndarray
    loss: float
    influences: np.ndarray
    noise: float


class Screening(Page):
    """`model` and `samples` are current."""

    slug = "screening"
    title = "Screening"
    summary = "Cancel a spin's couplings by hand."

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        self._guess, self._simulated = Guess(), LastResult()
        self._network, self._influences = (
            plots.NetworkPlot(height=330),
            plots.InfluencePlot(_NAMES[1:]),
        )
        self._surface = plots.SurfacePlot("trial coupling to A", "trial coupling to B", _REACH)
        for event in ("tap", "pan"):
            self._surface.figure.on_event(event, self._drag)
        self.score = markup.live_text(min_height=32)
        cards = [
            markup.card(
                "The model",
                "X is coupled to A and B. C and D reach it only through them.",
                self._network.figure,
            ),
            markup.card(
                "Influence on X",
                "How each spin still goes with X. The grey band is noise.",
                self._influences.figure,
            ),
            markup.card(
                "The loss",
                "Greener is lower, and the star is the truth. Drag the yellow dot.",
                self._surface.figure,
            ),
        ]
        explanation = "Each simulated sample is reweighted to undo the trial couplings. At the true ones, X is left alone."
        content = [
            markup.introduction("Which couplings screen a spin?", explanation),
            self.score,
            markup.grid(cards, 3),
        ]
        self.start(
            [Section("Your guess", self._guess), Section("Simulated model", Hidden())],
            content,
            settings,
        )

    def _drag(self, event: Any) -> None:
        a, b = (
            np.clip(np.round(np.array([event.x, event.y]) / _STEP) * _STEP, -_REACH, _REACH)
            .round(2)
            .tolist()
        )
        self._guess.param.update(trial_a=a, trial_b=b)

    def compute(
        self, state: dict[str, Any], cancel: threading.Event, progress: Callable[[float], None]
    ) -> Iterator[Screened]:
        def simulate() -> tuple:
            model = Model(
                {(0, 1): state["true_a"], (0, 2): state["true_b"], (1, 3): 0.8, (2, 4): 0.8},
                names=_NAMES,
            )
            samples = sample(model, state["n_samples"], seed=state["seed"]).merged()
            grid = np.pad(np.dstack(np.meshgrid(_GRID, _GRID)).reshape(-1, 2), ((0, 0), (1, 2)))
            return model, samples, np.log(screen(samples, 0, grid)[0]).reshape(len(_GRID), -1)

        self.model, self.samples, surface = self._simulated.get(
            tuple(state[name] for name in Hidden.described()), simulate
        )
        trial = np.array([[0, state["trial_a"], state["trial_b"], 0, 0]], float)
        (loss, squared), influences = screen(self.samples, 0, np.concatenate([trial, 2 * trial]))
        noise = 2.5 * np.sqrt(squared / loss**2 / self.samples.n_samples)
        yield Screened(surface, trial[0, 1:3], loss, influences[0, 1:], noise)

    def draw(self, result: Screened) -> None:
        self._network.show(recovery(self.model.network()), _LAYOUT)
        self._influences.show(result.influences, result.noise)
        self._surface.show(result.surface, result.trial, self.model.J[0, 1:3])
        largest = np.abs(result.influences).max()
        verdict = (
            "X is screened: these are its couplings."
            if largest < result.noise
            else "X still feels its neighbours."
        )
        items = [
            markup.tile(f"{result.loss:.3f}", "is the loss", style.FOUND),
            markup.tile(f"{largest:.2f}", "is the most influence left"),
        ]
        self.score.text = markup.tiles([*items, f"<span>{verdict}</span>"])
