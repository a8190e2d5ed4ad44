"""Results in, figures out.

A plot that follows a slider builds its Bokeh `figure` once, and its `show` replaces the data, so
that only what changed is sent. The other figures are HoloViews objects, which `save` can write.
`style.py` has the colours and that sending; `javascript/` has what runs in the browser.
"""

from isingviz.plots.bars import BarPlot
from isingviz.plots.centrality import centrality_figure, difference_figure, stability_figure
from isingviz.plots.chip import ChipPlot
from isingviz.plots.comparison import comparison_figure
from isingviz.plots.curves import CurvePlot
from isingviz.plots.distributions import DistributionPlot
from isingviz.plots.figures import check_figure, edges_figure, layout, network_figure
from isingviz.plots.files import save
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
    "centrality_figure",
    "check_figure",
    "comparison_figure",
    "difference_figure",
    "edges_figure",
    "interval_plot",
    "layout",
    "link_hover",
    "network",
    "network_figure",
    "save",
    "stability_figure",
]
