"""A lesson is a page cut down to one claim, with a question to answer before its plots show."""

from functools import cache, partial
from html import escape
from itertools import pairwise
from typing import Any

import panel as pn

from isingviz.base.errors import InputError
from isingviz.base.wording import listing
from isingviz.plots import style
from isingviz.plots.results import Figure
from isingviz.report.frames import replaying_slider
from isingviz.report.standalone import captioned, figure_grid, standalone
from isingviz.views.framework import markup, panes
from isingviz.views.framework.page import Page
from isingviz.views.framework.runner import is_served
from isingviz.views.framework.theme import PAGE_CSS
from isingviz.views.lessons import excerpt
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
.lesson label {{ display: inline-block; margin-right: 18px; padding: 3px 0; cursor: pointer; }}
.lesson .reply {{ display: none; margin-top: 4px; }}
.main-slider {{ position: sticky; top: 0; z-index: 2; padding: 8px 0; background: Canvas; }}
{_SHOW_CHOSEN_REPLY}
"""


class _Parts:
    """What a served and a saved lesson both show of a page, kept in step with it."""

    def __init__(self, text: Lesson, settings: dict[str, Any]) -> None:
        self._text = text
        self.page = PAGES[text.page](**settings)
        self.cards = [excerpt.recaptioned(self.page, *card) for card in text.cards.items()]
        for card in self.cards:
            card.figure.styles = {"visibility": "visible"}  # through the veil
        self.score = panes.score_line()
        self.caveats = panes.live_text()
        excerpt.follow(self.page, self._show)

    def _show(self, result: Any) -> None:
        page = self.page
        finding = self._text.finding(result, page.state.display_values())
        notices = excerpt.departures(page, self._text.assumed())
        self.score.text = markup.tiles([*notices, *finding.items])
        self.caveats.text = markup.notes(markup.caveat_notes(map(page.worded, finding.caveats)))


def lesson(name: str, **settings: Any) -> Page:
    """A lesson, as a page or a notebook widget.

    Args:
        name: a key of `LESSONS`.
        settings: the keys of its page's URL, in place of the lesson's own values.
    """
    text = _lesson_named(name)
    parts = _Parts(text, {"controls": ",".join(text.controls), **text.settings, **settings})
    page = parts.page
    page.slug = lesson_slug(name)
    page.title = text.title

    onward = panes.live_text(styles={"font-size": "15px"})
    write_onward = _onward_links if is_served() else _onward_code

    def update_onward() -> None:
        onward.text = write_onward(name, page)

    page.on_draw.append(update_onward)
    update_onward()
    task = excerpt.for_this_host(_task(f"{text.task} {text.further}"))
    veiled = panes.column(
        panes.text(task, css=_CSS),
        parts.score,
        panes.grid(parts.cards, len(parts.cards), narrowest=_NARROWEST_CARD),
        parts.caveats,
        styles=_veil(name),
    )
    page.arrange(panes.text(_opening(name), css=_CSS), veiled, onward)
    save = panes.download("Save as one HTML file", f"{name}.html", partial(_lesson_file, name))
    page.controls.append(pn.Row(save, margin=(12, 10)))
    return page


def lesson_html(name: str) -> str:
    """The lesson of this name as one file that needs no server.

    Its main slider replays a coarse grid of values.
    """
    text = _lesson_named(name)
    parts = _Parts(text, {"controls": "none", **text.settings})
    figures = [Figure(card.title, card.caption, card.figure) for card in parts.cards]
    for card in parts.cards:
        card.figure._event_callbacks.clear()  # they need a server, and Bokeh would warn of that
    live_texts = [parts.score, parts.caveats]
    slider = _main_slider(text, parts.page, [*live_texts, *(each.layout for each in figures)])

    uncaptioned = [Figure("", "", each) for each in (slider, *live_texts)]
    script, holders = captioned([*uncaptioned, *figures])
    slider_html, score_html, caveats_html, *figures_html = holders
    veiled = (
        f'{_task(text.task)}<div class="main-slider">{slider_html}</div>'
        f"{score_html}{figure_grid(figures_html)}{caveats_html}"
    )
    veil = "; ".join(f"{key}: {value}" for key, value in _veil(name).items())
    body = (
        f'{_opening(name)}<br><div style="{veil}">{veiled}</div>'
        '<p class="quiet">Simulated. The isingviz app has this lesson with more controls.</p>'
    )
    return standalone(text.title, body + script, PAGE_CSS + _CSS)


def lesson_slug(name: str) -> str:
    return f"lesson-{name}"


def _lesson_named(name: str) -> Lesson:
    if name not in LESSONS:
        raise InputError(f"There is no lesson {name!r}; the lessons are {listing(LESSONS)}.")
    return LESSONS[name]


@cache
def _lesson_file(name: str) -> bytes:
    return lesson_html(name).encode()


def _main_slider(text: Lesson, page: Page, changing: list[Any]) -> Any:
    setting = text.controls[0]
    steps = {f"{value:,g}": partial(page.set, **{setting: value}) for value in text.grid}
    first = f"{page.state.values()[setting]:,g}"
    return replaying_slider(page.state.option(setting).label, changing, steps, first)


def _following(name: str) -> str | None:
    return dict(pairwise(LESSONS)).get(name)


def _onward_links(name: str, page: Page) -> str:
    """To the same state in the full page, and to the next lesson if there is one."""
    full = PAGES[LESSONS[name].page]
    address = escape(f"./{full.slug}?{page.state.query()}")
    links = [f'<a href="{address}">Open this in the full {full.title} page</a>']
    if following := _following(name):
        links.append(f'Next: <a href="./{lesson_slug(following)}">{LESSONS[following].title}</a>')
    return " · ".join(links)


def _onward_code(name: str, page: Page) -> str:
    """In a notebook, the way on is another cell."""
    html = f"<p>For the full page in this state:</p>{markup.copyable(page.python())}"
    if following := _following(name):
        html += f'<p>Next: <code>iv.views.lesson("{following}")</code></p>'
    return html


def _task(html: str) -> str:
    return f'<p class="lesson task"><b>Try it.</b> {html}</p>'


def _veil(name: str) -> dict[str, str]:
    """Styles that blur the plots and hide all words, from a screen reader too, until an answer."""
    return {
        "filter": f"var(--veil-{name}, blur(16px) opacity(.35))",
        "visibility": f"var(--words-{name}, hidden)",
    }


def _opening(name: str) -> str:
    """The title and the question, as HTML that works by itself: served, in a notebook or saved."""
    text = LESSONS[name]
    lifted = f"--veil-{name}: none; --words-{name}: visible"
    lift_veil = f"document.documentElement.style.cssText += '{lifted}'"
    choices = ""
    replies = ""
    for number, (choice, reply) in enumerate(text.answers.items()):
        radio = f'<input type="radio" name="{name}" value="{number}" onchange="{lift_veil}">'
        choices += f"<label>{radio} {choice}</label> "
        replies += f'<p class="reply reply-{number}">{reply} <b>{text.claim}.</b></p>'
    question = f"<p><b>Predict, to see the plots.</b> {text.question}</p>"
    return (
        f'<div class="lesson"><h1>{text.title}</h1><p>{text.introduction}</p>'
        f"<fieldset>{question}{choices}{replies}</fieldset></div>"
    )
