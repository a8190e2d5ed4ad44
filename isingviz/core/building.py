"""From what a user gives to the rows and the caveats of new samples."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from isingviz.base.wording import LostRowsNote, counted
from isingviz.core.decoding.decoded import Decoded
from isingviz.core.rows import Rows, checked_counts
from isingviz.core.unlike import Means
from isingviz.core.variable import Level


def split_off_rows(
    decoded: Decoded,
    independent: bool | None,
    roles: Mapping[str, Any],
    gaps: Collection[Level | None],
) -> tuple[Decoded, Rows]:
    """The table, with a note on its empty rows, and how its rows relate.

    In a declared time series an empty row stays, since it marks a step in time. See `with_roles`
    for the last two arguments.
    """
    n_rows = len(decoded.spins)
    if decoded.counts is None:
        rows = Rows.single(n_rows, independent)
    else:
        rows = Rows(checked_counts(decoded.counts, n_rows), independent)
    is_empty = _empty_rows(decoded.spins)
    n_empty = 0 if is_empty is None else int(rows.counts @ is_empty)
    is_series = independent is False or roles.get("series") is not None
    n_left_out = decoded.n_empty_rows
    notes = list(decoded.notes)
    if is_empty is not None and decoded.may_lose_rows and not is_series:
        rows = _with_given_roles(rows, roles, gaps, is_empty).take(~is_empty)
        decoded = decoded.of_rows(~is_empty)
        n_left_out += n_empty
    else:
        rows = _with_given_roles(rows, roles, gaps)
        if n_empty:
            notes.append(f"The source has {_empty(n_empty)}, kept as gaps.")
    if n_left_out:
        notes.append(LostRowsNote(f"Left out {_empty(n_left_out)}."))
    return decoded._replace(notes=tuple(notes)), rows


def _empty(n_rows: int) -> str:
    return f"{counted(n_rows, 'empty row')}, in which no variable has a value"


def _empty_rows(spins: np.ndarray) -> np.ndarray | None:
    """Which rows have only gaps, or None if none has."""
    if spins[:, 0].all():
        return None
    is_empty = np.count_nonzero(spins, axis=1) == 0
    return is_empty if is_empty.any() else None


def changed_rows(
    rows: Rows, counts: ArrayLike | None, independent: bool | None, roles: Mapping[str, Any]
) -> Rows:
    """The rows with whatever of the rest is given."""
    changes: dict[str, Any] = {}
    if counts is not None:
        changes["counts"] = checked_counts(counts, len(rows))
    if independent is not None:
        changes["independent"] = independent
    if changes:
        rows = replace(rows, dependence=None, **changes)
    return _with_given_roles(rows, roles)


def caveats_on_columns(decoded: Decoded, rows: Rows, means_of: Callable[[], Means]) -> list[str]:
    """On those that look like labels, or were left out, and explain the means.

    Args:
        means_of: makes the tests of the counted rows, which most tables do not need.
    """
    is_coded_alike = len({variable.levels for variable in decoded.variables}) == 1
    if decoded.left_out_cells is None and is_coded_alike:
        return []
    means = means_of()
    caveats = means.caveats_on_labels()
    if decoded.left_out_cells is not None:
        caveats += means.caveats_on_left_out(decoded.left_out_cells[is_counted_in(rows)])
    return caveats


def is_counted_in(rows: Rows) -> np.ndarray:
    """Which rows have any count and weight."""
    return rows.counts > 0 if rows.weights is None else rows.counts * rows.weights > 0


def _with_given_roles(
    rows: Rows,
    roles: Mapping[str, Any],
    gaps: Collection[Level | None] = (),
    is_empty: np.ndarray | None = None,
) -> Rows:
    given = {role: value for role, value in roles.items() if value is not None}
    if not given:
        return rows
    from isingviz.core.roles import with_roles  # pandas is slow to import

    return with_roles(rows, given, gaps, is_empty)
