"""Sums over all states of a model: by listing them, by elimination, and around a ring."""
