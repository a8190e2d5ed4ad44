"""Users' text in the cells of a table."""

from collections.abc import Hashable

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")  # that make a spreadsheet run a cell


def spreadsheet_text(name: Hashable) -> str:
    """The name in a form that a spreadsheet will not run as a formula."""
    if isinstance(name, str) and name.startswith(_FORMULA_STARTS):
        return f"'{name}"
    return str(name)
