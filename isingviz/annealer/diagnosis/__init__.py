"""Experiments that ask whether a chip samples what was programmed."""
