"""What the lessons and the home page share: each shows a part of a page, in words of its own."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from isingviz.base.wording import listing
from isingviz.views.framework import markup, panes
from isingviz.views.framework.page import Page
from isingviz.views.framework.runner import is_served

_LINK = re.compile(r'<a href="\./[^"]*">(.*?)</a>')


def follow(page: Page, show: Callable[[Any], None]) -> None:
    """Call `show` with the result that the page has drawn, and with each later one."""

    def show_latest() -> None:
        if page.result is not None and page.error is None:
            show(page.result)

    page.on_draw.append(show_latest)
    show_latest()


def recaptioned(page: Page, title: str, caption: str) -> panes.Card:
    """The figure of one of the page's cards. Its own caption may speak of parts that are cut."""
    return panes.card(title, caption, page.cards[title].figure)


def departures(page: Page, assumed: Mapping[str, Any]) -> list[str]:
    """A notice if a link or a caller has changed settings that the text takes for granted."""
    values = page.state.values()
    changed = [f"{name} = {value}" for name, value in assumed.items() if values[name] != value]
    if not changed:
        return []
    return [markup.alerts([f"The text is for {listing(changed)}, and the plots are not."])]


def without_links(html: str) -> str:
    """Each link to a page of the app becomes its words."""
    return _LINK.sub(r"\1", html)


def for_this_host(html: str) -> str:
    """In a notebook there is no app to link to, and a click would leave the notebook."""
    return html if is_served() else without_links(html)
