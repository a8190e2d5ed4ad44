"""What all pages share: controls, a link to their state, background work and inline errors.

When a control moves, the page copies its state into a `Request`. `compute` answers that on another
thread, and each result that it yields comes back to the event loop, where `draw` shows it.
"""

import logging
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from types import MappingProxyType
from typing import Any, ClassVar

import panel as pn
import panel_material_ui as pmui

from isingviz.base.errors import Cancelled, InputError, IsingError
from isingviz.views.framework import markup, panes
from isingviz.views.framework.address import AddressBar
from isingviz.views.framework.hosting import LOOPBACK, serve_windows
from isingviz.views.framework.navigation import Menus
from isingviz.views.framework.request import Request, StageCache, Worker
from isingviz.views.framework.runner import Runner, is_served
from isingviz.views.framework.scheduler import Turn
from isingviz.views.framework.sections import Section
from isingviz.views.framework.side_bar import show_only, side_bar
from isingviz.views.framework.state import PageState
from isingviz.views.framework.status import Status
from isingviz.views.framework.tab import BrowserTab
from isingviz.views.framework.theme import MATERIAL_THEME, SIDEBAR_WIDTH
from isingviz.views.framework.window import window
from isingviz.views.framework.wording import worded

Settings = Mapping[str, Any]

_STOPPED = "Stopped. This is what had been found by then."
_STOPPED_EARLY = "Stopped before the first result. Any faded plots are of earlier settings."
_LONGEST_CONTROLS = 500  # characters of a link's list of controls


