"""The table of a file's columns, in which the user sets their roles, short names and colours."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any

import param
from panel.custom import JSComponent

from isingviz.core.abbreviations import one_line
from isingviz.core.variable import Level
from isingviz.io.read.overview import VARIABLE, Column, Overview
from isingviz.views.pages.columns.browser import STYLESHEETS, script
from isingviz.views.pages.columns.choices import ROLES, SHARED_ROLES, ColumnChoices

_LONGEST_TYPED = 40  # characters of a short name or a colour group
_LONGEST_VALUE = 20  # characters shown of a value
_UNDECIDED = "undecided"


class ColumnTable(JSComponent):
    """Plain HTML controls, since a widget for each cell would take seconds for 500 columns.

    The browser shows `content`, and sends each edit as a message.

    Args:
        on_roles: called when the user has changed a role.
        on_look: called when the user has changed a short name or a colour group, with its field.

    Attributes:
        overview, choices: those that are shown.
    """

    content = param.Dict(doc="All that the browser shows.")

    _esm = script("table.js")

    def __init__(self, on_roles: Callable[[], None], on_look: Callable[[str], None]) -> None:
        super().__init__(
            stylesheets=STYLESHEETS,
            css_classes=["column-table"],
            sizing_mode="stretch_width",
            margin=0,
        )
        self._on_roles = on_roles
        self._on_look = on_look
        self.choices = ColumnChoices()
        self.overview = Overview()
        self._labels: Mapping[Hashable, str] = {}
        # An edit names its rows by position, which holds only for the listing that it was made in.
        self._listing = 0
        self._n_edits = 0
        self._refusal = ""
        self._send()

    def show(
        self, overview: Overview, choices: ColumnChoices, labels: Mapping[Hashable, str]
    ) -> None:
        """`choices` are edited in place. `labels` are those that the figures give the variables."""
        if choices is not self.choices or _names(overview) != _names(self.overview):
            self._listing += 1
            self._refusal = ""
        self.overview = overview
        self.choices = choices
        self._labels = labels
        self._send()

    def _send(self) -> None:
        self.content = {
            "listing": self._listing,
            "n_edits": self._n_edits,  # so that an edit which changes nothing is undone there too
            "rows": [self._row(column) for column in self.overview.columns],
            "n_unlisted": self.overview.n_unlisted,
            "refusal": self._refusal,
            "roles": list(ROLES),
            "shared_roles": SHARED_ROLES,
            "longest": _LONGEST_TYPED,
        }

    def _row(self, column: Column) -> dict[str, Any]:
        role = self.choices.role_of(column)
        variable = column.variable if role == VARIABLE else None
        return {
            "name": str(column.name),
            "label": column.label,
            "role": role or _UNDECIDED,
            "is_fixed": not column.is_in_file,
            "is_variable": role == VARIABLE,
            "values": _values(column),
            "up": "" if variable is None else _shown(variable.levels[-1]),
            "missing": f"{column.n_missing:,}",
            "short_name": self.choices.short_names.get(column.name, ""),
            "drawn_as": "" if variable is None else self._labels.get(variable.name, ""),
            "colour_group": self.choices.colour_groups.get(column.name, ""),
        }

    def _handle_msg(self, data: Any) -> None:
        self._n_edits += 1
        self._refusal = ""
        if data["listing"] != self._listing:
            self._send()
            return
        columns = [self.overview.columns[row] for row in data["rows"]]
        if data["field"] == "role":
            self._set_role(columns, data["value"])
            return
        text = one_line(data["value"])[:_LONGEST_TYPED].strip()
        if data["field"] == "short_name":
            self._set_short_name(columns[0], text)
        else:
            for column in columns:
                _set_or_remove(self.choices.colour_groups, column.name, text)
        self._on_look(data["field"])
        self._send()

    def _set_role(self, columns: list[Column], role: str) -> None:
        for column in columns:
            if column.is_in_file and role in ROLES:
                self.choices.assign(column.name, role, self.overview.columns)
        self._send()
        self._on_roles()

    def _set_short_name(self, column: Column, text: str) -> None:
        taken = self.choices.short_names
        holders = [name for name in taken if taken[name] == text and name != column.name]
        if holders:
            self._refusal = f"“{text}” is the short name of {holders[0]} already. Choose another."
        else:
            _set_or_remove(taken, column.name, text)


def _set_or_remove(texts: dict[Hashable, str], name: Hashable, text: str) -> None:
    if text:
        texts[name] = text
    else:
        texts.pop(name, None)


def _names(overview: Overview) -> list[Hashable]:
    return [column.name for column in overview.columns]


def _values(column: Column) -> str:
    shown = [_shown(value) for value in column.values]
    if column.n_values == len(shown):
        return ", ".join(shown) or "none"
    if all(isinstance(value, float) for value in column.values):
        return f"{column.n_values:,} values, {shown[0]} to {shown[-1]}"
    return f"{column.n_values:,} values: {', '.join(shown[:-1])}, …"


def _shown(value: Level) -> str:
    if not isinstance(value, str):
        return f"{value:.6g}"
    return value if len(value) <= _LONGEST_VALUE else f"{value[:_LONGEST_VALUE]}…"
