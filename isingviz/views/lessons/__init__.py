"""Lessons: pages cut down to one claim."""
