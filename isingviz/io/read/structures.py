"""A known structure from a file."""

import os
from pathlib import Path

import numpy as np

from isingviz.base.errors import InputError
from isingviz.core.model import Model
from isingviz.io.read.layout import split_rows

_PAIR_HEADERS = {("from", "to"), ("source", "target"), ("i", "j"), ("u", "v")}


def read_structure(path: str | os.PathLike[str]) -> Model:
    """The terms of a table that `write_model` wrote, with its ties, or of a list with a pair of names on each line."""
    try:
        rows = list(
            split_rows(Path(path).expanduser().read_text("utf-8-sig").splitlines())[1].values()
        )
    except UnicodeError:
        raise InputError(f"The structure in {path} is not UTF-8 text.") from None
    header = [cell.casefold() for cell in rows[0]]
    columns = [k for k, name in enumerate(header) if name.startswith("spin_")]
    rows = rows[1:] if columns or tuple(header[:2]) in _PAIR_HEADERS else rows
    for row in rows:
        if len(row) != len(header) or not (
            columns or len(row) == 2 or tuple(header[:2]) in _PAIR_HEADERS
        ):
            raise InputError(
                f"A structure has a pair of names on each line, or columns spin_1, spin_2, ...; not {row[:5]}."
            )
    terms = [[row[k].removeprefix("'") for k in columns or (0, 1) if row[k]] for row in rows]
    index = {
        name: position
        for position, name in enumerate(dict.fromkeys(name for term in terms for name in term))
    }
    model = Model({tuple(sorted(index[name] for name in term)): 1.0 for term in terms}, names=index)
    if "parameter" not in header or len(model.values) != len(rows):
        return model
    ties = np.unique([row[header.index("parameter")] for row in rows], return_inverse=True)[1]
    return Model.from_members(
        model.members, model.values, model.n_spins, names=model.names, ties=ties
    )
