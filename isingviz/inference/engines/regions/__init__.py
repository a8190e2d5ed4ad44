"""The closed form over clusters of spins."""

from isingviz.inference.engines.regions.clusters import Clusters

__all__ = ["Clusters"]
