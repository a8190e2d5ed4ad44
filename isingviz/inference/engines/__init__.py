"""The numerical work behind the methods.

Each folder is one engine, and its `__init__.py` is its only door:

    nodewise/   an L1-penalised regression of each spin on the others
    sparse/     the joint pseudo-likelihood of few terms, and the search for those terms
    dense/      fits of every pair, by pseudo-likelihood or by likelihood
    regions/    the closed form over clusters of spins

`design.py` and `features.py` hold the samples in the packed form that the first two read.
"""
