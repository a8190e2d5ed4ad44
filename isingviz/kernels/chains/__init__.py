"""Markov chain moves on many chains at once.

`spins[spin, chain]` is +-1 in int8, so that one spin of many chains is a set of lanes. An argument
`chain` is the first of such a set, unless the function says that it takes a single chain.
"""
