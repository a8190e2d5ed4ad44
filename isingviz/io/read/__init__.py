"""Samples and structures from files."""
