"""What all pages share: controls, a link to their state, background work and inline errors."""

import logging
import sys
import threading
from collections.abc import Callable, Iterator
from html import escape
from typing import Any, ClassVar

import panel as pn
import panel_material_ui as pmui

from isingviz.base.errors import InputError, IsingError
from isingviz.kernels import is_compiling
from isingviz.views.framework import markup
from isingviz.views.framework.runner import Runner, is_served
from isingviz.views.framework.state import Section, State

_SETTLE_SECONDS, _LOADING_SECONDS = 0.35, 5


class Page(pn.viewable.Viewer):
    """A subclass builds its plots, then calls `start`. It computes in `compute` and only draws in `draw`."""

    slug: str
    title: str
    summary: ClassVar[str]
    score: Any

    def start(
        self,
        sections: list[Section],
        content: list[Any],
        settings: dict[str, Any],
        presets: dict[str, dict[str, Any]] | None = None,
    ) -> None:
        """`presets` become buttons, each loading its settings. The setting `controls` lists the only ones to show."""
        self.state, self.link_extras = State(sections, self._moved), dict[str, str]()
        self._notice = markup.live_text(visible=False)
        self._progress = markup.live_text(
            min_height=6, margin=0, css_classes=["busy"], styles=markup.STICKY
        )
        self._code = markup.live_text()
        self._results = pn.Column(*content, self._code, sizing_mode="stretch_width", margin=0)
        self.main = pn.Column(
            self._progress, self._notice, self._results, sizing_mode="stretch_width", margin=0
        )
        self.cards = {card.title: card for card in self.main.select(markup.Card)}
        self._runner = Runner(self._draw, self._fail, self._busy)
        self._location: Any = None
        self._shown: Any = None
        self.on_draw: list[Callable[[], None]] = []
        self._link_problems: list[str] = []
        self.error: str | None = None
        self._load(self._take_controls(settings))
        if "ipykernel" in sys.modules and not pn.extension._loaded:
            pn.extension(inline=True)  # so that a notebook needs no network
        if is_served():
            self._follow_url()
        self.controls = pn.Column(
            *self._controls(presets or {}), sizing_mode="stretch_width", margin=(0, 0, 16, 0)
        )
        self._submit(wait=not is_served())
        if is_served():
            self._runner.take_first()

    def set(self, **settings: Any) -> None:
        """Move controls from code, by the names that the page's URL uses, and wait for the result."""
        self._load(settings)
        self._changed(wait=True)

    def arrange(self, *content: Any) -> None:
        """Show this, which may hold some of the page's `cards`, in place of all that it shows."""
        self._results[:] = content

    def python(self) -> str:
        """Code that gives the page in its present state."""
        settings = ", ".join(f"{name}={value!r}" for name, value in self.state.values().items())
        return f"import isingviz as iv\n\npage = iv.views.{type(self).__name__}({settings})"

    def stop(self) -> None:
        """Cancel the work in progress, and keep what it has drawn."""
        self._runner.cancel()
        self._busy(None)

    def compute(
        self, state: dict[str, Any], cancel: threading.Event, progress: Callable[[float], None]
    ) -> Iterator[Any]:
        """Yield results to draw. It runs on another thread, so it must touch no widget or plot."""
        raise NotImplementedError

    def is_superseded(self, cancel: threading.Event) -> bool:
        """Wait to see whether a slider is still moving, so that only the quick results follow it."""
        self._runner.loaded.wait(
            _LOADING_SECONDS
        )  # slow work would hold up a browser on the same machine
        return self.is_live and cancel.wait(_SETTLE_SECONDS)

    def draw(self, result: Any) -> None:
        raise NotImplementedError

    def explain(self, error: Exception) -> str:
        """What the visitor is told when `compute` fails."""
        if isinstance(error, IsingError):
            return str(error)
        logging.getLogger("isingviz").error("Unexpected error", exc_info=error)
        return f"Something went wrong: {error!r}"

    def show(
        self, *, host: str = "127.0.0.1", port: int | None = None, browser: bool = True
    ) -> None:
        """Serve this page until interrupted; each visitor gets a copy in its present state."""
        from isingviz.views.server import serve  # which imports the pages

        serve({"": self.copy}, host=host, port=port, browser=browser)

    def copy(self) -> "Page":
        return type(self)(**self.state.values())

    def __panel__(self) -> Any:
        if not len(self.controls):
            return self.main
        controls = pmui.Column(self.controls, width=270, theme_config=markup.THEME)
        return pn.Row(controls, self.main, sizing_mode="stretch_width")

    def _take_controls(self, settings: dict[str, Any]) -> dict[str, Any]:
        """The settings without `controls`."""
        if "controls" in settings:
            self.link_extras["controls"] = wanted = str(settings["controls"])[:500].lower()
            for section in self.state.sections:
                section.shown = None if wanted == "all" else wanted.replace(",", " ").split()
        return {name: value for name, value in settings.items() if name != "controls"}

    def _controls(self, presets: dict[str, dict[str, Any]]) -> Iterator[Any]:
        for section in self.state.sections:
            if widgets := section.widgets():
                yield from (markup.heading(section.title), *widgets)
        if presets and self.state.sections[0].shown is None:
            yield from (markup.heading("Presets"), *map(self._preset_button, presets.items()))

    def _preset_button(self, preset: tuple[str, dict[str, Any]]) -> pmui.Button:
        def load(_: object) -> None:
            self._load(preset[1])
            self._changed()

        return markup.text_button(preset[0], load, "Load these settings.")

    def _load(self, settings: dict[str, Any]) -> None:
        if problems := self.state.load(settings):
            raise InputError(" ".join(problems))

    def _follow_url(self) -> None:
        self._location = pn.state.location
        pn.state.onload(lambda: pn.state.curdoc.add_next_tick_callback(self.write_url))
        arguments = {
            name: values[-1].decode(errors="replace")
            for name, values in pn.state.session_args.items()
            if name != "theme"
        }
        self._link_problems = self.state.load(self._take_controls(arguments))

    def write_url(self) -> None:
        if self._location is not None and pn.state.loaded and self._link_problems == []:
            self._location.search = "?" + self.state.query(**self.link_extras)

    def _moved(self, section: Section) -> None:
        if not section.display_only:
            self._changed()
        elif self._shown is not None and self.error is None:
            self._draw(self._shown)

    def _changed(self, *, wait: bool = False) -> None:
        self._link_problems = []
        self._submit(wait=wait)

    def _submit(self, *, wait: bool) -> None:
        state, self.is_live = self.state.values(), not wait
        self._runner.submit(
            lambda cancel, progress: self.compute(state, cancel, progress), wait=wait
        )

    def _draw(self, result: Any) -> None:
        with pn.io.hold():
            self._shown = result
            self.draw(result)
            self._finish(None)

    def _fail(self, error: Exception) -> None:
        with pn.io.hold():
            self._finish(self.explain(error))

    def _finish(self, error: str | None) -> None:
        self.error = error
        lines = (
            [error]
            if error
            else [f"Part of this link was ignored: {problem}" for problem in self._link_problems]
        )
        self._notice.text = "".join(
            f'<p class="notice" role="alert">{escape(line)}</p>' for line in lines
        )
        self._notice.visible = bool(lines)
        # Plots that no longer match the controls must not pass for current.
        self._results.styles = {"opacity": "0.25"} if error else {}
        self._code.text = markup.copyable(self.python())
        for callback in self.on_draw:
            callback()
        self.write_url()
        # A notebook sends changes to bare Bokeh models only when asked.
        pn.io.push_notebook(self.main)

    def _busy(self, done: float | None) -> None:
        self._progress.text = (
            "" if done is None else markup.progress_bar(done, compiling=is_compiling())
        )
        pn.io.push_notebook(self.main)
