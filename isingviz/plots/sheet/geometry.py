"""From a network and a look to a sheet. Lengths are in points."""

from collections.abc import Hashable

import numpy as np

from isingviz.base.errors import InputError
from isingviz.base.wording import listing
from isingviz.core.abbreviations import given_by_name, short_names
from isingviz.core.names import Names
from isingviz.core.network import Network
from isingviz.models.layouts import layout_of_strongest
from isingviz.plots.look import Labels, Layout, Look
from isingviz.plots.sheet.colouring import NO_GROUP, colouring
from isingviz.plots.sheet.couplings import add_couplings
from isingviz.plots.sheet.legend import MARGIN, Entry, add_entries, add_key
from isingviz.plots.sheet.marks import Line, Shape, Sheet, Text, capsule
from isingviz.plots.sheet.placing import COLUMN_WIDTH, Nodes, held, spread

_OUTLINE = "#4a525c"
_SECOND_OUTLINE = 1.6  # beyond the first, around a hidden variable
_SWATCH_RADIUS = 4.0
_SWATCH_REACH = 3.5
_ABOVE_LEGEND = 4.0


def roomy_layout(
    network: Network, labels: Labels | None, start: np.ndarray | None = None
) -> dict[Hashable, tuple[float, float]]:
    """Places that leave room for the names. `start` is `layout_of_strongest`, if at hand."""
    if network.layout is not None:
        points = network.layout
    else:
        coupled = network.members[network.strength != 0] if network.established.any() else []
        is_isolated = ~np.isin(np.arange(len(network.names)), coupled)
        nodes = Nodes.holding(short_names(network.names, labels).labels.values())
        points = spread(
            nodes, layout_of_strongest(network) if start is None else start, is_isolated
        )
    return {name: (x, y) for name, (x, y) in zip(network.names, points.tolist(), strict=True)}


def network_sheet(
    network: Network, look: Look, *, all_couplings: bool = False, with_key: bool = True
) -> Sheet:
    """Every variable as a node that holds its label, over a legend and a key."""
    labels, key = short_names(network.names, look.labels)
    fills, groups = colouring(network, look.colours)
    layout = roomy_layout(network, look.labels) if look.layout is None else look.layout
    nodes, centres = _placed(labels, layout, look.labels)

    sheet = Sheet(nodes.name_size)
    for place, (name, label) in enumerate(labels.items()):
        centre = centres[place]
        outline = capsule(centre, nodes.radius, nodes.reaches[place])
        sheet.nodes.append(Shape(outline, fills[place], _OUTLINE, tip=str(name)))
        sheet.names.append(Text(centre[0], centre[1], label))
        if network.hidden[place]:
            sheet.symbols.append(_second_outline(centre, nodes.radius, nodes.reaches[place]))
    entries = add_couplings(sheet, network, nodes, centres, all_couplings=all_couplings)
    _enclose(sheet)

    if network.hidden.any():
        second = _second_outline(np.zeros(2), _SWATCH_RADIUS, _SWATCH_REACH)
        entries.append(Entry("hidden variable", [second, _swatch(NO_GROUP)]))
    add_entries(sheet, [Entry(title, [_swatch(fill)]) for title, fill in groups.items()])
    add_entries(sheet, entries)
    if with_key:
        add_key(sheet, key)
    return sheet


def _placed(
    labels: dict[Hashable, str], layout: Layout, given: Labels | None
) -> tuple[Nodes, np.ndarray]:
    """The nodes of these variables, and their centres.

    Every variable of the layout is placed, so that those left out here do not move the others.
    """
    rows, points = checked_layout(layout, tuple(labels))
    all_labels = list(short_names([name for name, _ in layout.items()], given).labels.values())
    for row, label in zip(rows, labels.values(), strict=True):
        all_labels[row] = label
    nodes = Nodes.holding(all_labels)
    return nodes.take(rows), held(nodes, points)[rows]


def checked_layout(layout: Layout, names: Names) -> tuple[np.ndarray, np.ndarray]:
    """The row of each of these variables in a layout, and the layout's points."""
    place_of = given_by_name(layout, names, "layout")
    absent = [name for name in names if name not in place_of]
    if absent:
        raise InputError(
            f"layout has no place for {listing(absent)}. iv.plots.layout(one, other) makes a "
            "layout for the variables of several fits."
        )
    try:
        points = np.array([(x, y) for _, (x, y) in layout.items()], float)
    except (TypeError, ValueError):
        points = np.array([np.nan])
    if not np.isfinite(points).all():
        raise InputError("layout must give each variable two finite numbers, (x, y).")
    rows = {name: row for row, (name, _) in enumerate(layout.items())}
    row_of = given_by_name(rows, names, "layout")
    return np.array([row_of[name] for name in names]), points


def _enclose(sheet: Sheet) -> None:
    """Put the sheet's borders around its marks, and at least a journal's column apart."""
    marks: list[Line | Shape] = [*sheet.nodes, *sheet.lines, *sheet.symbols]
    points = np.concatenate([mark.points for mark in marks])
    left, bottom = points.min(axis=0) - MARGIN
    right, top = points.max(axis=0) + MARGIN
    widening = max(COLUMN_WIDTH - (right - left), 0) / 2
    sheet.left = left - widening
    sheet.right = right + widening
    sheet.bottom = bottom - _ABOVE_LEGEND
    sheet.top = top


def _swatch(fill: str) -> Shape:
    return Shape(capsule(np.zeros(2), _SWATCH_RADIUS, _SWATCH_REACH), fill, _OUTLINE)


def _second_outline(centre: np.ndarray, radius: float, reach: float) -> Shape:
    return Shape(capsule(centre, radius + _SECOND_OUTLINE, reach), NO_GROUP, _OUTLINE)
