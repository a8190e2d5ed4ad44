"""The Reconstruct page: can the couplings be recovered from samples?"""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import param

from isingviz import plots
from isingviz.base.errors import InputError
from isingviz.base.options import Options
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.network import Network
from isingviz.core.recovery import Recovery, recovery
from isingviz.core.samples import Samples
from isingviz.exact.states import MAX_ENUMERATED_SPINS
from isingviz.inference.method import DEFAULT_METHOD, METHODS, learn
from isingviz.models.layouts import layout_of, layout_of_strongest
from isingviz.models.recipe import Recipe
from isingviz.plots import style
from isingviz.plots.networks import MAX_EDGES
from isingviz.studies.complexity import MAX_STUDY_SAMPLES
from isingviz.studies.correlations import correlations
from isingviz.studies.trial import simulate
from isingviz.views.framework import markup
from isingviz.views.framework.page import Page
from isingviz.views.framework.runner import LastResult
from isingviz.views.framework.state import MethodSection, Section

MAX_OWN_SPINS, MAX_DRAWN = 2000, 1_000_000


class Simulation(Recipe):
    size = param.Integer(50, bounds=(4, 400))
    n_samples = param.Integer(
        5000,
        bounds=(2, MAX_STUDY_SAMPLES),
        softbounds=(50, 1_000_000),
        label="Samples",
        doc="How many configurations of all the spins the method gets to see.",
    )
    draw = param.Integer(
        0,
        bounds=(0, 10**6),
        label="Data set",
        doc="Another number gives other samples of the same model.",
    )


class Showing(Options):
    animate = param.Boolean(
        False,
        label="Play the samples",
        doc="Flip the true model's spins: filled is +1, hollow is -1.",
    )


@dataclass(frozen=True)
class Reconstruction:
    model: Model | None
    samples: Samples
    fit: Fit
    layout: np.ndarray
    truth: Recovery | None
    correlated: Recovery
    inferred: Recovery
    threshold: float


