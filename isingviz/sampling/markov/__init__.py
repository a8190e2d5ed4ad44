"""Markov chains whose mixing is measured.

`chains.py` is the way in. It has `race.py` choose among the moves of `moves.py` and `tempering.py`,
by the checks of `mixing.py`.
"""
