"""Whether rows are a time series, and if so how many of them are worth one independent sample."""

from isingviz.core.timeseries.autocorrelation import measure_dependence
from isingviz.core.timeseries.detection import is_time_series

__all__ = ["is_time_series", "measure_dependence"]