class Reconstruct(Page):
    """Simulates a model and learns it back, or fits the given samples. `model`, `samples` and `fit` are current."""

    slug = "reconstruct"
    title = "Reconstruct"
    summary = "Simulate a model and learn it back."

    def __init__(self, samples: Any = None, **settings: Any) -> None:
        super().__init__()
        self._own = None if samples is None else Samples(samples)
        if self._own is not None and self._own.n_spins > MAX_OWN_SPINS:
            raise InputError(f"The page draws at most {MAX_OWN_SPINS:,} spins; iv.learn fits more.")
        self.model: Model | None = None
        self.samples: Samples | None = self._own
        self.fit: Fit | None = None
        self._models, self._samples, self._fits = LastResult(), LastResult(), LastResult()
        self._layouts, self._correlations = LastResult(), LastResult()

        self._showing = Showing()
        height = style.HEIGHT if self._own is None else 380
        self._true, self._correlated = (
            plots.NetworkPlot().with_animation(),
            plots.NetworkPlot("correlation", height),
        )
        self._inferred, self._matrix = (
            plots.NetworkPlot(height=height),
            plots.MatrixPlot(height=height),
        )
        self._scatter, self._histogram = plots.ScatterPlot(), plots.HistogramPlot(height)
        self.score, self._notes = markup.live_text(min_height=32), markup.live_text()
        if self._own is None:
            sections = [
                Section("Simulated model", Simulation()),
                MethodSection(METHODS, DEFAULT_METHOD, threshold=0.15),
                Section("Show", self._showing, display_only=True),
            ]
            self.start(sections, self._simulation_content(), settings)
        else:
            self.start(
                [
                    MethodSection(
                        [key for key, method in METHODS.items() if not method.needs_structure],
                        DEFAULT_METHOD,
                    )
                ],
                self._own_content(),
                settings,
            )

    def copy(self) -> "Reconstruct":
        return Reconstruct(self._own, **self.state.values())

    def _simulation_content(self) -> list[Any]:
        wrong, missed = (
            markup.key(style.FALSE, "false"),
            markup.key(style.MISSED, "missed", "dashed"),
        )
        cards = [
            (
                "True couplings",
                f"The hidden model; squares are terms of three or more spins. {_SIGNS}",
                self._true,
            ),
            (
                "Strongest correlations",
                f"As many pairs as there are true edges. Indirect links creep in: {wrong}",
                self._correlated,
            ),
            ("Inferred couplings", f"What the method keeps. {wrong} {missed}", self._inferred),
            (
                "Coupling matrix",
                "Inferred above the diagonal, true below. A perfect fit is its own mirror image.",
                self._matrix,
            ),
            (
                "Inferred against true",
                "Before any threshold. Noise scatters points about the line, and a penalty pulls them towards zero.",
                self._scatter,
            ),
            (
                "The gap",
                "True edges are green. A threshold (dashed) in the shaded gap recovers the graph.",
                self._histogram,
            ),
        ]
        explanation = "The method sees only samples of a simulated model. Hover over a spin or pair to mark it."
        return self._content("Can the couplings be recovered from samples?", explanation, cards, 3)

    def _own_content(self) -> list[Any]:
        cards = [
            (
                "Strongest correlations",
                "As many pairs as the fit has edges. Correlation may be indirect.",
                self._correlated,
            ),
            ("Inferred couplings", f"Direct interactions. {_SIGNS}", self._inferred),
            (
                "Coupling matrix",
                "Orange pairs tend to agree, and blue pairs to differ.",
                self._matrix,
            ),
            (
                "The gap",
                "Kept pairs are green. A wide gap around the threshold (dashed) marks a clear graph.",
                self._histogram,
            ),
        ]
        explanation = (
            "The fit of your samples. Hover over any variable or pair to find it in every plot."
        )
        return self._content("Who interacts with whom?", explanation, cards, 2)

    def _content(
        self, question: str, explanation: str, cards: list[tuple[str, str, Any]], columns: int
    ) -> list[Any]:
        plots.link_hover(plot for _, _, plot in cards)
        grid = markup.grid(
            (markup.card(title, caption, plot.figure) for title, caption, plot in cards), columns
        )
        return [markup.introduction(question, explanation), self.score, grid, self._notes]

    def compute(
        self, state: dict[str, Any], cancel: threading.Event, progress: Callable[[float], None]
    ) -> Iterator[Reconstruction]:
        model, samples = None, self._own
        if samples is None:
            recipe = Recipe(**{name: state[name] for name in Recipe.described()})
            model_key = tuple(recipe.values().values())
            model = self._models.get(model_key, recipe.build)
            if model.n_spins > MAX_ENUMERATED_SPINS and state["n_samples"] > MAX_DRAWN:
                raise InputError(
                    f"Above {MAX_ENUMERATED_SPINS} spins, this page draws at most {MAX_DRAWN:,} samples."
                )
            samples = self._samples.get(
                (model_key, state["n_samples"], state["draw"]),
                lambda: simulate(
                    model,
                    state["n_samples"],
                    recipe.seed,
                    state["draw"],
                    cancel=cancel,
                    progress=lambda done: progress(done / 2),
                ),
            )
        options = {name: state[name] for name in METHODS[state["method"]].described()}
        # Only a refit depends on the threshold; any other fit is kept while it moves.
        threshold = options["threshold"] if options.get("refit") else options.pop("threshold")
        fit = self._fits.get(
            (samples, state["method"], *options.values()),
            lambda: learn(
                samples,
                state["method"],
                structure=model if METHODS[state["method"]].needs_structure else None,
                cancel=cancel,
                progress=lambda done: progress(0.5 + done / 2),
                **options,
            ),
        )
        # The drawing stays put while only strengths change.
        if model is None:
            layout = self._layouts.get(
                None,
                lambda: layout_of_strongest(fit.network),
            )
        else:
            layout = self._layouts.get(
                (state["family"], state["size"], state["seed"]),
                lambda: layout_of(model.with_values(np.ones(len(model.values))).network()),
            )
        true = None if model is None else model.network()
        inferred = recovery(fit.network, true, threshold)
        correlation = self._correlations.get(
            samples, lambda: Network.of_matrix(samples.variables, correlations(samples))
        )
        correlated = recovery(correlation.strongest(int(inferred.pairs().is_true.sum())), true)
        truth = None if true is None else recovery(true)
        yield Reconstruction(
            model,
            samples,
            fit.thresholded(threshold),
            layout,
            truth,
            correlated,
            inferred,
            threshold,
        )

    def draw(self, result: Reconstruction) -> None:
        self.model, self.samples, self.fit = result.model, result.samples, result.fit
        names, layout, matrix = result.samples.names, result.layout, result.fit.model.J
        scale = style.round_up(np.abs(result.inferred.estimates).max(initial=0.01))
        if result.model is not None and result.truth is not None:
            scale = style.round_up(np.abs(result.model.J).max(initial=1))
            matrix = np.triu(matrix) + np.tril(result.model.J)
            self._true.show(result.truth, layout, scale)
            self._scatter.show(result.inferred)
        self._correlated.show(result.correlated, layout, missed=False)
        self._inferred.show(result.inferred, layout, scale)
        self._true.animate(result.samples if self._showing.animate else None)
        self._matrix.show(matrix, names, scale)
        self._histogram.show(result.inferred, result.threshold)
        self.score.text = _score(result)
        self._notes.text = _notes(result)


