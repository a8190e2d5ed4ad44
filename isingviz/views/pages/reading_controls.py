"""A control for each of the `ReadOptions` that is no role of a column.

They belong to one file, and so are not in a link.
"""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

import panel_material_ui as pmui
import param

from isingviz.base.errors import InputError, Question
from isingviz.base.options import Repeated, Verbatim, expected
from isingviz.io.read.options import ReadOptions
from isingviz.io.read.overview import ROLE_OF_OPTION
from isingviz.views.framework import panes
from isingviz.views.framework.sections import Section
from isingviz.views.pages.columns.question import Answer

_COMMON = ("missing", "binarise")
_KEEP_THE_COLUMNS = (
    *_COMMON,
    "independent",
    "blank",
    "decimal",
    "bin_width",
)  # others may change them
_UNFOLD = "Show more options"
_FOLD = "Show fewer options"
_MOST_OFFERED = 200  # a limit on the length of a menu
# The table of columns sets these, and a message calls each by a word that fits its sentences.
_ROLES_IN_MESSAGES = {option: option for option in ROLE_OF_OPTION} | {"exclude": "leave out"}


class Mistyped(InputError):
    """The text in the box of this `option` is none of its values."""

    def __init__(self, option: param.Parameter) -> None:
        super().__init__(f"“{option.label}” must be {expected(option)}.")
        self.option = option.name


class _Menu:
    """The control of an option with choices, to which a file may add its own."""

    def __init__(self, option: param.Parameter, choices: dict[str, Any]) -> None:
        self._default = option.default
        self._first_choices = choices
        self._choices = dict(choices)
        self.widget = pmui.Select(options=list(choices), **_appearance(option, option.doc))

    @property
    def is_set(self) -> bool:
        return self.value() != self._default

    def value(self) -> Any:
        return self._choices.get(self.widget.value, self._default)

    def set(self, value: Any) -> None:
        self.offer([value])
        self.widget.value = self.label_of(value)

    def reset(self) -> None:
        self._choices = dict(self._first_choices)
        self.widget.param.update(options=list(self._choices), value=self.label_of(self._default))

    def offer(self, values: Iterable[Any]) -> None:
        for value in islice(values, _MOST_OFFERED):
            if value not in self._choices.values():
                self._choices[f"“{value}”"] = value
        self.widget.param.update(options=list(self._choices))

    def label_of(self, value: Any) -> str:
        return next(label for label, choice in self._choices.items() if choice == value)


class _Box:
    """The control of an option that is typed. Left empty, it means the default."""

    def __init__(self, option: param.Parameter) -> None:
        self._option = option
        description = option.doc
        if isinstance(option, Repeated):
            description += " Put semicolons between them."
        self.widget = pmui.TextInput(**_appearance(option, description))

    @property
    def is_set(self) -> bool:
        return bool(self.widget.value.strip())

    def value(self) -> Any:
        option = self._option
        text = self.widget.value.strip()
        if isinstance(option, param.Number):
            text = text.replace(",", ".")  # a decimal comma
        try:
            return ReadOptions.parse(option.name, text)
        except InputError:
            raise Mistyped(option) from None

    def set(self, value: Any) -> None:
        is_several = isinstance(value, list | tuple)
        self.widget.value = "; ".join(map(str, value)) if is_several else str(value)

    def reset(self) -> None:
        self.widget.value = ""

    def offer(self, _values: Iterable[Any]) -> None:
        """A box takes any."""

    def label_of(self, value: Any) -> str:
        return str(value)


class ReadingControls(Section):
    """A section without settings. `on_change` hears of the user's edits.

    A rare option is folded away unless it is set, or an error is about it.
    """

    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self._is_resetting = False
        self._is_unfolded = False
        self._marked: str | None = None
        described = ReadOptions.described()
        rare = [name for name in described if name not in (*_COMMON, *ROLE_OF_OPTION)]
        self._options = {name: described[name] for name in (*_COMMON, *rare)}
        self._controls = {name: _control_for(option) for name, option in self._options.items()}
        self._fold = panes.text_button(_UNFOLD, self._toggle_fold, "Those that few files need.")
        widgets = [control.widget for control in self._controls.values()]
        for widget in widgets:
            widget.param.watch(self._changed, "value")
        super().__init__(
            "Reading", extras=[*widgets[: len(_COMMON)], self._fold, *widgets[len(_COMMON) :]]
        )
        self.reset()

    @property
    def is_edited(self) -> bool:
        return any(control.is_set for control in self._controls.values())

    def reset(self, **given: Any) -> None:
        """For another file: these options as given, and the others at their defaults."""
        self._is_resetting = True
        try:
            for control in self._controls.values():
                control.reset()
            for name, value in given.items():
                self._controls[name].set(value)
        finally:
            self._is_resetting = False
        self.point_at(None)

    def answer(self, name: str, value: Any) -> None:
        """Set an option as the user might have."""
        self._controls[name].set(value)

    def answers_to(self, question: Question) -> list[Answer]:
        """Its choices, worded as the control has them."""
        control = self._controls[question.option]
        control.offer(question.choices)
        return [Answer(control.label_of(each), each) for each in question.choices[:_MOST_OFFERED]]

    def point_at(self, option: str | None) -> None:
        """Mark the control that an error is about, and no other."""
        self._marked = option
        self._show_controls()

    def arguments(self) -> dict[str, Any]:
        """The arguments of `read_samples` that differ from its defaults."""
        return {name: control.value() for name, control in self._controls.items() if control.is_set}

    def table_key(self) -> tuple[tuple[str, Any], ...]:
        """Those of the set options that decide which columns the file has."""
        return tuple(
            (name, control.widget.value)
            for name, control in self._controls.items()
            if control.is_set and name not in _KEEP_THE_COLUMNS
        )

    def labels(self) -> dict[str, str]:
        labels = {name: option.label for name, option in self._options.items()}
        return labels | _ROLES_IN_MESSAGES

    def _toggle_fold(self, _: object) -> None:
        self._is_unfolded = not self._is_unfolded
        label = _FOLD if self._is_unfolded else _UNFOLD
        description = self._fold.description.replace(self._fold.label, label)
        self._fold.param.update(label=label, description=description)
        self._show_controls()

    def _show_controls(self) -> None:
        for name, control in self._controls.items():
            is_marked = name == self._marked
            is_needed = name in _COMMON or control.is_set or is_marked
            control.widget.param.update(
                visible=self._is_unfolded or is_needed, error_state=is_marked
            )

    def _changed(self, _: object) -> None:
        if not self._is_resetting:
            self._show_controls()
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
