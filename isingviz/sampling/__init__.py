"""Samples of a model: exact where its treewidth allows, and from checked Markov chains elsewhere.

`samples.py` draws whole rows and chooses between the two ways; `counts.py` draws only count tables.
"""

from isingviz.sampling.counts import sample_counts
from isingviz.sampling.samples import sample

__all__ = ["sample", "sample_counts"]
