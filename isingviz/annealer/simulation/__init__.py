"""Simulated chips. The path to real hardware never imports this."""
