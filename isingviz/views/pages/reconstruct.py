"""The Reconstruct page: can the couplings be recovered from samples?"""

from typing import Any

import numpy as np
import param

from isingviz import plots
from isingviz.base.errors import InputError
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.recovery import recovery
from isingviz.core.samples import Samples
from isingviz.inference.method import DEFAULT_METHOD, METHODS
from isingviz.models.layouts import MAX_LAID_OUT
from isingviz.plots import style
from isingviz.views.framework import markup, panes
from isingviz.views.framework.method_section import MethodSection, methods_for_unknown_graph
from isingviz.views.framework.page import Page
from isingviz.views.framework.sections import Section, WeakCouplingSettings
from isingviz.views.pages.computing.reconstruct import Reconstruction, SimulationSettings, compute
from isingviz.views.pages.reconstruct_text import notes_on, score_of

_SIMULATION_THRESHOLD = 0.15  # below the couplings of every family at beta = 1
_TALL_PLOT = 380  # pixels, for the user's samples, whose page has fewer plots
# The least strength that gets the widest line. Weak true couplings should look weak.
_LEAST_TRUE_SCALE = 1.0
_LEAST_INFERRED_SCALE = 0.01
_SIGNS = markup.legend({"agree": style.POSITIVE, "differ": style.NEGATIVE})


class DisplaySettings(WeakCouplingSettings):
    animate = param.Boolean(
        False,
        label="Play the samples",
        doc="Flip the true model's spins: filled is +1, hollow is -1.",
    )


