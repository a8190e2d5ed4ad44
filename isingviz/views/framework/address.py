"""The browser's address bar, which holds a served page's settings."""

import panel as pn

from isingviz.views.framework.runner import is_served
from isingviz.views.framework.state import PageState
from isingviz.views.framework.tab import BrowserTab


class AddressBar:
    """Reads the link that opened a page, and keeps it current. Without a server it does nothing.

    Attributes:
        extras: the parts of the link that are no settings, such as the theme.
        problems: what was wrong with the link. While there are any, it stays as it was typed.
    """

    def __init__(self, state: PageState, tab: BrowserTab) -> None:
        self.extras: dict[str, str] = {}
        self.problems: list[str] = []
        self._state = state
        self._tab = tab

    def read(self) -> dict[str, str]:
        """The settings in the link. Its theme is the window's to read."""
        if not is_served():
            return {}
        return {
            name: values[-1].decode(errors="replace")
            for name, values in pn.state.session_args.items()
            if name != "theme"
        }

    def write(self) -> None:
        if self._tab.is_served and not self.problems:
            self._tab.write_query(self._state.query(**self.extras))

    def set_theme(self, is_dark: bool) -> None:
        if is_dark:
            self.extras["theme"] = "dark"
        else:
            self.extras.pop("theme", None)
        self.write()
