"""The rows and columns that a user picks, as positions."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from isingviz.base.errors import InputError
from isingviz.core.names import Names, checked_names, positions_by_name
from isingviz.core.terms import spins_named


def row_positions(rows: Any, n_rows: int) -> np.ndarray:
    """From positions, a mask or a slice."""
    try:
        index = rows if isinstance(rows, slice | np.ndarray) else list(rows)
        positions = np.arange(n_rows)[index].reshape(-1)
    except (IndexError, TypeError, ValueError):
        raise InputError(
            f"rows must be a list of positions among the {n_rows:,} rows, a slice, or a mask of "
            "them all."
        ) from None
    if not len(positions):
        raise InputError("There are no samples: no row was taken.")
    return positions


def column_positions(columns: Iterable[Hashable], names: Names) -> list[int]:
    """From names or positions."""
    is_several = isinstance(columns, Iterable) and not isinstance(columns, str)
    key = tuple(columns) if is_several else columns
    positions = list(spins_named(key, positions_by_name(names)))
    if not positions:
        raise InputError("There are no variables: no column was taken.")
    if not 0 <= min(positions) <= max(positions) < len(names):
        raise InputError(f"The {len(names):,} columns are numbered from 0.")
    checked_names([names[position] for position in positions], len(positions))
    return positions
