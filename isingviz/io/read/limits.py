"""What a file may hold. Each reader checks these before it takes the memory."""

from isingviz.base.errors import InputError, Question

MAX_BYTES = 2**31
MAX_ROWS = 50_000_000
MAX_COLUMNS = 200_000  # of text, whose columns may be the samples
MAX_VARIABLES = 20_000
MAX_SHEET_CELLS = 20_000_000
MAX_GROUPS = 20


def check(
    *,
    n_bytes: float = 0,
    n_rows: float = 0,
    n_columns: int = 0,
    n_variables: int = 0,
    sheet_cells: int = 0,
) -> None:
    for found, most, what in (
        (n_bytes, MAX_BYTES, "bytes unpacked"),
        (n_rows, MAX_ROWS, "rows"),
        (n_columns, MAX_COLUMNS, "columns"),
        (n_variables, MAX_VARIABLES, "variables"),
        (sheet_cells, MAX_SHEET_CELLS, "cells in a spreadsheet"),
    ):
        if found > most:
            raise InputError(
                f"Files are limited to {most:,} {what}, and this has at least {found:,.0f}."
            )


def ask_orientation(shape: tuple[int, ...], variables: str | None) -> None:
    """A table that is wider than long has probably been saved on its side."""
    if variables is None and shape[1] > shape[0]:
        raise Question(
            f"The table has {shape[0]:,} rows and {shape[1]:,} columns, so it is ambiguous which are the "
            "variables. Set the option `variables` to rows or to columns.",
            "variables",
            ["rows", "columns"],
        )
