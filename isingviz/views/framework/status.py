"""Whether a page's results answer its controls, and how the visitor is told if they do not."""

from collections.abc import Callable, Sequence
from typing import Any

import panel as pn

from isingviz.kernels import is_compiling
from isingviz.plots.saving import SAVING_VISIBILITY
from isingviz.views.framework import markup, panes
from isingviz.views.framework.tab import BrowserTab

# In sight however far the page is scrolled, and opaque where results pass below.
_STICKY = {"position": "sticky", "top": "0", "z-index": "2"}
_OPAQUE = {"background": "var(--panel-background-color, Canvas)"}
_FADED_OPACITY = "0.25"


class Status:
    """The results, below a progress bar and any messages.

    Results that do not answer the controls are faded. Neither they nor a draft can be saved.

    Attributes:
        results: the column that holds them.
        view: all of it together.
    """

    def __init__(self, tab: BrowserTab) -> None:
        self._tab = tab
        self._is_final = False
        self._downloads: list[tuple[Any, Callable[[], bool]]] = []
        self._progress = panes.live_text(min_height=6, margin=0, css_classes=["busy"])
        self._notice = panes.live_text(visible=False, styles=_OPAQUE)
        self.results: Any = panes.column(css_classes=["results"])
        banner = panes.column(self._progress, self._notice, styles=_STICKY)
        self.view = panes.column(banner, self.results, tab)

    def put_above(self, *content: Any) -> None:
        """Between the messages and the results, where it does not fade."""
        self.view.insert(self.view.index(self.results), panes.column(*content))

    def add_download(self, button: Any, is_possible: Callable[[], bool]) -> None:
        """The button is disabled unless the results are complete and `is_possible`."""
        self._downloads.append((button, is_possible))

    def begin_work(self) -> None:
        self._set_working(True)

    def show_progress(self, done: float | None) -> None:
        """The share that is done, or None when the work has ended."""
        if done is None:
            self._progress.text = ""
            self._set_working(False)
        else:
            self._progress.text = markup.progress_bar(done, compiling=is_compiling())
        pn.io.push_notebook(self.view)

    def tell(self, messages: Sequence[str]) -> None:
        """In place of any earlier ones."""
        self._notice.update(text=markup.alerts(messages), visible=bool(messages))

    def show_outcome(self, messages: Sequence[str], *, is_answered: bool, is_draft: bool) -> None:
        """The results are answered if they are of the latest request. A draft is to be bettered."""
        self.tell(messages)
        self._is_final = is_answered and not is_draft
        # Both are always set, since a style that is left out stays as it was in the browser.
        self.results.styles = {
            "opacity": "1" if is_answered else _FADED_OPACITY,
            SAVING_VISIBILITY: "inherit" if self._is_final else "hidden",
        }
        self._allow_downloads()

    def _set_working(self, is_working: bool) -> None:
        with pn.io.hold():
            self._tab.is_working = is_working
            self._allow_downloads()

    def _allow_downloads(self) -> None:
        is_complete = self._is_final and not self._tab.is_working
        for button, is_possible in self._downloads:
            button.disabled = not (is_complete and is_possible())
