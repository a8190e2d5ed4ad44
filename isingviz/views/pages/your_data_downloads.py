"""The buttons of the Your data page's files."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from io import BytesIO
from typing import Any

import panel as pn

from isingviz.base.errors import InputError
from isingviz.views.framework import markup, panes
from isingviz.views.framework.page import Page
from isingviz.views.pages.your_data_files import FILES, File, Shown

_PURPOSE_WIDTH = 84  # pixels, so that the rows of buttons start level


class Downloads:
    """A row of buttons for each purpose, over the reason why a file could not be made, if any."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._shown: Shown | None = None
        self._refusal = panes.text("", visible=False, margin=(4, 0))
        rows = [
            pn.FlexBox(_purpose(purpose), *map(self._button, files), align_items="center")
            for purpose, files in FILES.items()
        ]
        self.view = panes.column(*rows, self._refusal)

    def offer(self, shown: Shown | None) -> None:
        """None while nothing may be saved."""
        self._shown = shown
        self._refusal.visible = False

    def _button(self, file: File) -> Any:
        content = partial(self._content_of, file)
        button = self._page.download(file.label, file.name, content, partial(self._has, file))
        button.callback = partial(self._made_or_refused, button.callback)
        return button

    def _has(self, file: File) -> bool:
        return self._shown is not None and file.is_possible(self._shown.analysis)

    def _content_of(self, file: File) -> bytes:
        """It runs on another thread, after a click that may have crossed a change on its way."""
        shown = self._shown
        if shown is None or not file.is_possible(shown.analysis):
            raise InputError("The results have changed meanwhile.")
        return file.content(shown)

    async def _made_or_refused(self, make: Callable[[], Awaitable[BytesIO]]) -> BytesIO:
        """A PDF is refused, for one, if no font has the letters of a name."""
        self._refusal.visible = False
        try:
            return await make()
        except InputError as error:
            message = f"No file was saved. {self._page.worded(str(error))}"
            self._refusal.param.update(object=markup.alerts([message]), visible=True)
            raise asyncio.CancelledError from None  # the widget has no other way to save nothing


def _purpose(words: str) -> pn.pane.HTML:
    return panes.text(
        markup.caption(words), sizing_mode=None, width=_PURPOSE_WIDTH, margin=0, align="center"
    )
