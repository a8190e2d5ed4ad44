"""The fills of nodes. They are light, so that black names can be read on them in any theme."""

import colorsys
from typing import NamedTuple

import numpy as np
import pandas as pd

from isingviz.base.errors import InputError
from isingviz.core.abbreviations import given_by_name, one_line
from isingviz.core.network import Network
from isingviz.plots.look import COMMUNITIES, Colours
from isingviz.validation.analysis import Analysis
from isingviz.validation.communities import communities

NO_GROUP = "#f4f5f7"
# Hues that stay apart under colour blindness. The first four differ in lightness too.
_FILLS = (
    "#faeb9b",
    "#86bbe4",
    "#a9dfc4",
    "#d67f92",
    "#f8c08a",
    "#b7a6e0",
    "#c9ecf7",
    "#a9b55c",
    "#c4c4c4",
    "#f9d3e6",
)
_GOLDEN_TURN = (3 - 5**0.5) / 2  # the step in hue that keeps further fills farthest apart


class Colouring(NamedTuple):
    """A fill for each variable, and the fill of each group under its title."""

    fills: list[str]
    groups: dict[str, str]


def colours_for(analysis: Analysis, colours: Colours | None) -> Colours | None:
    """The communities of an analysis are the user's own, if they named any."""
    wants_communities = isinstance(colours, str) and colours == COMMUNITIES
    return (
        analysis.communities if wants_communities and analysis.communities is not None else colours
    )


def colouring(network: Network, colours: Colours | None) -> Colouring:
    """Groups get their fills in the order of the mapping, so one mapping gives the same ones."""
    if colours is None:
        return Colouring([NO_GROUP] * len(network.names), {})
    if isinstance(colours, str):
        if colours != COMMUNITIES:
            raise InputError(
                f"colours must be {COMMUNITIES!r} or a dict from names to groups, not {colours!r}."
            )
        return _by_community(network)
    group_of = given_by_name(colours, network.names, "colours")
    titles = [_title(group_of.get(name)) for name in network.names]
    return _by_title(titles, [_title(group) for _, group in colours.items()])


def _by_community(network: Network) -> Colouring:
    """A variable that is alone gets no colour. The numbers are those of `iv.centrality`."""
    labels = communities(network)
    is_shared = np.bincount(labels)[labels] > 1
    titles = [
        f"community {label + 1}" if has_company else ""
        for label, has_company in zip(labels, is_shared, strict=True)
    ]
    return _by_title(titles, titles)


def _title(group: object) -> str:
    return "" if pd.isna(group) is True else one_line(group)


def _by_title(titles: list[str], order: list[str]) -> Colouring:
    fills = {title: _fill(place) for place, title in enumerate(dict.fromkeys(filter(None, order)))}
    shown = {title: fill for title, fill in fills.items() if title in titles}
    return Colouring([fills.get(title, NO_GROUP) for title in titles], shown)


def _fill(place: int) -> str:
    if place < len(_FILLS):
        return _FILLS[place]
    shares = colorsys.hls_to_rgb(place * _GOLDEN_TURN % 1, 0.72 + 0.06 * (place % 3), 0.6)
    return "#" + bytes(round(255 * share) for share in shares).hex()
