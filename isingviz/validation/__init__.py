"""Checks of a fit of real data: the bootstrap, the model check and the comparison of groups.

Each has a file of its own, and `analysis.py` runs them all. They read a result through its
`Network`, and fit again through `learn`.
"""
