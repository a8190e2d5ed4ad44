"""Results in, figures out. Each plot builds its Bokeh `figure` once, and `show` replaces its data."""

from isingviz.plots.bars import BarPlot
from isingviz.plots.chip import ChipPlot
from isingviz.plots.curves import CurvePlot
from isingviz.plots.distributions import DistributionPlot
from isingviz.plots.histogram import HistogramPlot
from isingviz.plots.intervals import interval_plot
from isingviz.plots.linking import link_hover
from isingviz.plots.matrix import MatrixPlot
from isingviz.plots.network import NetworkPlot
from isingviz.plots.path import PathPlot
from isingviz.plots.results import ResultPlots
from isingviz.plots.scatter import ScatterPlot

__all__ = [
    "BarPlot",
    "ChipPlot",
    "CurvePlot",
    "DistributionPlot",
    "HistogramPlot",
    "MatrixPlot",
    "NetworkPlot",
    "PathPlot",
    "ResultPlots",
    "ScatterPlot",
    "interval_plot",
    "link_hover",
]
