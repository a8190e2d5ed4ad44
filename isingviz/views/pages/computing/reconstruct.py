"""For the Reconstruct page: samples, their fit, and how both compare with the truth."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import param

from isingviz.base.errors import InputError
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.network import Network
from isingviz.core.recovery import Recovery, recovery
from isingviz.core.samples import Samples
from isingviz.exact.states import MAX_ENUMERATED_SPINS
from isingviz.inference.method import METHODS, Method, Stage
from isingviz.models.layouts import layout_of, layout_of_strongest
from isingviz.models.recipe import Recipe
from isingviz.studies import correlations
from isingviz.studies.complexity import MAX_STUDY_SAMPLES
from isingviz.studies.trial import simulate
from isingviz.views.framework.request import Request, Worker
from isingviz.views.pages.computing.drafts import attempts

# A larger model's samples are drawn one by one, and held in memory for each visitor.
_MOST_SAMPLES_OF_LARGE_MODEL = 1_000_000

ReconstructRequest = Request[Samples | None]  # the user's samples, or None to simulate


class SimulationSettings(Recipe):
    size = param.Integer(50, bounds=(4, 512))  # the largest model of the Sample size page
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


@dataclass(frozen=True)
class Reconstruction:
    """What the page draws.

    Attributes:
        model: the truth, or None for the user's samples.
        fit: after the threshold.
        layout: (x, y) for each spin.
        correlated: the strongest correlations, as many as there are edges, against the truth.
        inferred: the fit's couplings before the threshold, against the truth.
        candidates: the pairs among which a threshold chooses, and whose gap therefore counts.
        is_draft: whether a better fit is to follow.
    """

    model: Model | None
    samples: Samples
    method: type[Method]
    threshold: float
    fit: Fit
    layout: np.ndarray
    correlated: Recovery
    inferred: Recovery
    candidates: Recovery
    is_draft: bool


def compute(request: ReconstructRequest, worker: Worker) -> Iterator[Reconstruction]:
    if request.inputs is None:
        model, samples = _simulate(request, worker)
        truth = model.network()
    else:
        samples = request.inputs
        model = None
        truth = None
    threshold = request.method_options["threshold"]
    for fit, is_draft in _attempts(request, worker, samples, model):
        inferred = recovery(fit.network, truth, threshold)
        n_edges = int(inferred.pairs().is_true.sum())
        yield Reconstruction(
            model=model,
            samples=samples,
            method=METHODS[request.settings["method"]],
            threshold=threshold,
            fit=fit.thresholded(threshold),
            layout=_layout(request, worker, model, fit),
            correlated=recovery(_correlations(worker, samples).strongest(n_edges), truth),
            inferred=inferred,
            candidates=_candidates(fit, truth, inferred),
            is_draft=is_draft,
        )


def _candidates(fit: Fit, truth: Network | None, inferred: Recovery) -> Recovery:
    """A threshold only drops edges: none makes an edge of a pair that is not established."""
    if fit.established is None or truth is None:
        return inferred.pairs()
    return recovery(fit.network.take(fit.network.established), truth).pairs()


def _simulate(request: ReconstructRequest, worker: Worker) -> tuple[Model, Samples]:
    recipe = Recipe(**request.values_of(Recipe))
    n_samples = request.settings["n_samples"]
    model = worker.cache.get("model", recipe.values(), recipe.build)
    if model.n_spins > MAX_ENUMERATED_SPINS and n_samples > _MOST_SAMPLES_OF_LARGE_MODEL:
        raise InputError(
            f"Above {MAX_ENUMERATED_SPINS} spins, this page draws at most "
            f"{_MOST_SAMPLES_OF_LARGE_MODEL:,} samples."
        )

    def draw_samples() -> Samples:
        return simulate(
            model,
            n_samples,
            recipe.seed,
            draw=request.settings["draw"],
            cancel=worker.cancel,
            progress=lambda done: worker.progress(done / 2),
        )

    samples = worker.cache.get("samples", request.values_of(SimulationSettings), draw_samples)
    return model, samples


def _attempts(
    request: ReconstructRequest, worker: Worker, samples: Samples, model: Model | None
) -> Iterator[Stage]:
    """Before the threshold, so that one fit serves while that moves. Only a refit depends on it."""
    options = dict(request.method_options)
    if not options.get("refit"):
        del options["threshold"]
    structure = model if METHODS[request.settings["method"]].needs_structure else None
    return attempts(request, worker, samples, options, structure=structure, done=0.5)


def _layout(
    request: ReconstructRequest, worker: Worker, model: Model | None, fit: Fit
) -> np.ndarray:
    """It stays put while only strengths change. The user's samples keep that of their first fit."""
    if model is None:
        return worker.cache.get("layout", None, lambda: layout_of_strongest(fit.network))

    def lay_out_terms() -> np.ndarray:
        every_term = model.with_values(np.ones(len(model.values)))  # even at beta = 0
        return layout_of(every_term.network())

    graph = [request.settings[name] for name in ("family", "size", "seed")]
    return worker.cache.get("layout", graph, lay_out_terms)


def _correlations(worker: Worker, samples: Samples) -> Network:
    def correlate() -> Network:
        return Network.of_matrix(samples.variables, correlations(samples))

    return worker.cache.get("correlations", samples, correlate)
