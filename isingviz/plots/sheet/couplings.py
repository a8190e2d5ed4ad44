"""The marks of couplings, and what the legend says of them.

Nothing rests on colour alone: a negative coupling is dashed, and a doubtful one has a hollow mark.
Lengths are in points, and were chosen for their looks.
"""

import numpy as np

from isingviz.core.network import Network
from isingviz.models.layouts import term_positions
from isingviz.plots import style
from isingviz.plots.networks import MAX_EDGES
from isingviz.plots.sheet import routing
from isingviz.plots.sheet.legend import SAMPLE_REACH, Entry
from isingviz.plots.sheet.marks import Line, Shape, Sheet, capsule, square
from isingviz.plots.sheet.placing import Nodes

MOST_LARGER_TERMS = 100  # more squares would find no room between the nodes
_THINNEST = 0.4
_WIDEST = (4.0, 2.2)
_N_VARIABLES = (10, 150)  # at which lines are that wide
_DOT_RADIUS = 1.9
_HALF_SQUARE = 3.5
_SPOKE_SHARE = 0.5  # of the width that a pair of the same strength has
_DOUBTFUL_OPACITY = 0.6
_WEAK_OPACITY = 0.22
_PAPER = "#ffffff"

_ORIGIN = np.zeros(2)
_SAMPLE = np.array([[-SAMPLE_REACH, 0], [SAMPLE_REACH, 0]])
_SAMPLE_WIDTH = 1.5
_SIGNS = {1: "positive", -1: "negative", 0: "without a sign"}


def add_couplings(
    sheet: Sheet, network: Network, nodes: Nodes, centres: np.ndarray, *, all_couplings: bool
) -> list[Entry]:
    """Draw the couplings between nodes at these centres, and give their entries in the legend."""
    wanted = network.take(network.established | (all_couplings & (network.strength != 0)))
    pairs = _foremost(wanted.pairs(), MAX_EDGES)
    larger = _foremost(wanted.larger(), MOST_LARGER_TERMS)
    scale = np.abs(wanted.strength).max(initial=0) or 1.0
    widest = float(np.interp(len(centres), _N_VARIABLES, _WIDEST))

    def widths(terms: Network) -> np.ndarray:
        return _THINNEST + (widest - _THINNEST) * np.abs(terms.strength) / scale

    routes = routing.routes(nodes, centres, pairs.members[:, :2])
    lines = _lines(pairs, routes, widths(pairs))
    sheet.lines += lines
    for place in np.flatnonzero(pairs.established & ~pairs.reliable):
        middle = routing.middle_in_view(nodes, centres, routes[place], 2 * _DOT_RADIUS)
        sheet.symbols.append(_dot(middle, lines[place]))

    middles = term_positions(larger, centres - centres.mean(axis=0)) + centres.mean(axis=0)
    places = routing.free_places(nodes, centres, middles, lines=routes, room=3 * _HALF_SQUARE)
    spokes = _lines(larger, list(places), _SPOKE_SHARE * widths(larger))
    for term, spoke, is_reliable in zip(larger.terms, spokes, larger.reliable, strict=True):
        ends = [np.array([spoke.points, centres[member]]) for member in term]
        sheet.lines += [spoke._replace(points=points) for points in ends]
        fill = spoke.colour if is_reliable else _PAPER
        sheet.symbols.append(
            Shape(square(spoke.points, _HALF_SQUARE), fill, spoke.colour, spoke.tip)
        )

    entries = _entries(pairs, larger)
    if not entries:
        return [Entry("No coupling is established.")]
    entries.append(Entry(f"strongest: {scale:.2g}", [Line(_SAMPLE, style.NEUTRAL, widest)]))
    n_drawn = len(pairs.members) + len(larger.members)
    if n_drawn < len(wanted.members):
        entries.append(Entry(f"The {n_drawn:,} strongest of {len(wanted.members):,} are drawn."))
    return entries


def _foremost(terms: Network, most: int) -> Network:
    """The established before the others, and the strong before the weak, which lie below them."""
    return terms.take(np.lexsort((np.abs(terms.strength), terms.established))[-most:])


def _lines(terms: Network, routes: list[np.ndarray], widths: np.ndarray) -> list[Line]:
    signs = style.signs(terms)
    colours = style.sign_colours(signs)
    lines = []
    for place, label in enumerate(terms.labels):
        opacity = 1.0
        tip = f"{label}: {terms.strength[place]:.3f}"
        if not terms.established[place]:
            opacity = _WEAK_OPACITY
            tip += ", not established"
        elif not terms.reliable[place]:
            opacity = _DOUBTFUL_OPACITY
            tip += ", doubtful"
        line = Line(routes[place], colours[place], widths[place])
        lines.append(line._replace(is_dashed=signs[place] < 0, opacity=opacity, tip=tip))
    return lines


def _dot(centre: np.ndarray, line: Line) -> Shape:
    return Shape(capsule(centre, _DOT_RADIUS + line.width / 4), _PAPER, line.colour, line.tip)


def _entries(pairs: Network, larger: Network) -> list[Entry]:
    """One for each kind of mark that is drawn."""
    entries = []
    drawn_signs = np.concatenate([style.signs(pairs), style.signs(larger)])
    for sign, meaning in _SIGNS.items():
        if sign in drawn_signs:
            [colour] = style.sign_colours(np.array([sign]))
            entries.append(Entry(meaning, [Line(_SAMPLE, colour, _SAMPLE_WIDTH, sign < 0)]))
    if (pairs.established & ~pairs.reliable).any():
        line = Line(_SAMPLE, style.NEUTRAL, _SAMPLE_WIDTH, opacity=_DOUBTFUL_OPACITY)
        entries.append(Entry("doubtful", [line, _dot(_ORIGIN, line)]))
    if not (pairs.established.all() and larger.established.all()):
        line = Line(_SAMPLE, style.NEUTRAL, _SAMPLE_WIDTH, opacity=_WEAK_OPACITY)
        entries.append(Entry("not established", [line]))
    box = square(_ORIGIN, _HALF_SQUARE)
    if larger.reliable.any():
        entries.append(Entry("term of 3 or more", [Shape(box, style.NEUTRAL, style.NEUTRAL)]))
    if not larger.reliable.all():
        entries.append(Entry("doubtful term of 3 or more", [Shape(box, _PAPER, style.NEUTRAL)]))
    return entries
