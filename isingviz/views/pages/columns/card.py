"""The table of columns, beside any question about the file and the notes on its reading."""

from collections.abc import Callable

from isingviz.core.samples import Samples
from isingviz.io.read.overview import Overview
from isingviz.report import tables
from isingviz.views.framework import markup, panes
from isingviz.views.pages.columns.choices import ColumnChoices
from isingviz.views.pages.columns.question import QuestionBox
from isingviz.views.pages.columns.table import ColumnTable

_SIDE_BY_SIDE = "@container (min-width: 880px)"  # room for all the table's columns, and a third
# Stacked, a question comes before the table and the notes after it.
_LAYOUT_CSS = f"""
:host {{ display: grid !important; grid-template-columns: minmax(0, 1fr); column-gap: 16px; }}
{_SIDE_BY_SIDE} {{
  :host {{ grid-template: auto 1fr / minmax(0, 1fr) 24%; }}
  .question, .reading-notes {{ grid-column: 2; }}
  .column-table {{ grid-area: 1 / 1 / span 2; }}
  .reading-notes {{ grid-row: 2; }}
}}
"""
_NOTES_CSS = ".notes { max-height: 260px; overflow: auto; }"


class ColumnsCard:
    """It stays in full view while the file has no result, since it is where that is put right.

    Args:
        on_roles, on_look: as for `ColumnTable`.
    """

    def __init__(self, on_roles: Callable[[], None], on_look: Callable[[str], None]) -> None:
        self.table = ColumnTable(on_roles, on_look)
        self.question = QuestionBox()
        self._source = ""
        self._notes = panes.live_text(css=_NOTES_CSS, margin=0)
        parts = panes.column(
            self.question,
            self.table,
            panes.column(self._notes, css_classes=["reading-notes"]),
            stylesheets=[_LAYOUT_CSS],
        )
        container = panes.column(parts, styles={"container-type": "inline-size"})
        self.view = panes.card("What was understood", "", container)

    def clear(self, choices: ColumnChoices) -> None:
        """Until the columns are known that these choices are for."""
        self.table.show(Overview(), choices, {})
        self._source = ""
        self.view.visible = False
        self.withdraw_notes()

    def show_notes(
        self, source: str, samples: Samples | None, worded: Callable[[str], str]
    ) -> None:
        """`worded` calls options by their controls' labels."""
        self._source = source
        self.view.visible = True
        if samples is None:
            self.withdraw_notes()
            return
        notes = [("", worded(text)) for text in (*samples.notes, *samples.caveats)]
        first_rows = (
            f"<details><summary>The first rows</summary>{tables.preview(samples)}</details>"
        )
        self._notes.text = markup.notes([("Source:", source), *notes]) + first_rows

    def withdraw_notes(self) -> None:
        """All but the name of the source."""
        self._notes.text = markup.notes([("Source:", self._source)])
