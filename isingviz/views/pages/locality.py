"""The Locality page: how far does a nudge spread, in the direct problem and in the inverse one?"""

from typing import Any

import numpy as np

from isingviz import plots
from isingviz.base.wording import term_label
from isingviz.core.model import Model
from isingviz.models.layouts import term_positions
from isingviz.plots import style
from isingviz.studies.response import Response
from isingviz.views.framework import markup, panes
from isingviz.views.framework.page import Page
from isingviz.views.framework.sections import Ceiling, Section
from isingviz.views.pages.computing.locality import (
    LARGEST_NUDGE,
    Nudged,
    NudgedModelSettings,
    NudgeSettings,
    compute,
    last_term,
)

_HEIGHT = 300  # pixels
_CONTRAST = 0.35  # strong enough for the small entries of a matrix to show
_TICK_SEPARATOR = "·"  # between a term's spins, where an axis has no room for dashes
_NOTE_ON_FAMILY = {
    "tree": "On a tree the entropy is a sum over edges and spins, so the inverse matrix is exactly "
    "zero between terms that share no edge.",
    "triples": "This is a junction tree: the inverse matrix is exactly zero between terms that "
    "share no triple.",
    "ring": "Closing the chain lets influence travel around the ring. So the inverse matrix "
    "need not be zero between distant terms, though on a long, warm ring it nearly is.",
    "lattice": "A lattice has no exact cluster form. So its inverse matrix need not be zero "
    "between distant terms, and the shares above say how much of a change reaches them.",
}
_NOTE_ON_METHOD = (
    "Both matrices are exact, and changes are to first order. Sizes and colours are compressed, so "
    "that small changes show. A term is distant if it holds a spin that is neither nudged nor "
    "coupled to a nudged one."
)


class _Side:
    """One half of the page: a matrix, and the nudged term's column of it drawn as a network."""

    def __init__(self, quantity: str, what_moves: str) -> None:
        self.network = plots.NetworkPlot(f"change of {quantity}", height=_HEIGHT)
        self.matrix = plots.MatrixPlot("scaled entry", "term", height=_HEIGHT, contrast=_CONTRAST)
        self._what_moves = what_moves

    def show(self, matrix: np.ndarray, result: Nudged, labels: tuple[str, ...]) -> None:
        column = matrix[:, result.term]
        changes = result.response.model.with_values(result.nudge * column)
        scale = LARGEST_NUDGE * np.abs(column).max()
        self.network.show_terms(changes, result.layout, scale, result.term)
        spread = np.sqrt(matrix.diagonal())
        self.matrix.show(matrix / np.outer(spread, spread), labels, column=result.term)

    def tile(self, matrix: np.ndarray, result: Nudged) -> str:
        n_moving = np.count_nonzero(result.nudge * matrix[:, result.term])
        return markup.tile(str(n_moving), f"of {len(matrix)} {self._what_moves} move", style.FOUND)


class Locality(Page):
    """The Fisher matrix beside its inverse.

    Args:
        settings: the keys of the page's URL.

    Attributes:
        model: the one that is shown.
        response: its Fisher matrix and the inverse.
    """

    slug = "locality"
    title = "Locality"
    summary = "Why the inverse problem is local."
    compute = staticmethod(compute)

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        self.model: Model | None = None
        self.response: Response | None = None
        self._layout = np.empty((0, 2))
        self._nudge = NudgeSettings()
        self._direct = _Side("mean", "observables")
        self._inverse = _Side("coupling", "couplings")
        self._notes = panes.live_text()
        for side in (self._direct, self._inverse):
            side.network.figure.on_event("tap", self._choose_nearest_term)
            side.matrix.figure.on_event("tap", self._choose_column)
        plots.link_hover([self._direct.network, self._inverse.network])
        plots.link_hover([self._direct.matrix, self._inverse.matrix])
        model = NudgedModelSettings()
        last = {"term": Ceiling(lambda: last_term(model))}
        sections = [Section("Model", model), Section("Nudge", self._nudge, ceilings=last)]
        self.start(sections, self._content(), settings)

    def draw(self, result: Nudged) -> None:
        response = result.response
        model = response.model
        self.response = response
        self.model = model
        self._layout = result.layout

        labels = tuple(term_label(term, model.names, _TICK_SEPARATOR) for term in model.terms)
        self._direct.show(response.fisher, result, labels)
        self._inverse.show(response.inverse, result, labels)
        items = [
            self._direct.tile(response.fisher, result),
            self._inverse.tile(response.inverse, result),
            markup.quiet_remark(f"nudging the term on spins {labels[result.term]}"),
            markup.remark(_how_far(result)),
        ]
        self.score.text = markup.tiles(items)
        notes = [("This model.", _NOTE_ON_FAMILY[result.family]), ("Method.", _NOTE_ON_METHOD)]
        self._notes.text = markup.notes(notes)

    def _content(self) -> list[Any]:
        introduction = panes.introduction(
            "How local is the inverse problem?",
            "A term of this simulated model is a spin or a product of spins. It has a coupling, "
            "and an observable: its mean. The direct problem goes from couplings to means, "
            "and the inverse one goes back. Click any term to nudge it.",
        )
        signs = markup.legend({"rises": style.POSITIVE, "falls": style.NEGATIVE})
        cards = [
            panes.card(
                "Nudge one coupling: which observables move?",
                "The change in each term's mean. Circles are spins, lines pairs, squares larger "
                f"terms. {signs}",
                self._direct.network.figure,
            ),
            panes.card(
                "Nudge one observable: which couplings move?",
                "The change in each inferred coupling when one measured mean is off and all others "
                "stay.",
                self._inverse.network.figure,
            ),
            panes.card(
                "The Fisher matrix",
                "The covariance of the terms, scaled to a unit diagonal. The marked column is the "
                "nudged term's.",
                self._direct.matrix.figure,
            ),
            panes.card(
                "Its inverse",
                "Scaled in the same way, it is the correlation between the errors of the best "
                "estimates of the couplings.",
                self._inverse.matrix.figure,
            ),
        ]
        return [introduction, self.score, panes.grid(cards, 2), self._notes]

    def _choose_nearest_term(self, event: Any) -> None:
        if self.model is not None:
            offsets = term_positions(self.model, self._layout) - (event.x, event.y)
            self._nudge.term = int(np.linalg.norm(offsets, axis=1).argmin())

    def _choose_column(self, event: Any) -> None:
        self._nudge.term = max(0, round(event.x))


def _how_far(result: Nudged) -> str:
    is_distant = result.is_distant()
    if not result.nudge:
        return "The nudge has the size 0."
    if not is_distant.any():
        return "No term of this model is distant from that one."
    direct = _distant_share(result.response.fisher[:, result.term], is_distant)
    inverse = _distant_share(result.response.inverse[:, result.term], is_distant)
    return (
        f"Distant terms take {direct} of the change in the observables, and {inverse} of that in "
        "the couplings."
    )


def _distant_share(changes: np.ndarray, is_distant: np.ndarray) -> str:
    share = np.abs(changes[is_distant]).sum() / np.abs(changes).sum()
    if share == 0:
        return "none"
    return "under 1%" if share < 0.01 else f"{share:.0%}"
