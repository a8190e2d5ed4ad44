"""A figure from one call."""

from typing import Any

from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.recovery import recovery
from isingviz.models.layouts import layout_of
from isingviz.plots import style
from isingviz.plots.networks import NetworkPlot


def network(
    result: Fit | Model,
    truth: Model | None = None,
    *,
    height: int = 400,
    all_couplings: bool = False,
) -> Any:
    """A Bokeh figure of the couplings: pairs as lines, and larger terms as squares.

    Without a truth, doubtful edges are dashed.

    Args:
        result: the Fit or Model to draw.
        truth: if given, false and missed edges are marked, and the layout is the truth's.
        height: in pixels.
        all_couplings: draw, faintly, the pairs that the data do not establish too.
    """
    estimate = Fit.of(result).network
    true = None if truth is None else truth.network()
    layout = layout_of(estimate if true is None else true)
    plot = NetworkPlot(height=height).explore()
    plot.show(
        recovery(estimate, true),
        layout,
        style.strength_scale(estimate),
        all_couplings=all_couplings,
    )
    return plot.figure
