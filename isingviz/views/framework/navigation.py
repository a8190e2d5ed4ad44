"""The bar of links: a menu for each group of pages, which opens without the server's help."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import NamedTuple

from isingviz.views.framework.theme import BAR_COLOUR, PHONE


class Link(NamedTuple):
    slug: str
    title: str
    summary: str


Menus = Mapping[str, Sequence[Link]]  # by their titles

NAVIGATION_CSS = f"""
nav {{ display: flex; gap: 4px; padding: 0 20px; }}
nav a, nav button {{
  display: block; padding: 8px 12px; border: 0; border-radius: 6px; background: none;
  color: white; font: inherit; font-size: 14px; text-decoration: none; white-space: nowrap;
  cursor: pointer;
}}
nav :is(a, button):hover, nav [aria-current] {{ background: #ffffff24; }}
nav button::after {{
  content: ""; display: inline-block; margin: 0 0 -2px 5px;
  border: 4px solid transparent; border-top-color: currentColor;
}}
[popover] {{
  inset: 48px 0 auto; padding: 6px; border: 1px solid #ffffff24; border-radius: 8px;
  background: {BAR_COLOUR}; box-shadow: 0 6px 18px #0005;
}}
[popover] small {{ display: block; font-size: 12px; opacity: .8; }}
@supports (position-area: bottom) {{
  [popover] {{
    inset: auto; margin: 8px 0; position-area: bottom span-right;
    position-try-fallbacks: flip-inline, bottom;
  }}
}}
{PHONE} {{
  nav {{ gap: 0; padding: 0; justify-content: space-evenly; }}
  nav > :is(a, button) {{ padding: 10px 5px; font-size: 13px; }}
  nav button::after {{ margin: 0 0 -1px 3px; border-width: 3px; }}
}}
"""


def navigation(menus: Menus, current_slug: str | None, query: str = "") -> str:
    """The HTML of the bar. A menu of one page is a plain link. `query` ends every address."""

    def anchor(link: Link, content: str) -> str:
        mark = ' aria-current="page"' if link.slug == current_slug else ""
        return f'<a href="./{link.slug}{query}"{mark}>{content}</a>'

    entries = []
    for number, (title, links) in enumerate(menus.items()):
        if len(links) == 1:
            entries.append(anchor(links[0], title))
            continue
        is_current = any(link.slug == current_slug for link in links)
        mark = ' aria-current="true"' if is_current else ""
        items = "".join(anchor(link, _described(link)) for link in links)
        entries.append(f'<button popovertarget="menu-{number}"{mark}>{title}</button>')
        entries.append(f'<div popover id="menu-{number}">{items}</div>')
    return f'<nav aria-label="Pages">{"".join(entries)}</nav>'


def _described(link: Link) -> str:
    """The summary stays out of the link's name, by which a screen reader lists it."""
    return f'{link.title}<small aria-hidden="true">{escape(link.summary)}</small>'
