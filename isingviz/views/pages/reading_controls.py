"""Controls for the options of `read_samples`. They belong to one file, so they are no part of a page's link."""

from collections.abc import Callable, Iterable
from typing import Any

import panel_material_ui as pmui

from isingviz.base.errors import InputError, Question

_FOUND = "Found from the file"
_CHOICES: dict[str, tuple[str, str, dict[str, Any]]] = {
    "array": ("Array or sheet", "Which part of the file holds the samples.", {_FOUND: None}),
    "variables": (
        "Variables are the",
        "Which way the table lies.",
        {_FOUND: None, "columns": "columns", "rows": "rows"},
    ),
    "group": (
        "Compare groups of",
        "A column whose two values split the rows.",
        {"No column": None},
    ),
    "counts": (
        "Counts",
        "A column that says how often each row occurred.",
        {_FOUND: None, "No column": "none"},
    ),
    "header": (
        "First row",
        "Whether it holds the names.",
        {_FOUND: None, "names": True, "data": False},
    ),
    "independent": (
        "Rows are",
        "Errors and resamples follow this.",
        {_FOUND: None, "independent": True, "a time series": False},
    ),
    "blank": (
        "Unticked boxes are",
        "Empty cells in columns of one value.",
        {_FOUND: None, "no": "no", "missing": "missing"},
    ),
    "encoding": (
        "Text encoding",
        "How the text was saved.",
        {"UTF-8": None, "Windows (cp1252)": "cp1252", "UTF-16": "utf-16"},
    ),
}
_TYPED = {
    "exclude": ("Leave out", "Names of columns, with semicolons between them."),
    "missing": (
        "Also missing",
        "Values that mark a gap, such as -99, with semicolons between them.",
    ),
    "binarise": ("Cut numbers at", "median, mean or a number. What lies above it becomes +1."),
    "bin_width": ("Bin spike times by", "The length of a bin, in the unit of the file's times."),
}


class ReadingControls:
    def __init__(self, on_change: Callable[[], None]) -> None:
        shared = {"size": "small", "sizing_mode": "stretch_width", "margin": (8, 14)}
        self.widgets: dict[str, Any] = {}
        for name, (label, doc, options) in _CHOICES.items():
            self.widgets[name] = pmui.Select(
                label=label,
                description=doc,
                options=list(options),
                css_classes=[f"option-{name}"],
                **shared,
            )
        for name, (label, doc) in _TYPED.items():
            self.widgets[name] = pmui.TextInput(
                label=label, description=doc, css_classes=[f"option-{name}"], **shared
            )
        self._meanings, self._quiet = (
            {name: dict(choice[2]) for name, choice in _CHOICES.items()},
            False,
        )
        for widget in self.widgets.values():
            widget.param.watch(lambda _: None if self._quiet else on_change(), "value")
        self.reset()

    def reset(self, **given: Any) -> None:
        """For a new file."""
        self._quiet = True
        for name, widget in self.widgets.items():
            if name in _CHOICES:
                self._meanings[name] = dict(_CHOICES[name][2])
                widget.param.update(
                    options=list(self._meanings[name]), value=next(iter(self._meanings[name]))
                )
            else:
                widget.value = ""
        for name, value in given.items():
            self.widgets[name].value = self.offer(name, [value])[0]
        self.widgets["array"].visible = self.widgets["blank"].visible = self._quiet = False

    def offer(self, name: str, choices: Iterable[Any]) -> list[str]:
        """Add to what a control offers; returns the new labels."""
        meanings = self._meanings[name]
        added = {
            f"“{choice}”": choice
            for choice in list(choices)[:200]
            if choice not in [*meanings.values()]
        }
        meanings.update(added)
        self.widgets[name].param.update(options=list(meanings), visible=True)
        return list(added)

    def point_at(self, error: Exception | None) -> None:
        """Mark the control that answers a question."""
        asked = error.option if isinstance(error, Question) else None
        if isinstance(error, Question) and asked in ("array", "counts", "blank"):
            self.offer(asked, error.choices)
        for name, widget in self.widgets.items():
            widget.error_state = name == asked

    def values(self) -> dict[str, Any]:
        """The arguments of `read_samples` that differ from its defaults."""
        given = {
            name: meanings.get(self.widgets[name].value)
            for name, meanings in self._meanings.items()
        }
        for name in _TYPED:
            parts = [part.strip() for part in self.widgets[name].value.split(";") if part.strip()]
            given[name] = (parts if name in ("exclude", "missing") else parts[0]) if parts else None
        try:
            given["bin_width"] = given["bin_width"] and float(given["bin_width"].replace(",", "."))
        except ValueError:
            raise InputError("The length of a bin must be a number.") from None
        return {name: value for name, value in given.items() if value is not None}

    def worded(self, message: str) -> str:
        """With each option called by its control's label."""
        for name, widget in self.widgets.items():
            message = message.replace(f"`{name}`", f"“{widget.label}”")
        return message