_SIGNS = f"{markup.key(style.POSITIVE, 'agree')} {markup.key(style.NEGATIVE, 'differ')}"


def _score(result: Reconstruction) -> str:
    inferred, samples = result.inferred.pairs(), result.samples
    size = f"{samples.n_spins:,} spins, {samples.n_samples:,} {'' if result.model is None else 'simulated '}samples"
    if result.model is None:
        items = [markup.tile(f"{inferred.kept.sum():,}", "edges", style.FOUND)]
    else:
        items = [
            markup.tile(
                f"{inferred.found.sum():,}",
                f"of {inferred.is_true.sum():,} edges found",
                style.FOUND,
            ),
            markup.tile(f"{inferred.missed.sum():,}", "missed", style.MISSED),
            markup.tile(f"{inferred.false.sum():,}", "false", style.FALSE),
        ]
        true, kept = (
            {term for term, value in model.terms.items() if len(term) > 2 and value}
            if model.order > 2
            else set()
            for model in (result.model, result.fit.model)
        )
        if true or kept:
            items.append(
                markup.tile(
                    f"{len(true & kept):,}",
                    f"of {len(true):,} larger terms found, {len(kept - true):,} false",
                )
            )
        else:
            items.append(f"<span>{_verdict(inferred)}</span>")
    warning = (
        ["<span><strong>See the caveats below the plots.</strong></span>"]
        if result.fit.caveats
        else []
    )
    return markup.tiles([*items, f'<span class="quiet">{size}</span>', *warning])


def _verdict(inferred: Recovery) -> str:
    if not inferred.missed.any() and not inferred.false.any():
        return "The graph is recovered exactly."
    if inferred.gap is None:
        return "No threshold recovers this graph."
    return f"A threshold of {np.mean(inferred.gap):.2g} would recover the graph."


def _notes(result: Reconstruction) -> str:
    method = METHODS[result.fit.method]
    notes = [("Caveat.", caveat) for caveat in result.fit.caveats]
    fit = result.fit
    if fit.stderr is not None and result.model is not None:
        holds = [
            abs(value - result.model[term]) <= 1.96 * fit.stderr[term]
            for term, value in fit.model.terms.items()
        ]
        notes.append(
            (
                "Errors.",
                f"Of the fit's {len(holds):,} intervals at 95%, {sum(holds):,} hold the truth.",
            )
        )
    if result.inferred.kept.sum() > MAX_EDGES:
        notes.append(("Drawing.", f"The networks show only their {MAX_EDGES:,} strongest edges."))
    notes.append(markup.method_note(method))
    return markup.notes(notes + [("Samples.", note) for note in result.samples.notes])