class Page(pn.viewable.Viewer):
    """A subclass builds its plots and calls `start`. It defines `compute` and `draw`.

    Attributes:
        slug: its name in a URL.
        title, summary: what links to it say.
        score: the row of headline numbers, which lessons show too.
        main, controls: the results, and the side bar.
        cards: those in `main`, by title.
        result: the latest that was drawn, if any.
        error: what the visitor is being told in place of a result, if anything.
        on_submit: functions to call when the controls have changed, before the work starts.
        on_draw: functions to call after each result or error is shown.
    """

    slug: str
    title: str
    summary: ClassVar[str]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "compute" in vars(cls) and not isinstance(vars(cls)["compute"], staticmethod):
            raise TypeError(
                f"{cls.__name__}.compute must be a staticmethod: it runs on another thread, and "
                "may use only its request. Pass it anything else through `inputs`."
            )

    def __init__(self) -> None:
        super().__init__()
        self.score = panes.score_line()
        self.result: Any = None
        self.error: str | None = None
        self.on_submit: list[Callable[[], None]] = []
        self.on_draw: list[Callable[[], None]] = []
        self._tab = BrowserTab(self._on_travel)
        self._status = Status(self._tab)
        self._code = panes.live_text()
        self._runner = Runner(self._status.show_progress)
        self._cache = StageCache()
        self._asked_settings: Settings = {}
        self._answered_settings: Settings = {}

    # What a subclass defines.

    def inputs(self) -> Any:
        """What `compute` needs besides the settings, as an object that never changes."""
        return None

    @staticmethod
    def compute(request: Request[Any], worker: Worker) -> Iterator[Any]:
        """Yield results to draw, the quick ones first.

        It runs on another thread while the controls move on, and so it is not given the page.
        A result whose `is_draft` is true cannot be saved.
        """
        raise NotImplementedError

    def draw(self, result: Any) -> None:
        """Show a result. Of the controls, read only those of a `display_only` section."""
        raise NotImplementedError

    def explain(self, error: Exception) -> str:
        """What the visitor is told when `compute` fails."""
        if isinstance(error, IsingError):
            return self.worded(str(error))
        logging.getLogger("isingviz").error("Unexpected error", exc_info=error)
        return f"Something went wrong: {error!r}"

    def unsaved(self) -> str:
        """What the visitor has given that the address does not hold, such as "your file"."""
        return ""

    def given_names(self) -> list[str]:
        """What `python` calls the objects that the page was given, such as "samples"."""
        return []

    def python(self) -> str:
        """Code that gives what the page shows."""
        settings = {**self._answered_settings, **self.state.display_values()}
        keywords = [f"{name}={value!r}" for name, value in settings.items()]
        arguments = ", ".join([*self.given_names(), *keywords])
        return f"import isingviz as iv\n\npage = iv.views.{type(self).__name__}({arguments})"

    def copy(self) -> "Page":
        """Another page in the same state."""
        return type(self)(**self.state.values())

    # What a subclass, or a user, calls.

    def start(
        self,
        sections: list[Section],
        content: list[Any],
        settings: Settings,
        presets: Mapping[str, Settings] | None = None,
        above: Sequence[Any] = (),
    ) -> None:
        """Put the page together, and ask for its first result.

        Args:
            sections: the side bar.
            content: the main column.
            settings: values to start from, which the link that opened the page overrides. Among
                them, `controls` lists the only controls to show.
            presets: each becomes a button that loads its settings.
            above: what stands above the content, and does not fade with it.
        """
        if above:
            self._status.put_above(*above)
        self.arrange(*content, self._code)
        self.main = self._status.view
        self.cards = {card.title: card for card in self.main.select(panes.Card)}
        self.state = PageState(sections, self._on_moved)
        self._address = AddressBar(self.state, self._tab)
        _require_no(self._take(settings))
        self._address.problems = self._take(self._address.read())
        if "ipykernel" in sys.modules and not pn.extension._loaded:
            pn.extension(inline=True)  # so that a notebook needs no network
        loaders = {
            label: partial(self._load_preset, each) for label, each in (presets or {}).items()
        }
        self.controls = side_bar(sections, loaders)
        self._submit(wait=not is_served())
        if is_served():
            self._runner.take_first()

    def set(self, **settings: Any) -> None:
        """Move controls, by the names that the page's URL uses, and wait for the result."""
        _require_no(self.state.load(settings))
        self.recompute(wait=True)

    def recompute(self, *, wait: bool = False) -> None:
        """Start the work afresh, as a moved control does. For when `inputs` have changed."""
        self._address.problems = []
        self._submit(wait=wait)

    def stop(self) -> None:
        """Cancel the work in progress, and keep what it has drawn."""
        was_working = self._tab.is_working
        self._cancel()
        if self._answered_settings is not self._asked_settings:
            self.show_error(Cancelled(_STOPPED_EARLY))
        elif was_working:
            self._status.tell([_STOPPED])

    def show_error(self, error: Exception) -> None:
        with pn.io.hold():
            self._finish(self.explain(error))

    def download(
        self,
        label: str,
        filename: str,
        content: Callable[[], bytes],
        is_possible: Callable[[], bool] = lambda: True,
    ) -> pmui.FileDownload:
        """A button that saves the results. It is disabled until they are final."""
        button = panes.download(label, filename, content)
        self._status.add_download(button, is_possible)
        return button

    def worded(self, message: str) -> str:
        """With each `option` in backquotes called by its control's label."""
        return worded(message, self.state.labels())

    def arrange(self, *content: Any) -> None:
        """Show this, which may hold some of the page's `cards`, in place of all that it shows."""
        self._status.results[:] = content

    def in_window(self, links: Menus, current_link: str | None = None) -> pmui.Page:
        """The page in a whole browser window, with menus of `links` to others."""
        return window(
            self.main,
            self.controls,
            title=self.title,
            links=links,
            current_link=current_link,
            on_theme=self._address.set_theme,
        )

    def show(self, *, host: str = LOOPBACK, port: int | None = None, browser: bool = True) -> None:
        """Serve this page until interrupted; each visitor gets a copy in its present state.

        Args:
            host: the address to listen on. By default only this machine can connect.
            port: by default 5006, or any free one if that is taken.
            browser: whether to open one.
        """
        windows = {"": lambda: self.copy().in_window(links={})}
        serve_windows(windows, warm_up=self.copy, host=host, port=port, browser=browser)

    def __panel__(self) -> Any:
        if not len(self.controls):
            return self.main
        controls = pmui.Column(self.controls, width=SIDEBAR_WIDTH, theme_config=MATERIAL_THEME)
        return pn.Row(controls, self.main, sizing_mode="stretch_width")

    # Loading settings.

    def _take(self, settings: Settings) -> list[str]:
        """Load them, with any list of `controls`. Returns a sentence on each that is wrong."""
        rest = dict(settings)
        problems = []
        if "controls" in rest:
            listed = str(rest.pop("controls"))[:_LONGEST_CONTROLS].lower()
            self._address.extras["controls"] = listed
            problems = show_only(self.state.sections, listed)
        return problems + self.state.load(rest)

    def _load_preset(self, settings: Settings, _click: object) -> None:
        _require_no(self.state.load(settings))
        self.recompute()

    # From a moved control to a drawn result.

    def _on_moved(self, section: Section) -> None:
        if not section.display_only:
            self.recompute()
            return
        self._address.problems = []
        self._address.write()
        if self.result is not None and self.error is None:
            self._on_result(self._answered_settings, self.result)

    def _on_travel(self, query: str) -> None:
        with pn.io.hold():
            self._address.problems = self.state.restore(query)
            self._submit(wait=False)

    def _submit(self, *, wait: bool) -> None:
        for callback in self.on_submit:
            callback()
        settings = MappingProxyType(self.state.values())
        self._asked_settings = settings
        self._tab.unsaved = self.unsaved()
        self._status.begin_work()
        self._address.write()
        try:
            inputs = self.inputs()
        except IsingError as error:
            self._cancel()
            self._on_error(settings, error)
            return
        request = Request(
            settings=settings,
            method_options=MappingProxyType(self.state.method_options()),
            inputs=inputs,
            is_live=not wait,
        )

        def work(turn: Turn) -> Iterator[Any]:
            return self.compute(request, Worker(turn, self._cache, self._runner.loaded))

        self._runner.submit(
            work,
            on_result=partial(self._on_result, settings),
            on_error=partial(self._on_error, settings),
            wait=wait,
        )

    def _cancel(self) -> None:
        self._runner.cancel()
        self._status.show_progress(None)

    def _on_result(self, settings: Settings, result: Any) -> None:
        self._answered_settings = settings
        self.result = result
        with pn.io.hold():
            self.draw(result)
            self._finish(None)

    def _on_error(self, settings: Settings, error: Exception) -> None:
        self._answered_settings = settings
        self.show_error(error)

    def _finish(self, error: str | None) -> None:
        self.error = error
        if error:
            messages = [error]
        else:
            messages = [f"Part of this link was ignored: {text}" for text in self._address.problems]
        is_draft = getattr(self.result, "is_draft", False)
        self._status.show_outcome(messages, is_answered=error is None, is_draft=is_draft)
        self._code.text = markup.copyable(self.python())
        for callback in self.on_draw:
            callback()
        self._address.write()  # a result may have lowered a ceiling
        # A notebook sends changes to bare Bokeh models only when asked.
        pn.io.push_notebook(self.main)


def _require_no(problems: list[str]) -> None:
    if problems:
        raise InputError(" ".join(problems))
