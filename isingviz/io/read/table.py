"""What a format's reader gives, and what the stages of reading hand to each other."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import Self

import pandas as pd

from isingviz.base.errors import InputError
from isingviz.base.wording import listing
from isingviz.core.names import checked_names, unnamed_column

LINE = "line"  # the name of an index that holds the line numbers of text or a sheet
ROW = "row"  # and of one that numbers the rows of a stored table
SPIKE = "spike"  # and of one whose rows are known to be spikes, with a unit and a time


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
        labels: what the file says of some columns beside their names, by name.
        bookkeeping: the columns that the file marks as no variables. They may still have a role.
        empty_lines: the numbers of the lines among the data that hold nothing, and were dropped.
    """

    cells: pd.DataFrame
    has_header: bool
    independent: bool | None = None
    aside: Mapping[str, pd.Series] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    labels: Mapping[Hashable, str] = field(default_factory=dict)
    bookkeeping: tuple[Hashable, ...] = ()
    empty_lines: Collection[int] = ()

    @property
    def has_lines(self) -> bool:
        """Whether the rows are the lines of text or of a sheet, lying as they were saved."""
        return self.cells.index.name == LINE

    def column_named(self, wanted: object) -> Hashable:
        """The column that the user means. Letter case only decides between look-alikes."""
        alike = self._columns_like(wanted)
        if not alike and not str(wanted).strip():
            raise InputError(
                "A column's name is empty. One that has none in the file is called by its place, "
                f"as in '{unnamed_column(0)}'. The columns are {listing(self.cells.columns)}."
            )
        if not alike:
            raise InputError(f"There is no column {wanted!r}{self._hint_for(wanted)}")
        exact = [name for name in alike if str(name) == str(wanted)]
        return (exact or alike)[0]

    def columns_named(self, wanted: Iterable[object]) -> list[Hashable]:
        """The same for several. A text that is no column's name may list some, between commas."""
        names = []
        for text in wanted:
            parts = [text] if self._columns_like(text) else _listed_in(text)
            names += [self.column_named(part) for part in parts]
        return names

    def _columns_like(self, wanted: object) -> list[Hashable]:
        text = str(wanted).casefold()
        return [name for name in self.cells.columns if str(name).casefold() == text]

    def _hint_for(self, unknown: object) -> str:
        """The rest of the sentence that refuses a name."""
        parts = _listed_in(unknown)
        if len(parts) > 1 and all(map(self._columns_like, parts)):
            return ", and this option takes only one."
        by_text = {str(name).casefold(): name for name in self.cells.columns}
        nearest = get_close_matches(str(unknown).casefold(), by_text, n=1)
        columns = listing(self.cells.columns)
        if nearest:
            return f". Did you mean {by_text[nearest[0]]!r}? The columns are {columns}."
        return f"; the columns are {columns}."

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


def _listed_in(wanted: object) -> list[object]:
    if not isinstance(wanted, str) or "," not in wanted:
        return [wanted]
    return [part.strip() for part in wanted.split(",") if part.strip()] or [wanted]
