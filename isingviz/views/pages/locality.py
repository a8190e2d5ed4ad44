"""The Locality page: why is the inverse problem local when the direct one is not?"""

import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import param

from isingviz import models, plots
from isingviz.base.options import Options
from isingviz.core.model import Model
from isingviz.models.layouts import layout_of, ring_layout, term_positions
from isingviz.plots import style
from isingviz.studies.response import Response, response
from isingviz.views.framework import markup
from isingviz.views.framework.page import Page
from isingviz.views.framework.runner import LastResult
from isingviz.views.framework.state import Section

_MAX_NUDGE = 0.1
_FAMILIES = {
    "Random tree": "tree",
    "Open chain of triples": "triples",
    "Ring of triples": "ring",
    "Open lattice": "lattice",
}
_LESSONS = {
    "tree": "On a tree the entropy is a sum over edges and spins, so the inverse matrix is exactly zero "
    "between terms that share no edge.",
    "triples": "This is a junction tree: the inverse matrix is exactly zero between terms that share no triple.",
    "ring": "Closing the chain lets influence travel around the ring. The inverse matrix is no longer exactly "
    "sparse, but on a long or warm ring it nearly is.",
    "lattice": "A lattice has no exact cluster form. Its inverse matrix is not sparse, yet it still fades "
    "much faster than the Fisher matrix.",
}


class Structure(Options):
    family = param.Selector(objects=_FAMILIES, doc="The graph of the model.")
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
        doc="Multiplies every term. In a cold model, a nudge carries further.",
    )
    seed = param.Integer(1, bounds=(0, 2**32), doc="The same seed gives the same model.")


class Nudge(Options):
    term = param.Integer(
        13,
        bounds=(0, 999),
        softbounds=(0, 63),
        doc="Which term to nudge. Clicking one in a plot chooses it too.",
    )
    nudge = param.Number(
        0.08,
        bounds=(-_MAX_NUDGE, _MAX_NUDGE),
        softbounds=(-_MAX_NUDGE, _MAX_NUDGE),
        step=0.01,
        label="Size",
        doc="Added to the term's coupling on the left, and to its mean on the right.",
    )


def _build(family: str, size: int, beta: float, seed: int) -> Model:
    drawn: dict[str, Any] = {"fields": (-0.2, 0.2), "beta": beta, "seed": seed}
    if family == "tree":
        return models.tree(size, couplings=(0.7, 1.2), **drawn)
    if family == "lattice":
        return models.lattice(round(size**0.5), coupling=(0.3, 0.6), periodic=False, **drawn)
    starts = range(size if family == "ring" else size - 2)
    model = models.from_cliques(
        ([(start + k) % size for k in range(3)] for start in starts), couplings=(0, 0.35), **drawn
    )
    return Model.from_members(model.members, model.values, size, layout=ring_layout(size))


class Locality(Page):
    """`response` holds the present model, its Fisher matrix and the inverse."""

    slug = "locality"
    title = "Locality"
    summary = "Why the inverse problem is local."

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        self.model: Model | None = None
        self.response: Response | None = None
        self._responses, self._nudge = LastResult(), Nudge()
        self._networks = [
            plots.NetworkPlot(f"change of {what}", 300) for what in ("mean", "coupling")
        ]
        self._matrices = [
            plots.MatrixPlot("scaled entry", "term", 300, contrast=0.35) for _ in range(2)
        ]
        self.score, self._notes = markup.live_text(min_height=32), markup.live_text()
        for network, matrix in zip(self._networks, self._matrices, strict=True):
            network.figure.on_event("tap", lambda event: self._choose_near(event.x, event.y))
            matrix.figure.on_event(
                "tap", lambda event: self._nudge.param.update(term=max(0, round(event.x)))
            )
        plots.link_hover(self._networks)
        plots.link_hover(self._matrices)
        signs = f"{markup.key(style.POSITIVE, 'rises')} {markup.key(style.NEGATIVE, 'falls')}"
        cards = [
            (
                "Nudge one coupling: every observable moves",
                f"The change in each term's mean. Circles are spins, lines pairs, squares larger terms. {signs}",
                self._networks[0],
            ),
            (
                "Nudge one observable: only nearby couplings move",
                "The change in each inferred coupling when one measured mean is off and all others stay.",
                self._networks[1],
            ),
            (
                "The Fisher matrix",
                "The covariance of the terms, scaled to a unit diagonal. The marked column is the network above.",
                self._matrices[0],
            ),
            (
                "Its inverse",
                "Scaled in the same way. Divided by the sample count, it is the covariance of the inferred couplings.",
                self._matrices[1],
            ),
        ]
        explanation = (
            "A change of one coupling spreads through the whole model, but an error in one measurement stays "
            "where it is. Click any term to nudge it."
        )
        content = [
            markup.introduction("Why is the inverse problem local?", explanation),
            self.score,
            markup.grid(
                (markup.card(title, caption, plot.figure) for title, caption, plot in cards), 2
            ),
            self._notes,
        ]
        self.start(
            [Section("Model", Structure()), Section("Nudge", self._nudge)], content, settings
        )

    def _choose_near(self, x: float, y: float) -> None:
        if self.response is not None:
            model = self.response.model
            self._nudge.term = int(
                np.argmin(np.hypot(*(term_positions(model, layout_of(model.network())) - (x, y)).T))
            )

    def compute(
        self, state: dict[str, Any], cancel: threading.Event, progress: Callable[[float], None]
    ) -> Iterator[tuple[Response, dict[str, Any]]]:
        key = tuple(state[name] for name in Structure.described())
        # A field that is zero at beta = 0 must still be a term.
        unit = _build(state["family"], state["size"], 1, state["seed"])
        yield (
            self._responses.get(
                key, lambda: response(unit.with_values(state["beta"] * unit.values))
            ),
            state,
        )

    def draw(self, result: tuple[Response, dict[str, Any]]) -> None:
        self.response, state = result
        self.model = self.response.model
        model, tiles = self.response.model, []
        chosen = state["term"] % len(model.values)
        labels = tuple("·".join(map(str, term)) for term in model.terms)
        pairs = zip(
            (self.response.fisher, self.response.inverse),
            self._networks,
            self._matrices,
            ("observables", "couplings"),
            strict=True,
        )
        for matrix, network, picture, what in pairs:
            change = model.with_values(state["nudge"] * matrix[:, chosen])
            scale = _MAX_NUDGE * np.abs(matrix[:, chosen]).max()
            network.show_terms(change, layout_of(model.network()), scale, chosen)
            spread = np.sqrt(matrix.diagonal())
            picture.show(matrix / np.outer(spread, spread), labels, column=chosen)
            tiles.append(
                markup.tile(
                    str(np.count_nonzero(change.values)),
                    f"of {len(labels)} {what} move",
                    style.FOUND,
                )
            )
        self.score.text = markup.tiles(
            [*tiles, f'<span class="quiet">nudging the term on spins {labels[chosen]}</span>']
        )
        self._notes.text = markup.notes(
            [
                ("This model.", _LESSONS[state["family"]]),
                (
                    "Method.",
                    "Both matrices are exact, and changes are to first order. "
                    "Sizes and colours are compressed, so that small changes show.",
                ),
            ]
        )
