"""The home page: a live example, then the way to each lesson and page."""

from html import escape
from typing import Any

from isingviz.plots import style
from isingviz.views.framework import markup
from isingviz.views.framework.page import Page
from isingviz.views.lessons.texts import LESSONS
from isingviz.views.pages import PAGES
from isingviz.views.pages.reconstruct import Reconstruct

_CSS = f"""
.doors {{ display: grid; gap: 10px; grid-template-columns: repeat(auto-fit, minmax(145px, 1fr)); margin: 4px 0 10px; }}
.doors a {{ border: 1px solid {style.FAINT}; border-radius: 8px; padding: 8px 10px; }}
.doors a {{ color: inherit; text-decoration: none; }}
.doors a:hover, .doors a:focus-visible {{ border-color: {style.FOUND}; background: {style.FOUND}12; }}
.doors b {{ display: block; font-weight: 600; }}
svg {{ display: block; width: 100%; height: 62px; fill: none; stroke: {style.FOUND}; stroke-width: 2.5; }}
circle {{ fill: {style.INK}; stroke: none; }}
.false {{ stroke: {style.FALSE}; }} .guide {{ stroke: {style.MISSED}; stroke-width: 1.2; }}
.best {{ fill: {style.HIGHLIGHT}; }} .warm {{ fill: {style.POSITIVE}; }} .cool {{ fill: {style.NEGATIVE}; }}
"""


def home(**settings: Any) -> Page:
    page = Reconstruct(**{"controls": "family,beta,n_samples", "size": 36, **settings})
    page.slug, page.title = "home", "Home"
    lessons = "".join(
        f'<a href="./lesson-{name}"><svg viewBox="0 0 160 72" aria-hidden="true">{text.thumbnail}</svg>'
        f"<b>{number}. {escape(text.claim)}</b></a>"
        for number, (name, text) in enumerate(LESSONS.items(), 1)
    )
    pages = "".join(
        f'<a href="./{slug}"><b>{each.title}</b>{escape(each.summary)}</a>'
        for slug, each in PAGES.items()
    )
    doors = f'<h3>Lessons</h3><div class="doors">{lessons}</div><h3>The workbench</h3><div class="doors">{pages}</div>'
    explanation = (
        "This model is simulated, and learned back from its samples as you move the sliders. "
        'Take a lesson below, or <a href="./your_data">bring your own data</a>.'
    )
    page.arrange(
        markup.introduction("From binary samples to who interacts with whom", explanation),
        page.score,
        markup.grid(
            (page.cards[title] for title in LESSONS["correlation"].cards), 3, narrowest=220
        ),
        markup.text(doors, stylesheets=[markup.CSS, _CSS]),
    )
    return page
