"""A page's whole state: groups of options, and their one form as text, for links and presets."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any
from urllib.parse import parse_qsl, urlencode

import panel as pn
import param

from isingviz.base.errors import InputError
from isingviz.base.options import Options
from isingviz.inference.method import METHODS, Method
from isingviz.views.framework.widgets import widgets_for


class Section:
    """A titled group of controls. If they only choose what to show, moving them redraws without computing."""

    hidden: Collection[str] = ()  # options that the page does not have
    shown: Collection[str] | None = None  # the only controls to show, if a link or a lesson says so

    def __init__(self, title: str, options: Options, *, display_only: bool = False) -> None:
        self.title, self.options, self.display_only = title, options, display_only
        self.extras: list[Any] = []  # buttons and the like, below the options

    @property
    def groups(self) -> list[Options]:
        return [self.options]

    def watch(self, on_change: Callable[..., None]) -> None:
        self.options.param.watch(on_change, list(self.options.described()))

    def widgets(self) -> list[Any]:
        return [
            *self._widgets_of(self.options),
            *self.extras * (self.shown is None or "buttons" in self.shown),
        ]

    def _widgets_of(self, options: Options) -> list[Any]:
        return widgets_for(
            options,
            [
                name
                for name in options.described()
                if name in self.hidden or (self.shown is not None and name not in self.shown)
            ],
        )


class MethodSection(Section):
    """A choice of method, with the chosen one's own options below it."""

    def __init__(
        self,
        keys: Iterable[str],
        default: str,
        hidden: Collection[str] = (),
        threshold: float = 0.0,
    ) -> None:
        """Methods that need a threshold start from `threshold`."""

        class Choice(Options):
            method = param.Selector(
                default=default,
                objects={METHODS[key].title: key for key in keys},
                doc="How the couplings are learned.",
            )

        super().__init__("Method", Choice())
        self.hidden = hidden
        self._thresholds = {
            key: threshold * method.needs_threshold for key, method in METHODS.items()
        }
        self.method: Method = METHODS[default](threshold=self._thresholds[default])
        self._own_widgets = pn.Column(sizing_mode="stretch_width", margin=0)

    @property
    def groups(self) -> list[Options]:
        return [self.options, self.method]

    def watch(self, on_change: Callable[..., None]) -> None:
        def switch(_: object) -> None:
            # Each method starts from its own defaults, but a threshold that the user chose stays.
            key, is_chosen = (
                self.options.method,
                self.method.threshold != self._thresholds[self.method.key],
            )
            self.method = METHODS[key](
                threshold=self.method.threshold if is_chosen else self._thresholds[key]
            )
            self.method.param.watch(on_change, list(self.method.described()))
            self._own_widgets[:] = self._widgets_of(self.method)
            on_change()

        self.options.param.watch(switch, "method")
        self.method.param.watch(on_change, list(self.method.described()))

    def widgets(self) -> list[Any]:
        self._own_widgets[:] = self._widgets_of(self.method)
        choice = super().widgets()
        return [*choice, self._own_widgets] if choice or len(self._own_widgets) else []


class State:
    """The options of all sections under one flat set of names."""

    def __init__(self, sections: list[Section], on_change: Callable[[Section], None]) -> None:
        self.sections, self._loading = sections, False
        for section in sections:
            section.watch(lambda *_, section=section: None if self._loading else on_change(section))

    def values(self) -> dict[str, Any]:
        return {
            name: value
            for section in self.sections
            for group in section.groups
            for name, value in group.values().items()
            if name not in section.hidden
        }

    def query(self, **extras: str) -> str:
        return urlencode(
            {name: str(value).lower() for name, value in (self.values() | extras).items()}
        )

    def load(self, given: Mapping[str, object] | str) -> list[str]:
        """Take the values, or those of a URL query, without a recomputation; returns what was wrong with them."""
        pending = dict(parse_qsl(given.lstrip("?")) if isinstance(given, str) else given)
        problems = []
        self._loading = True
        try:
            for section in self.sections:
                # A choice of method replaces the group after it, so look each one up afresh.
                for position in range(len(section.groups)):
                    group = section.groups[position]
                    for name in [
                        name
                        for name in group.described()
                        if name in pending and name not in section.hidden
                    ]:
                        try:
                            setattr(group, name, group.parse(name, str(pending.pop(name))))
                        except InputError as error:
                            problems.append(str(error))
        finally:
            self._loading = False
        return problems + [f"There is no setting {name[:40]!r}." for name in list(pending)[:3]]
