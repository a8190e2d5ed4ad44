"""The engine for models that are put together from small clusters of spins.

counting.py   which clusters make up a structure, and with which counting numbers
clusters.py   the closed form over them
fitting.py    that formula applied to data, with smoothing and the exact finish on rings
shares.py     the cluster expansion's exact fits, for where the clusters are not known
"""

from isingviz.inference.engines.regions.clusters import Clusters
from isingviz.inference.engines.regions.counting import has_closed_form
from isingviz.inference.engines.regions.fitting import ClosedEstimate, estimate, pseudocount
from isingviz.inference.engines.regions.shares import ClusterShares

__all__ = [
    "ClosedEstimate",
    "ClusterShares",
    "Clusters",
    "estimate",
    "has_closed_form",
    "pseudocount",
]
