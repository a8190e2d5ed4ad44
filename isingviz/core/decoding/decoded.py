"""What decoding a table gives."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from isingviz.base.wording import listing
from isingviz.core.variable import Variables

if TYPE_CHECKING:
    import pandas as pd


class Decoded(NamedTuple):
    """The columns that are variables, as +-1 with 0 for a missing cell.

    Attributes:
        counts: of each row, if the table or the caller gave any.
        notes: sentences on how the table was understood.
        left_out: the names of the columns that are no variables.
        left_out_cells: those of them that may explain the means, if there are any.
        n_empty_rows: how many rows without any cell the source had, beyond these.
        may_lose_rows: whether empty rows are left out, as a file's are. Those of an array stay,
            so that its rows still match the caller's other arrays.
    """

    spins: np.ndarray
    variables: Variables
    counts: np.ndarray | None = None
    notes: tuple[str, ...] = ()
    left_out: tuple[Hashable, ...] = ()
    left_out_cells: "pd.DataFrame | None" = None
    n_empty_rows: int = 0
    may_lose_rows: bool = False

    def of_rows(self, is_kept: np.ndarray) -> "Decoded":
        counts = None if self.counts is None else self.counts[is_kept]
        cells = None if self.left_out_cells is None else self.left_out_cells[is_kept]
        return self._replace(spins=self.spins[is_kept], counts=counts, left_out_cells=cells)

    @property
    def names(self) -> list[Hashable]:
        return [variable.name for variable in self.variables]

    @property
    def caveats(self) -> list[str]:
        if not self.left_out:
            return []
        return [f"Left out, as not two-valued: {listing(self.left_out)}."]
