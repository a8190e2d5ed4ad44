"""A page's code in the browser, for what no widget does. It is in javascript/."""

from importlib.resources import files

import param
from panel.custom import JSComponent

_SCRIPTS = ("busy.js", "typing.js", "tab.js")


def _script(name: str) -> str:
    return (files(__package__) / "javascript" / name).read_text("utf-8")


class BrowserTab(JSComponent):
    """It takes no room, and belongs in the column of a page's results."""

    is_working = param.Boolean(False, doc="Whether more results are to come.")

    _esm = "\n".join(map(_script, _SCRIPTS))

    def __init__(self) -> None:
        super().__init__(width=0, height=0, margin=0)
