"""A lesson is a page cut down to one claim, with a question to answer before its plots show."""

import re
from functools import cache, partial
from typing import Any

import panel as pn

from isingviz.base.errors import InputError
from isingviz.base.wording import listing
from isingviz.plots import style
from isingviz.plots.results import Figure
from isingviz.report.frames import replaying_slider
from isingviz.report.standalone import captioned, figure_grid, standalone
from isingviz.views.framework import panes
from isingviz.views.framework.page import Page
from isingviz.views.framework.theme import PAGE_CSS
from isingviz.views.lessons.texts import LESSONS, Lesson
from isingviz.views.pages import PAGES

_NARROWEST_CARD = 220  # pixels
_MOST_ANSWERS = max(len(text.answers) for text in LESSONS.values())
_SHOW_CHOSEN_REPLY = "\n".join(
    f".lesson fieldset:has([value='{number}']:checked) .reply-{number} {{ display: block; }}"
    for number in range(_MOST_ANSWERS)
)
_CSS = f"""
.lesson {{ font-size: 15px; }}
.lesson h1 {{ font-size: 22px; margin-bottom: 2px; }}
.lesson fieldset {{
  border: 0; border-radius: 8px; background: {style.HIGHLIGHT}1a; margin: 8px 0 0;
}}
.lesson label {{ margin-right: 18px; white-space: nowrap; cursor: pointer; }}
.lesson .reply {{ display: none; margin-top: 4px; }}
{_SHOW_CHOSEN_REPLY}
"""


def lesson(name: str, **settings: Any) -> Page:
    """A lesson, as a page or a notebook widget.

    Args:
        name: a key of `LESSONS`.
        settings: the keys of its page's URL, in place of the lesson's own values.
    """
    text = _lesson_named(name)
    settings = {"controls": ",".join(text.controls), **text.settings, **settings}
    page = PAGES[text.page](**settings)
    page.slug = lesson_slug(name)
    page.title = text.claim

    links = panes.live_text(styles={"font-size": "15px"})

    def update_links() -> None:
        links.text = _onward_links(name, page.state.query())

    page.on_draw.append(update_links)
    update_links()
    page.arrange(
        panes.text(_opening(name), css=_CSS),
        panes.column(page.score, cards_of(text, page), styles={"filter": _veil(name)}),
        panes.text(f'<p class="lesson"><b>Try it.</b> {text.task}</p>', css=_CSS),
        links,
    )
    save = panes.download("Save as one HTML file", f"{name}.html", partial(_lesson_file, name))
    page.controls.append(pn.Row(save, margin=(12, 10)))
    return page


def lesson_html(name: str) -> str:
    """The lesson of this name as one file that needs no server.

    Its main slider replays a coarse grid of values.
    """
    text = _lesson_named(name)
    settings = {"controls": "none", **text.settings}
    page = PAGES[text.page](**settings)
    cards = [page.cards[title] for title in text.cards]
    figures = [Figure(card.title, card.caption, card.figure) for card in cards]
    slider = _main_slider(text, page, [card.figure for card in cards])

    script, holders = captioned([Figure("", "", slider), Figure("", "", page.score), *figures])
    slider_html, score_html, *figures_html = holders
    task = re.sub(r' href="\./[^"]*"', "", text.task)  # there is no app to link to
    body = (
        f"{_opening(name)}<br>{slider_html}"
        f'<div style="filter: {_veil(name)}">{score_html}{figure_grid(figures_html)}</div>'
        f"<p><b>Try it.</b> {task}</p>"
        '<p class="quiet">Simulated. The isingviz app has the other controls.</p>'
    )
    return standalone(text.claim, body + script, PAGE_CSS + _CSS)


def lesson_slug(name: str) -> str:
    return f"lesson-{name}"


def cards_of(text: Lesson, page: Page) -> pn.Column:
    """Those of the page's cards that the lesson shows, abreast."""
    cards = [page.cards[title] for title in text.cards]
    return panes.grid(cards, len(cards), narrowest=_NARROWEST_CARD)


def _lesson_named(name: str) -> Lesson:
    if name not in LESSONS:
        raise InputError(f"There is no lesson {name!r}; the lessons are {listing(LESSONS)}.")
    return LESSONS[name]


@cache
def _lesson_file(name: str) -> bytes:
    return lesson_html(name).encode()


def _main_slider(text: Lesson, page: Page, figures: list[Any]) -> Any:
    setting = text.controls[0]
    steps = {f"{value:,g}": partial(page.set, **{setting: value}) for value in text.grid}
    first = f"{page.state.values()[setting]:,g}"
    return replaying_slider(page.state.option(setting).label, [page.score, *figures], steps, first)


def _onward_links(name: str, query: str) -> str:
    """To the same state in the full page, and to the next lesson if there is one."""
    page = PAGES[LESSONS[name].page]
    links = [f'<a href="./{page.slug}?{query}">Open this in the full {page.title} page</a>']
    names = list(LESSONS)
    if name != names[-1]:
        following = names[names.index(name) + 1]
        links.append(f'Next: <a href="./{lesson_slug(following)}">{LESSONS[following].claim}</a>')
    return " · ".join(links)


def _veil(name: str) -> str:
    """A CSS filter that blurs the plots, until an answer sets the variable to "none"."""
    return f"var(--veil-{name}, blur(9px) opacity(.5))"


def _opening(name: str) -> str:
    """The claim and the question, as HTML that works by itself: served, in a notebook or saved."""
    text = LESSONS[name]
    lift_veil = f"document.documentElement.style.setProperty('--veil-{name}', 'none')"
    choices = ""
    replies = ""
    for number, (choice, reply) in enumerate(text.answers.items()):
        radio = f'<input type="radio" name="{name}" value="{number}" onchange="{lift_veil}">'
        choices += f"<label>{radio} {choice}</label> "
        replies += f'<p class="reply reply-{number}">{reply}</p>'
    question = f"<p><b>Predict, to see the plots.</b> {text.question}</p>"
    return (
        f'<div class="lesson"><h1>{text.claim}</h1><p>{text.introduction}</p>'
        f"<fieldset>{question}{choices}{replies}</fieldset></div>"
    )
