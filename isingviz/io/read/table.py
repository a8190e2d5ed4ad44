"""What a format's reader gives, and what the stages of reading hand to each other."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import pandas as pd

from isingviz.base.errors import InputError
from isingviz.base.wording import listing
from isingviz.core.names import checked_names

LINE = "line"  # the name of an index that holds the line numbers of text or a sheet


@dataclass(frozen=True, eq=False)
class RawTable:
    """The cells of a file, before they are decoded into spins.

    Attributes:
        cells: their index tells where each row stands in the file, and its name is what messages
            call a row.
        has_header: whether the file names the columns. Otherwise they are numbered from 0.
        independent: whether the rows are independent, if the file says.
        aside: columns that describe the rows and are no variables, by their role.
        notes: sentences on how the table has been understood so far.
    """

    cells: pd.DataFrame
    has_header: bool
    independent: bool | None = None
    aside: Mapping[str, pd.Series] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def has_lines(self) -> bool:
        """Whether the rows are the lines of text or of a sheet, lying as they were saved."""
        return self.cells.index.name == LINE

    def column_named(self, wanted: object) -> Hashable:
        """The column that the user means. Letter case only decides between look-alikes."""
        text = str(wanted)
        alike = [name for name in self.cells.columns if str(name).casefold() == text.casefold()]
        if not alike:
            raise InputError(
                f"There is no column {wanted!r}; the columns are {listing(self.cells.columns)}."
            )
        exact = [name for name in alike if str(name) == text]
        return (exact or alike)[0]

    def check_names(self) -> None:
        """Refuse repeated names, for a stage that looks columns up by them."""
        checked_names(self.cells.columns, self.cells.shape[1])

    def with_cells(self, cells: pd.DataFrame) -> Self:
        return replace(self, cells=cells)

    def with_note(self, note: str) -> Self:
        return replace(self, notes=(*self.notes, note))

    def set_aside(self, role: str, name: Hashable) -> Self:
        """The table with this column kept out of the variables, for `column_for`."""
        return self.set_all_aside({role: name})

    def set_all_aside(self, names: Mapping[str, Hashable]) -> Self:
        """The same for a column for each role. One column may have several."""
        self.check_names()
        aside = {**self.aside, **{role: self.cells[name] for role, name in names.items()}}
        return replace(self, cells=self.cells.drop(columns=list(names.values())), aside=aside)

    def column_for(self, role: str) -> pd.Series | None:
        """The column set aside for a role, row for row with `cells`, whatever became of those."""
        if role not in self.aside:
            return None
        return self.aside[role].reindex(self.cells.index)


def unnamed_column(position: int) -> str:
    """The name of a column whose cell in the header is empty."""
    return f"unnamed column {position + 1}"
