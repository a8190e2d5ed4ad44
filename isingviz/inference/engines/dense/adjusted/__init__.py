"""Fits of rows that are not alike: in their fields, their weights or their dependence.

They are of pairs, among up to `MAX_ALL_PAIRS_SPINS` spins.

    fitting.py       the stages, the missing cells, and the errors
    conditionals.py  the weighted pseudo-likelihood, with the effects of covariates profiled out
    inflations.py    what weights, clusters and time cost each term
    stepwise.py      the search for a sparse graph
"""
