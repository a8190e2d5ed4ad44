"""A known structure from a file."""

from pathlib import Path

import numpy as np

from isingviz.base.errors import InputError
from isingviz.core.model import Model
from isingviz.io.files import FilePath
from isingviz.io.read.splitting import Row, split_text

_PAIR_HEADERS = {("from", "to"), ("source", "target"), ("i", "j"), ("u", "v")}
_CELLS_QUOTED = 5  # of a wrong row, in its message


def read_structure(path: FilePath) -> Model:
    """The terms that a file lists, each with the value 1.

    Args:
        path: a table that `write_model` wrote, whose ties are kept, or a list with a pair of names
            on each line.
    """
    rows = _read_rows(path)
    header = [cell.casefold() for cell in rows[0]]
    spin_columns = _spin_columns(header)
    if spin_columns:
        rows = rows[1:]
        _check_widths(rows, len(header))
    else:
        spin_columns = [0, 1]
        _check_widths(rows, 2)

    model = _model_of([_spins_in(row, spin_columns) for row in rows])
    # Ties go by row, so they are of no use if a term is listed twice.
    if "parameter" not in header or len(model.values) != len(rows):
        return model
    parameter_column = header.index("parameter")
    _, ties = np.unique([row[parameter_column] for row in rows], return_inverse=True)
    return model.with_ties(ties)


def _read_rows(path: FilePath) -> list[Row]:
    try:
        text = Path(path).expanduser().read_text("utf-8-sig")
    except UnicodeError:
        raise InputError(f"The structure in {path} is not UTF-8 text.") from None
    return list(split_text(text.splitlines()).rows.values())


def _spin_columns(header: Row) -> list[int]:
    """The positions of the columns that name spins, or none if this row is no header."""
    named = [position for position, name in enumerate(header) if name.startswith("spin_")]
    if not named and tuple(header[:2]) in _PAIR_HEADERS:
        return [0, 1]
    return named


def _check_widths(rows: list[Row], width: int) -> None:
    for row in rows:
        if len(row) != width:
            raise InputError(
                "A structure has a pair of names on each line, or columns spin_1, spin_2, ...; "
                f"not {row[:_CELLS_QUOTED]}."
            )


def _spins_in(row: Row, spin_columns: list[int]) -> list[str]:
    """Without the apostrophe that keeps a spreadsheet from running a name."""
    return [row[column].removeprefix("'") for column in spin_columns if row[column]]


def _model_of(terms: list[list[str]]) -> Model:
    """Spins are numbered in the order in which they first appear."""
    names = list(dict.fromkeys(name for term in terms for name in term))
    position_of = {name: position for position, name in enumerate(names)}
    numbered = [tuple(sorted(position_of[name] for name in term)) for term in terms]
    return Model(dict.fromkeys(numbered, 1.0), names=names)
