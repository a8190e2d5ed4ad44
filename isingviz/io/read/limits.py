"""What a file may hold. Each reader checks these before it takes the memory."""

from isingviz.base.errors import InputError, Question

MAX_FILE_BYTES = 2**31  # once unpacked
MAX_FILE_ROWS = 50_000_000
MAX_TEXT_COLUMNS = 200_000  # more than the variables, since the columns may be the samples
MAX_FILE_VARIABLES = 20_000
MAX_SHEET_CELLS = 20_000_000


def check(
    *,
    n_bytes: float = 0,
    n_rows: float = 0,
    n_columns: int = 0,
    n_variables: int = 0,
    sheet_cells: int = 0,
) -> None:
    """Refuse a file of which any of these sizes is past its limit."""
    for found, most, what in (
        (n_bytes, MAX_FILE_BYTES, "bytes unpacked"),
        (n_rows, MAX_FILE_ROWS, "rows"),
        (n_columns, MAX_TEXT_COLUMNS, "columns"),
        (n_variables, MAX_FILE_VARIABLES, "variables"),
        (sheet_cells, MAX_SHEET_CELLS, "cells in a spreadsheet"),
    ):
        if found > most:
            raise InputError(
                f"Files are limited to {most:,} {what}, and this has at least {found:,.0f}."
            )


def ask_orientation(shape: tuple[int, ...], variables: str | None) -> None:
    """A table that is wider than long has probably been saved on its side.

    Args:
        variables: the option, which settles the matter if it is set.
    """
    n_rows, n_columns = shape
    if variables is None and n_columns > n_rows:
        raise Question(
            f"The table has {n_rows:,} rows and {n_columns:,} columns, so it is ambiguous which "
            "are the variables. Set the option `variables` to rows or to columns.",
            "variables",
            ["rows", "columns"],
        )
