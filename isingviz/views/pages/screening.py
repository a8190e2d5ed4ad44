"""The Screening page: which trial couplings make a spin look independent?"""

from typing import Any

import numpy as np

from isingviz import plots
from isingviz.core.model import Model
from isingviz.core.recovery import recovery
from isingviz.core.samples import Samples
from isingviz.plots import style
from isingviz.views.framework import markup, panes
from isingviz.views.framework.page import Page
from isingviz.views.framework.sections import Section
from isingviz.views.pages.computing.screening import (
    GUESS_STEP,
    LARGEST_GUESS,
    SCREENED_NAMES,
    GuessSettings,
    Screened,
    ScreenedModelSettings,
    compute,
)

_LAYOUT = np.array([[0, 0.8], [-0.6, 0.1], [0.6, 0.1], [-0.9, -0.8], [0.9, -0.8]])  # X on top


class Screening(Page):
    """A guess at one spin's couplings, and the influence that it leaves.

    Args:
        settings: the keys of the page's URL.

    Attributes:
        model, samples: those that are shown.
    """

    slug = "screening"
    title = "Screening"
    summary = "Cancel a spin's couplings by hand."
    compute = staticmethod(compute)

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        self.model: Model | None = None
        self.samples: Samples | None = None
        self._guess = GuessSettings()
        self._network = plots.NetworkPlot(height=330)
        self._influences = plots.InfluencePlot(SCREENED_NAMES[1:])
        self._surface = plots.SurfacePlot(
            "trial coupling to A", "trial coupling to B", LARGEST_GUESS
        )
        self._surface.figure.on_event("tap", self._move_guess)
        self._surface.figure.on_event("pan", self._move_guess)
        sections = [
            Section("Your guess", self._guess),
            Section("Simulated model", ScreenedModelSettings()),
        ]
        self.start(sections, self._content(), settings)

    def draw(self, result: Screened) -> None:
        self.model = result.model
        self.samples = result.samples
        self._network.show(recovery(result.model.network()), _LAYOUT)
        self._influences.show(result.influences, result.noise)
        self._surface.show(result.surface, result.guess, result.true)
        self.score.text = _score(result)

    def _content(self) -> list[Any]:
        introduction = panes.introduction(
            "Which couplings screen a spin?",
            "Each simulated sample is reweighted to undo the trial couplings. At the true ones, X "
            "is left alone.",
        )
        cards = [
            panes.card(
                "The model",
                "X is coupled to A and B. C and D reach it only through them.",
                self._network.figure,
            ),
            panes.card(
                "Influence on X",
                "How each spin still goes with X. The grey band is noise.",
                self._influences.figure,
            ),
            panes.card(
                "The loss",
                "Greener is lower, and the star is the truth. Drag the yellow dot.",
                self._surface.figure,
            ),
        ]
        return [introduction, self.score, panes.grid(cards, 3)]

    def _move_guess(self, event: Any) -> None:
        self._guess.param.update(trial_a=_on_slider(event.x), trial_b=_on_slider(event.y))


def _on_slider(coupling: float) -> float:
    """The nearest value that a slider can take."""
    stepped = round(coupling / GUESS_STEP) * GUESS_STEP
    return round(float(np.clip(stepped, -LARGEST_GUESS, LARGEST_GUESS)), 2)


def _score(result: Screened) -> str:
    largest = np.abs(result.influences).max()
    if largest < result.noise:
        verdict = "X is screened: these are its couplings."
    else:
        verdict = "X still feels its neighbours."
    items = [
        markup.tile(f"{result.loss:.3f}", "is the loss", style.FOUND),
        markup.tile(f"{largest:.2f}", "is the most influence left"),
        markup.remark(verdict),
    ]
    return markup.tiles(items)
