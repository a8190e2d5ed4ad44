"""Results in, figures out.

Each plot builds its Bokeh `figure` once, and its `show` replaces the data, so that a slider sends
only what changed. `style.py` has the colours and that sending; `javascript/` has what runs in the
browser.
"""

from isingviz.plots.bars import BarPlot
from isingviz.plots.chip import ChipPlot
from isingviz.plots.curves import CurvePlot
from isingviz.plots.distributions import DistributionPlot
from isingviz.plots.histogram import HistogramPlot
from isingviz.plots.intervals import interval_plot
from isingviz.plots.linking import link_hover
from isingviz.plots.matrix import MatrixPlot
from isingviz.plots.networks import NetworkPlot
from isingviz.plots.path import PathPlot
from isingviz.plots.quick import network
from isingviz.plots.results import ResultPlots
from isingviz.plots.scatter import ScatterPlot
from isingviz.plots.surface import InfluencePlot, SurfacePlot

__all__ = [
    "BarPlot",
    "ChipPlot",
    "CurvePlot",
    "DistributionPlot",
    "HistogramPlot",
    "InfluencePlot",
    "MatrixPlot",
    "NetworkPlot",
    "PathPlot",
    "ResultPlots",
    "ScatterPlot",
    "SurfacePlot",
    "interval_plot",
    "link_hover",
    "network",
]
