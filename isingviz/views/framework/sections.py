"""The groups of controls in a page's side bar."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple

import param

from isingviz.base.options import Options
from isingviz.views.framework.widgets import is_plain, limit_slider, linked_widget

EXTRAS = "buttons"  # their name in a list of the controls to show


class Ceiling(NamedTuple):
    """A limit on a whole number with a slider, which depends on other settings.

    Attributes:
        highest: gives the limit as things stand.
        means_last: whether the highest value stands for "the last", and so rises with the limit.
    """

    highest: Callable[[], int]
    means_last: bool = False


class Section:
    """A titled group of controls.

    Args:
        options: each plain one is a setting of the page, with a widget and a name in the URL.
        extras: buttons and the like, to go below the options.
        display_only: the options only choose what to show, so they redraw without computing.
        ceilings: by the names of the options that have one.

    Attributes:
        shown: the only controls to show, if a link or a lesson lists them.
    """

    def __init__(
        self,
        title: str,
        options: Options | None = None,
        *,
        extras: Iterable[Any] = (),
        display_only: bool = False,
        ceilings: Mapping[str, Ceiling] | None = None,
    ) -> None:
        self.title = title
        self.options = Options() if options is None else options
        self.extras = list(extras)
        self.display_only = display_only
        self.shown: Collection[str] | None = None
        self._ceilings = dict(ceilings or {})
        self._highest: dict[str, int] = {}
        self._linked: dict[str, Any] = {}

    def settings(self) -> dict[str, Options]:
        """The name of each setting, with the object that holds its value."""
        return dict.fromkeys(plain_names(self.options), self.options)

    def values(self) -> dict[str, Any]:
        return {name: getattr(holder, name) for name, holder in self.settings().items()}

    def labels(self) -> dict[str, str]:
        """The label of each control, by the name that messages have for it."""
        return {name: self.options.param[name].label for name in plain_names(self.options)}

    def watch(self, on_change: Callable[[], None]) -> None:
        self.options.param.watch(lambda *_: on_change(), plain_names(self.options))

    def apply_ceilings(self, given: Collection[str]) -> list[str]:
        """Bring values and sliders under their ceilings.

        Returns:
            A sentence on each of the `given` settings that was too high.
        """
        problems = []
        for name, ceiling in self._ceilings.items():
            value = getattr(self.options, name)
            highest = ceiling.highest()
            was_last = ceiling.means_last and value == self._highest.get(name)
            if value > highest and name in given and not ceiling.means_last:
                problems.append(f"With these settings, {name} is at most {highest}, not {value}.")
            if value > highest or (was_last and name not in given):
                setattr(self.options, name, highest)
            self._highest[name] = highest
        self._limit_sliders()
        return problems

    def widgets(self) -> list[Any]:
        self._linked = self._widgets_of(self.options, plain_names(self.options))
        self._limit_sliders()
        widgets = list(self._linked.values())
        if self._shows(EXTRAS):
            widgets.extend(self.extras)
        return widgets

    def _limit_sliders(self) -> None:
        for name in self._highest.keys() & self._linked.keys():
            limit_slider(self._linked[name], self._highest[name])

    def _widgets_of(self, options: Options, names: Iterable[str]) -> dict[str, Any]:
        """An option of negative precedence gets no widget, though a link can set it."""
        return {
            name: linked_widget(options, name)
            for name in names
            if self._shows(name) and (options.param[name].precedence or 0) >= 0
        }

    def _shows(self, name: str) -> bool:
        return self.shown is None or name in self.shown


class WeakCouplingSettings(Options):
    all_couplings = param.Boolean(
        False,
        label="Show weak couplings too",
        doc="Those that the model has, but that the data do not establish.",
    )


def plain_names(options: Options) -> list[str]:
    return [name for name, option in options.described().items() if is_plain(option)]
