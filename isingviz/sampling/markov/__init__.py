"""Markov chains whose mixing is measured."""
