"""Samples and structures from files.

Start at `samples.read_samples`. It takes its options from `options.py`, a table of cells from one
of the `formats`, and passes that table through the `stages`.
"""
