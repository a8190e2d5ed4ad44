"""A figure from one call."""

from typing import Any

import numpy as np

from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.models.layouts import layout_of
from isingviz.plots import style
from isingviz.plots.networks import NetworkPlot
from isingviz.studies import recovery


def network(result: Fit | Model, truth: Model | None = None, *, height: int = 400) -> Any:
    """A Bokeh figure of the couplings. Given the `truth`, false and missed edges are marked."""
    model, plot = (
        result.model if isinstance(result, Fit) else result,
        NetworkPlot(height=height).explore(),
    )
    scale = style.round_up(np.abs(model.J).max(initial=0.01))
    plot.show(recovery(model.J, truth), layout_of(truth or model), model.names, scale, larger=model)
    return plot.figure