class Reconstruct(Page):
    """Simulates a model and learns it back, or fits the given samples.

    Args:
        samples: the user's, in any form that `learn` takes.
        settings: the keys of the page's URL.

    Attributes:
        model, samples, fit: those that are shown. The user's samples have no model.
    """

    slug = "reconstruct"
    title = "Reconstruct"
    summary = "Simulate a model and learn it back."
    compute = staticmethod(compute)

    def __init__(self, samples: Any = None, **settings: Any) -> None:
        super().__init__()
        self._given = None if samples is None else Samples.of(samples)
        if self._given is not None and self._given.n_spins > MAX_LAID_OUT:
            raise InputError(f"The page draws at most {MAX_LAID_OUT:,} spins; iv.learn fits more.")
        self.model: Model | None = None
        self.samples: Samples | None = self._given
        self.fit: Fit | None = None

        height = style.HEIGHT if self._given is None else _TALL_PLOT
        self._true = plots.NetworkPlot().with_animation()
        self._correlated = plots.NetworkPlot("correlation", height=height)
        self._inferred = plots.NetworkPlot(height=height)
        self._matrix = plots.MatrixPlot(height=height)
        self._scatter = plots.ScatterPlot()
        self._histogram = plots.HistogramPlot(height=height)
        self._notes = panes.live_text()
        self._showing = DisplaySettings() if self._given is None else WeakCouplingSettings()
        showing = Section("Show", self._showing, display_only=True)

        if self._given is None:
            self._methods = MethodSection(METHODS, DEFAULT_METHOD, threshold=_SIMULATION_THRESHOLD)
            sections = [Section("Simulated model", SimulationSettings()), self._methods, showing]
            self.start(sections, self._simulation_content(), settings)
        else:
            self._methods = MethodSection(methods_for_unknown_graph(), DEFAULT_METHOD)
            self.start([self._methods, showing], self._given_content(), settings)
            self._methods.offer_for(self._given, self.worded)

    def inputs(self) -> Samples | None:
        return self._given

    def given_names(self) -> list[str]:
        return [] if self._given is None else ["samples"]

    def copy(self) -> "Reconstruct":
        return Reconstruct(self._given, **self.state.values())

    def draw(self, result: Reconstruction) -> None:
        self.model = result.model
        self.samples = result.samples
        self.fit = result.fit

        all_couplings = self._showing.all_couplings
        estimates = result.inferred.network
        matrix = (estimates if all_couplings else estimates.take(estimates.established)).matrix()
        if result.model is None:
            scale = _scale(result.inferred.estimates, _LEAST_INFERRED_SCALE)
        else:
            truth = result.model.network()
            scale = _scale(truth.pairs().strength, _LEAST_TRUE_SCALE)
            matrix = np.triu(matrix) + np.tril(truth.matrix())
            self._true.show(recovery(truth), result.layout, scale)
            self._true.animate(result.samples if self._showing.animate else None)
            self._scatter.show(result.inferred)
        self._correlated.show(result.correlated, result.layout, missed=False)
        self._inferred.show(result.inferred, result.layout, scale, all_couplings=all_couplings)
        self._matrix.show(matrix, result.samples.names, scale)
        self._histogram.show(result.inferred, result.threshold, result.candidates)
        self.score.text = score_of(result)
        self._notes.text = notes_on(result, self.worded)

    def _simulation_content(self) -> list[Any]:
        false = markup.key(style.FALSE, "false")
        missed = markup.key(style.MISSED, "missed", "dashed")
        cards = [
            panes.card(
                "True couplings",
                f"The hidden model; squares are terms of three or more spins. {_SIGNS}",
                self._true.figure,
            ),
            panes.card(
                "Strongest correlations",
                f"As many pairs as there are true edges. Any indirect one is marked: {false}",
                self._correlated.figure,
            ),
            panes.card(
                "Inferred couplings",
                f"What the method keeps. {false} {missed}",
                self._inferred.figure,
            ),
            panes.card(
                "Coupling matrix",
                "Inferred above the diagonal, true below. A perfect fit is its own mirror image.",
                self._matrix.figure,
            ),
            panes.card(
                "Inferred against true",
                "Every estimate; grey ones are not kept. Noise scatters them, and a penalty or "
                "prior pulls them to zero.",
                self._scatter.figure,
            ),
            panes.card(
                "The gap",
                "True edges are green. A threshold (dashed) in the shaded gap recovers the graph.",
                self._histogram.figure,
            ),
        ]
        networks = [self._true, self._correlated, self._inferred]
        plots.link_hover([*networks, self._matrix, self._scatter, self._histogram])
        introduction = panes.introduction(
            "Can the couplings be recovered from samples?",
            "The method sees samples of a simulated model; only the closed form is told its graph. "
            "Hover over a spin or pair to mark it.",
        )
        return [introduction, self.score, panes.grid(cards, 3), self._notes]

    def _given_content(self) -> list[Any]:
        cards = [
            panes.card(
                "Strongest correlations",
                "As many pairs as the fit has edges. Correlation may be indirect.",
                self._correlated.figure,
            ),
            panes.card(
                "Inferred couplings",
                f"Direct interactions; dashed ones are doubtful. {_SIGNS}",
                self._inferred.figure,
            ),
            panes.card(
                "Coupling matrix",
                "Orange pairs tend to agree, and blue pairs to differ.",
                self._matrix.figure,
            ),
            panes.card(
                "The gap",
                "Kept pairs are green. A wide gap around the threshold (dashed) marks a clear "
                "graph.",
                self._histogram.figure,
            ),
        ]
        plots.link_hover([self._correlated, self._inferred, self._matrix, self._histogram])
        introduction = panes.introduction(
            "Who interacts with whom?",
            "The fit of your samples. Hover over any variable or pair to find it in every plot.",
        )
        return [introduction, self.score, panes.grid(cards, 2), self._notes]


def explore(samples: Any = None, **settings: Any) -> Reconstruct:
    """The Reconstruct page. It displays itself in a notebook; in a script, call `.show()` on it.

    Args:
        samples: to fit, with no truth to compare. By default the page simulates a model.
        settings: the keys of the page's URL, such as `family="lattice"` or `method="rise"`.
    """
    return Reconstruct(samples, **settings)


def _scale(strengths: np.ndarray, least: float) -> float:
    return style.round_up(np.abs(strengths).max(initial=least))
