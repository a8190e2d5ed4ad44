"""The figures of a result as HoloViews objects, which compose in a notebook and can be saved."""

from collections import defaultdict
from collections.abc import Hashable
from typing import Any

from isingviz.base.errors import InputError
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.network import Network
from isingviz.io.write.tables import edge_table
from isingviz.plots.backends import load_backends
from isingviz.plots.edges import edges_overlay
from isingviz.plots.look import Colours, Labels, Layout, Look
from isingviz.plots.model_check import CHECK_TITLES, check_overlay
from isingviz.plots.sheet.colouring import colours_for
from isingviz.plots.sheet.geometry import network_sheet, roomy_layout
from isingviz.validation.analysis import Analysis
from isingviz.validation.checks import ModelCheck

Result = Fit | Model | Analysis | Network


def network_figure(
    result: Result,
    *,
    labels: Labels | None = None,
    colours: Colours | None = None,
    layout: Layout | None = None,
    all_couplings: bool = False,
) -> Any:
    """The network as a HoloViews overlay: every variable named, with a legend and a key.

    Args:
        result: a Fit, a Model, an Analysis or a Network.
        labels: short names for some variables. Other long names are shortened.
        colours: a group for some variables, or "communities" to find the groups.
        layout: (x, y) for every variable, in any unit, as `iv.plots.layout` gives it.
        all_couplings: draw, faintly, the couplings that the data do not establish too.
    """
    from isingviz.plots.sheet.drawing import overlay_of  # imports HoloViews

    if isinstance(result, Analysis):
        colours = colours_for(result, colours)
    look = Look(labels, colours, layout)
    sheet = network_sheet(network_of(result), look, all_couplings=all_couplings)
    load_backends()
    return overlay_of(sheet)


def edges_figure(result: Fit | Model | Analysis, *, labels: Labels | None = None) -> Any:
    """The 30 strongest couplings with their 95% intervals, as a HoloViews overlay.

    `result` and `labels` are as for `network_figure`.
    """
    network = network_of(result)
    table = result.edges if isinstance(result, Analysis) else edge_table(result)
    load_backends()
    return edges_overlay(network.strongest(), table, labels)


def check_figure(check: Analysis | ModelCheck) -> Any:
    """The model check as a HoloViews layout, with a panel for each kind of statistic.

    Args:
        check: what `check_model` gave, or an Analysis that has it.
    """
    import holoviews as hv

    done = check.check if isinstance(check, Analysis) else check
    if not isinstance(done, ModelCheck):
        raise InputError("This figure needs a model check, as iv.studies.analyse does by default.")
    load_backends()
    kinds = done.table.groupby("kind", sort=False)
    panels = [check_overlay(rows, title=CHECK_TITLES[str(kind)]) for kind, rows in kinds]
    return hv.Layout(panels).cols(2)


def layout(
    result: Result, *others: Result, labels: Labels | None = None
) -> dict[Hashable, tuple[float, float]]:
    """(x, y) for each variable, to pass as `layout=` to figures that should look alike.

    Args:
        result, others: one result gives the places of its own figure. Several give one layout for
            all their variables, matched by name, from the mean size of each coupling.
        labels: those that the figures will have, so that there is room for them.
    """
    networks = [network_of(each) for each in (result, *others)]
    return roomy_layout(_pooled(networks) if others else networks[0], labels)


def network_of(result: Result) -> Network:
    if isinstance(result, Analysis):
        return result.fit.network
    if isinstance(result, Fit | Model):
        return Fit.of(result).network
    if isinstance(result, Network):
        return result
    raise InputError(
        f"A figure needs a Fit, a Model or an Analysis, not a {type(result).__name__}."
    )


def _pooled(networks: list[Network]) -> Network:
    """All the variables, and each established coupling with the sum of its sizes."""
    names = dict.fromkeys(name for network in networks for name in network.names)
    position_of = {name: position for position, name in enumerate(names)}
    sizes: dict[tuple[int, ...], float] = defaultdict(float)
    for network in networks:
        established = network.strongest()
        for term, strength in zip(established.terms, established.strength, strict=True):
            members = sorted(position_of[network.names[member]] for member in term)
            sizes[tuple(members)] += abs(strength)
    return Model(sizes, names=list(names)).network()
