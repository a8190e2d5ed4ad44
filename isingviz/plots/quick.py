"""A figure from one call."""

from typing import Any

import numpy as np

from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.recovery import recovery
from isingviz.models.layouts import layout_of
from isingviz.plots import style
from isingviz.plots.networks import NetworkPlot


def network(result: Fit | Model, truth: Model | None = None, *, height: int = 400) -> Any:
    """A Bokeh figure of the couplings. Given the `truth`, false and missed edges are marked."""
    estimate = Fit.of(result).network
    true = None if truth is None else truth.network()
    plot = NetworkPlot(height=height).explore()
    scale = style.round_up(np.abs(estimate.strength).max(initial=0.01))
    plot.show(recovery(estimate, true), layout_of(true or estimate), scale)
    return plot.figure
