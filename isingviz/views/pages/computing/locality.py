"""For the Locality page: a model's Fisher matrix and its inverse."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import param

from isingviz.base.options import Options
from isingviz.core.model import Model
from isingviz.models.catalogue import LOCALITY_MENU
from isingviz.models.layouts import layout_of
from isingviz.studies.response import Response, response
from isingviz.views.framework.request import Request, Worker
from isingviz.views.pages.computing.shared import seed_option

LARGEST_NUDGE = 0.1  # small, since the changes shown are to first order


class NudgedModelSettings(Options):
    family = param.Selector(objects=LOCALITY_MENU.choices, doc="The graph of the model.")
    size = param.Integer(
        16,
        bounds=(5, 36),
        softbounds=(5, 36),
        label="Spins",
        doc="A lattice is rounded to a square.",
    )
    beta = param.Number(
        1.0,
        bounds=(0, 10),
        softbounds=(0, 2),
        step=0.05,
        label="Inverse temperature β",
        doc="Multiplies every term. At 0 the spins are independent.",
    )
    seed = seed_option("The same seed gives the same model.")


class NudgeSettings(Options):
    term = param.Integer(
        13,
        bounds=(0, 999),
        softbounds=(0, 63),
        doc="Which term to nudge. Clicking one in a plot chooses it too.",
    )
    nudge = param.Number(
        0.08,
        bounds=(-LARGEST_NUDGE, LARGEST_NUDGE),
        softbounds=(-LARGEST_NUDGE, LARGEST_NUDGE),
        step=0.01,
        label="Size",
        doc="Added to the term's coupling in the first plot, and to its mean in the second.",
    )


@dataclass(frozen=True)
class Nudged:
    """What the page draws: term number `term` of `response.model` is nudged by `nudge`."""

    family: str
    response: Response
    layout: np.ndarray
    term: int
    nudge: float

    def is_distant(self) -> np.ndarray:
        """Which terms hold a spin that is neither nudged nor coupled to a nudged one."""
        terms = [set(term) for term in self.response.model.terms]
        nudged = terms[self.term]
        nearby = set().union(*(term for term in terms if term & nudged))
        return np.array([not term <= nearby for term in terms])


def compute(request: Request[None], worker: Worker) -> Iterator[Nudged]:
    model_settings = request.values_of(NudgedModelSettings)
    matrices = worker.cache.get("response", model_settings, lambda: _response(**model_settings))
    yield Nudged(
        family=request.settings["family"],
        response=matrices,
        layout=layout_of(matrices.model.network()),
        term=request.settings["term"],
        nudge=request.settings["nudge"],
    )


def last_term(settings: NudgedModelSettings) -> int:
    return len(_unit_model(settings.family, settings.size, settings.seed).values) - 1


@lru_cache(maxsize=1)  # every move of a control asks for the number of terms
def _unit_model(family: str, size: int, seed: int) -> Model:
    """At beta = 1, since a field that is zero at beta = 0 must still be a term."""
    return LOCALITY_MENU[family].build(size, beta=1.0, seed=seed)


def _response(family: str, size: int, beta: float, seed: int) -> Response:
    unit_model = _unit_model(family, size, seed)
    return response(unit_model.with_values(beta * unit_model.values))
