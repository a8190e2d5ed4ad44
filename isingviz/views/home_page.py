"""The home page: a live example, then the way to each lesson and page."""

from html import escape
from typing import Any

from isingviz.plots import style
from isingviz.views.framework import panes
from isingviz.views.framework.page import Page
from isingviz.views.lessons.lesson import cards_of, lesson_slug
from isingviz.views.lessons.texts import LESSONS
from isingviz.views.pages import PAGES
from isingviz.views.pages.reconstruct import Reconstruct

_EXAMPLE = {"controls": "family,beta,n_samples", "size": 36}
_EXPLANATION = (
    "This model is simulated, and learned back from its samples as you move the sliders. "
    'Take a lesson below, or <a href="./your_data">bring your own data</a>.'
)
_CSS = f"""
.doors {{
  display: grid; gap: 10px; grid-template-columns: repeat(auto-fit, minmax(145px, 1fr));
  margin: 4px 0 10px;
}}
.doors a {{
  border: 1px solid {style.FAINT}; border-radius: 8px; padding: 8px 10px; color: inherit;
  text-decoration: none;
}}
.doors a:hover, .doors a:focus-visible {{
  border-color: {style.FOUND}; background: {style.FOUND}12;
}}
.doors b {{ display: block; font-weight: 600; }}
svg {{
  display: block; width: 100%; height: 62px; fill: none; stroke: {style.FOUND}; stroke-width: 2.5;
}}
circle {{ fill: {style.INK}; stroke: none; }}
.false {{ stroke: {style.FALSE}; }}
.guide {{ stroke: {style.MISSED}; stroke-width: 1.2; }}
.best {{ fill: {style.HIGHLIGHT}; }}
.warm {{ fill: {style.POSITIVE}; }}
.cool {{ fill: {style.NEGATIVE}; }}
"""


def home(**settings: Any) -> Page:
    """The Reconstruct page cut down, above the links. `settings` are the keys of its URL."""
    page = Reconstruct(**(_EXAMPLE | settings))
    page.slug = "home"
    page.title = "Home"
    links = (
        f'<h3>Lessons</h3><div class="doors">{_lesson_links()}</div>'
        f'<h3>The workbench</h3><div class="doors">{_page_links()}</div>'
    )
    page.arrange(
        panes.introduction("From binary samples to who interacts with whom", _EXPLANATION),
        page.score,
        cards_of(LESSONS["correlation"], page),
        panes.text(links, css=_CSS),
    )
    return page


def _lesson_links() -> str:
    links = []
    for number, (name, lesson) in enumerate(LESSONS.items(), start=1):
        picture = f'<svg viewBox="0 0 160 72" aria-hidden="true">{lesson.thumbnail}</svg>'
        claim = f"<b>{number}. {escape(lesson.claim)}</b>"
        links.append(f'<a href="./{lesson_slug(name)}">{picture}{claim}</a>')
    return "".join(links)


def _page_links() -> str:
    return "".join(
        f'<a href="./{slug}"><b>{page.title}</b>{escape(page.summary)}</a>'
        for slug, page in PAGES.items()
    )
