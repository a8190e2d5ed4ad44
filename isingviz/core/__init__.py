"""The types that every other part exchanges."""
