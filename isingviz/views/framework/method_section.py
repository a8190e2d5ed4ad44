"""The menu of methods in a page's side bar, with the chosen one's options."""

from collections.abc import Callable, Iterable
from html import escape
from typing import Any

import param

from isingviz.base.options import Options
from isingviz.base.wording import listing
from isingviz.core.samples import Samples
from isingviz.inference.method import METHODS, Method
from isingviz.views.framework import markup, panes
from isingviz.views.framework.sections import Section, plain_names
from isingviz.views.framework.widgets import is_plain, linked_widget


class MethodSection(Section):
    """A menu of methods, with the chosen one's own options below it.

    Args:
        keys: of the methods that can be chosen.
        default: the key of the one to start with.
        threshold: the one that a method starts with, if it needs a threshold.
        omitted: options of the methods that this page does not have.

    Attributes:
        method: the chosen one, which holds the values of its options.
    """

    def __init__(
        self,
        keys: Iterable[str],
        default: str,
        *,
        threshold: float = 0.0,
        omitted: Iterable[str] = (),
    ) -> None:
        self._titles = method_titles(keys)

        class MethodChoice(Options):
            method = param.Selector(
                default=default,
                objects={title: key for key, title in self._titles.items()},
                doc="How the couplings are learned.",
            )

        super().__init__("Method", MethodChoice())
        self._threshold = threshold
        self._omitted = set(omitted)
        self._refusals: dict[str, str] = {}
        self._menu: Any = None
        self._refusals_text = panes.live_text(visible=False, margin=(0, 14))
        self._option_widgets = panes.column()
        chosen = METHODS[default]
        self.method: Method = chosen(threshold=self._starting_threshold(chosen))

    def omit(self, names: Iterable[str]) -> None:
        """Leave the methods' options of these names at their defaults."""
        self._omitted.update(names)

    def offer_for(self, samples: Samples, worded: Callable[[str], str]) -> None:
        """Offer only the methods that accept these samples, and say why the others do not.

        `worded` calls the options in a reason by their controls' labels.
        """
        refusals = {
            key: worded(METHODS[key].refusal(samples) or "It does not take these samples.")
            for key in self._titles
            if not METHODS[key].accepts(samples)
        }
        if refusals != self._refusals:
            self._refusals = refusals
            self._refusals_text.update(text=self._explain_refusals(), visible=bool(refusals))
            self._fill_menu()

    def method_options(self) -> dict[str, Any]:
        return {name: getattr(self.method, name) for name in self._option_names()}

    def labels(self) -> dict[str, str]:
        """Those of every method's options. Where names clash, the chosen method's wins."""
        return {
            name: option.label
            for method in (*METHODS.values(), type(self.method))
            for name, option in method.described().items()
            if is_plain(option)
        }

    def settings(self) -> dict[str, Options]:
        return super().settings() | dict.fromkeys(self._option_names(), self.method)

    def watch(self, on_change: Callable[[], None]) -> None:
        def watch_method() -> None:
            self.method.param.watch(lambda *_: on_change(), self._option_names())

        def on_choice(_: object) -> None:
            self._switch_method()
            watch_method()
            on_change()

        self.options.param.watch(on_choice, "method")
        watch_method()

    def widgets(self) -> list[Any]:
        self._fill_option_widgets()
        if not self._shows("method"):
            return [self._option_widgets] if len(self._option_widgets) else []
        self._menu = linked_widget(self.options, "method")
        self._fill_menu()
        return [self._menu, self._refusals_text, self._option_widgets]

    def _option_names(self) -> list[str]:
        return [name for name in plain_names(self.method) if name not in self._omitted]

    def _starting_threshold(self, method: type[Method]) -> float:
        return self._threshold if method.needs_threshold else 0.0

    def _switch_method(self) -> None:
        """Each method starts from its own defaults, but a threshold that the user chose stays."""
        chosen = METHODS[self.options.method]
        threshold = self.method.threshold
        if threshold == self._starting_threshold(type(self.method)):
            threshold = self._starting_threshold(chosen)
        self.method = chosen(threshold=threshold)
        self._fill_option_widgets()
        if self._refusals:
            self._fill_menu()

    def _fill_option_widgets(self) -> None:
        self._option_widgets[:] = list(self._widgets_of(self.method, self._option_names()).values())

    def _fill_menu(self) -> None:
        """The chosen method stays even if it refuses, so that the menu matches the error shown."""
        if self._menu is None:
            return
        chosen = self.options.method
        offered = {
            title: key
            for key, title in self._titles.items()
            if key == chosen or key not in self._refusals
        }
        self._menu.param.update(options=offered, value=chosen)

    def _explain_refusals(self) -> str:
        titles_by_reason: dict[str, list[str]] = {}
        for key, reason in self._refusals.items():
            titles_by_reason.setdefault(reason, []).append(self._titles[key])
        return "".join(
            markup.caption(escape(f"Not offered: {listing(titles)}. {reason}"))
            for reason, titles in titles_by_reason.items()
        )


def method_titles(keys: Iterable[str]) -> dict[str, str]:
    """A distinct title for each key, since a user's method may take that of another."""
    titles: dict[str, str] = {}
    for key in keys:
        title = METHODS[key].title
        titles[key] = f"{title} ({key})" if title in titles.values() else title
    return titles


def methods_for_unknown_graph() -> list[str]:
    """The keys of the methods that need not be told the structure."""
    return [key for key, method in METHODS.items() if not method.needs_structure]
