"""A control for each of the `ReadOptions`. They belong to one file, and so are not in a link."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

import panel_material_ui as pmui
import param

from isingviz.base.errors import InputError, Question
from isingviz.base.options import Repeated, Verbatim, expected
from isingviz.io.read.options import ReadOptions
from isingviz.views.framework.sections import Section

_HIDDEN_UNTIL_ASKED = ("array", "blank")  # most files have no use for them
_MOST_OFFERED = 200  # a limit on the length of a menu of columns


class _Menu:
    """The control of an option with choices, to which a file may add its own."""

    def __init__(self, option: param.Parameter, choices: dict[str, Any]) -> None:
        self._default = option.default
        self._first_choices = choices
        self._choices = dict(choices)
        self.widget = pmui.Select(options=list(choices), **_appearance(option, option.doc))

    def value(self) -> Any:
        return self._choices.get(self.widget.value, self._default)

    def set(self, value: Any) -> None:
        self.offer([value])
        self.widget.value = self._label_of(value)

    def reset(self) -> None:
        self._choices = dict(self._first_choices)
        self.widget.param.update(options=list(self._choices), value=self._label_of(self._default))

    def offer(self, values: Iterable[Any]) -> None:
        for value in islice(values, _MOST_OFFERED):
            if value not in self._choices.values():
                self._choices[f"“{value}”"] = value
        self.widget.param.update(options=list(self._choices), visible=True)

    def _label_of(self, value: Any) -> str:
        return next(label for label, choice in self._choices.items() if choice == value)


class _Box:
    """The control of an option that is typed. Left empty, it means the default."""

    def __init__(self, option: param.Parameter) -> None:
        self._option = option
        description = option.doc
        if isinstance(option, Repeated):
            description += " Put semicolons between them."
        self.widget = pmui.TextInput(**_appearance(option, description))

    def value(self) -> Any:
        option = self._option
        text = self.widget.value.strip()
        if not text:
            return option.default
        if isinstance(option, param.Number):
            text = text.replace(",", ".")  # a decimal comma
        try:
            return ReadOptions.parse(option.name, text)
        except InputError:
            raise Question(f"“{option.label}” must be {expected(option)}.", option.name) from None

    def set(self, value: Any) -> None:
        is_several = isinstance(value, list | tuple)
        self.widget.value = "; ".join(map(str, value)) if is_several else str(value)

    def reset(self) -> None:
        self.widget.value = ""


class ReadingControls(Section):
    """A section without settings. `on_change` hears of the user's edits."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self._is_resetting = False
        self._options = ReadOptions.described()
        self._controls = {name: _control_for(option) for name, option in self._options.items()}
        self._widgets = {name: control.widget for name, control in self._controls.items()}
        super().__init__("Reading", extras=self._widgets.values())
        for widget in self._widgets.values():
            widget.param.watch(self._changed, "value")
        self.reset()

    def reset(self, **given: Any) -> None:
        """For a new file: these options as given, and the others at their defaults."""
        self.is_edited = False
        self._is_resetting = True
        try:
            for name, control in self._controls.items():
                control.reset()
                control.widget.visible = name not in _HIDDEN_UNTIL_ASKED
            for name, value in given.items():
                self._controls[name].set(value)
        finally:
            self._is_resetting = False

    def offer(self, name: str, choices: Iterable[Any]) -> None:
        """Add to the menu of an option, if it has one."""
        control = self._controls.get(name)
        if isinstance(control, _Menu):
            control.offer(choices)

    def point_at(self, error: Exception | None) -> None:
        """Mark the controls that an error is about, and no others."""
        marked = []
        if isinstance(error, Question):
            marked = [error.option]
            self.offer(error.option, error.choices)
        elif error is not None:
            marked = [name for name in self._controls if self._names_absent_column(name, error)]
        for name, widget in self._widgets.items():
            widget.error_state = name in marked

    def arguments(self) -> dict[str, Any]:
        """The arguments of `read_samples` that differ from its defaults."""
        values = {name: control.value() for name, control in self._controls.items()}
        return {
            name: value for name, value in values.items() if value != self._options[name].default
        }

    def labels(self) -> dict[str, str]:
        return {name: option.label for name, option in self._options.items()}

    def _names_absent_column(self, name: str, error: Exception) -> bool:
        if getattr(self._options[name], "metavar", None) != "COLUMN":
            return False
        value = self._controls[name].value()
        columns = value if isinstance(value, tuple) else [value]
        return any(f"There is no column {column!r}" in str(error) for column in columns)

    def _changed(self, _: object) -> None:
        if not self._is_resetting:
            self.is_edited = True
            self._on_change()


def _control_for(option: param.Parameter) -> _Menu | _Box:
    if isinstance(option, param.Selector):
        return _Menu(option, dict(option.get_range()))
    if isinstance(option, param.Boolean):
        return _Menu(option, {"no": False, "yes": True})
    if isinstance(option, Verbatim) and option.suggestions:
        return _Menu(option, option.suggestions)
    return _Box(option)


def _appearance(option: param.Parameter, description: str) -> dict[str, Any]:
    return {
        "label": option.label,
        "description": description,
        "css_classes": [f"option-{option.name}"],
        "size": "small",
        "sizing_mode": "stretch_width",
        "margin": (8, 14),
    }
