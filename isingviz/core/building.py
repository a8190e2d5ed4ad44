"""From what a user gives to the rows and the caveats of new samples."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from isingviz.core.decoding.decoded import Decoded
from isingviz.core.rows import Rows, checked_counts
from isingviz.core.unlike import Means
from isingviz.core.variable import Level


def rows_of_decoded(
    decoded: Decoded,
    independent: bool | None,
    roles: Mapping[str, Any],
    gaps: Collection[Level | None],
) -> Rows:
    """See `with_roles` for the last two."""
    n_rows = len(decoded.spins)
    if decoded.counts is None:
        rows = Rows.single(n_rows, independent)
    else:
        rows = Rows(checked_counts(decoded.counts, n_rows), independent)
    return _with_given_roles(rows, roles, gaps)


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
    rows: Rows, roles: Mapping[str, Any], gaps: Collection[Level | None] = ()
) -> Rows:
    given = {role: value for role, value in roles.items() if value is not None}
    if not given:
        return rows
    from isingviz.core.roles import with_roles  # pandas is slow to import

    return with_roles(rows, given, gaps)
