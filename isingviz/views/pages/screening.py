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
    FALSE_ALARM_ODDS,
    GUESS_STEP,
    LARGEST_GUESS,
    SCREENED_NAMES,
    GuessSettings,
    Screened,
    ScreenedModelSettings,
    compute,
)

_HEIGHT = 270  # pixels, so that the plots fit below a lesson's task on a projector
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
        self._network = plots.NetworkPlot(height=_HEIGHT)
        self._influences = plots.InfluencePlot(SCREENED_NAMES[1:], _HEIGHT)
        self._surface = plots.SurfacePlot(
            "trial coupling to A", "trial coupling to B", LARGEST_GUESS, _HEIGHT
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
        self.score.text = markup.tiles(score_tiles(result))

    def _content(self) -> list[Any]:
        introduction = panes.introduction(
            "Which couplings screen a spin?",
            "Each simulated sample is weighted so as to undo trial couplings of the spin X. At the "
            "true ones no spin goes with X any more, but for noise: X is screened. Move the "
            "sliders, or drag the yellow dot.",
        )
        cards = [
            panes.card(
                "The model",
                "Each line is a coupling. C and D can reach X only through A and B.",
                self._network.figure,
            ),
            panes.card(
                "Influence on X",
                "The weighted mean of X times each spin. The grey band is what chance could leave, "
                "if the trial were right.",
                self._influences.figure,
            ),
            panes.card(
                "The loss",
                "The mean weight; greener is lower. The dot is the trial, and the star the truth.",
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


def score_tiles(result: Screened) -> list[str]:
    largest = np.abs(result.influences).max()
    return [
        markup.tile(f"{result.loss:.3f}", "is the loss", style.FOUND),
        markup.tile(f"{largest:.3f}", f"is the most influence left; noise is {result.noise:.3f}"),
        markup.remark(_verdict(result)),
    ]


def _verdict(result: Screened) -> str:
    """A test can err both ways. The page knows the truth, and so says when it does."""
    is_true = np.allclose(result.guess, result.true)
    if result.is_screened and is_true:
        return "X is screened: these are its couplings."
    if result.is_screened:
        return (
            f"X looks screened, though these are not its couplings: {result.samples.n_samples:,} "
            "samples are too few to show the difference. The star marks the truth."
        )
    if is_true:
        return (
            "These are the true couplings, and a bar is out of the band by chance, as in about one "
            f"data set in {FALSE_ALARM_ODDS}."
        )
    return "X is not screened: more influence is left than noise explains."
