"""A page's code in the browser, for what no widget does. It is in javascript/."""

from collections.abc import Callable
from importlib.resources import files

import param
from panel.custom import JSComponent

from isingviz.views.framework.runner import is_served

_SCRIPTS = (
    "busy.js",
    "controls.js",
    "names.js",
    "echo.js",
    "help.js",
    "typing.js",
    "history.js",
    "theme_links.js",
    "connection.js",
    "tab.js",
)


def _script(name: str) -> str:
    return (files(__package__) / "javascript" / name).read_text("utf-8")


class BrowserTab(JSComponent):
    """It takes no room, and belongs in the column of a page's results.

    Args:
        on_travel: called with the query of the address to which Back or Forward has led.
    """

    is_served = param.Boolean(False, doc="Whether the page has a window, and so an address.")
    query = param.String(None, doc="What follows the question mark in the address.")
    n_writes = param.Integer(0, doc="The browser writes the query whenever this count changes.")
    unsaved = param.String(doc="What would go with the session, in words.")
    is_working = param.Boolean(False, doc="Whether more results are to come.")

    _esm = "\n".join(map(_script, _SCRIPTS))

    def __init__(self, on_travel: Callable[[str], None]) -> None:
        super().__init__(is_served=is_served(), width=0, height=0, margin=0)
        self._on_travel = on_travel

    def write_query(self, query: str) -> None:
        if query != self.query:
            self.param.update(query=query, n_writes=self.n_writes + 1)

    def _handle_msg(self, data: object) -> None:
        # A query that was on its way may yet overwrite the address, so the next one is always sent.
        self.query = None
        self._on_travel(str(data))
