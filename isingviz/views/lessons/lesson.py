"""A lesson is a page cut down to one claim, with a question to answer before the plots are unveiled."""

from functools import cache, partial
from typing import Any

import panel as pn

from isingviz.base.errors import InputError
from isingviz.base.wording import listing
from isingviz.plots import style
from isingviz.plots.results import Figure
from isingviz.report.frames import replaying_slider
from isingviz.report.standalone import captioned, figure_grid, standalone
from isingviz.views.framework import markup
from isingviz.views.framework.page import Page
from isingviz.views.lessons.texts import LESSONS, Lesson
from isingviz.views.pages import PAGES

_CSS = f"""
.lesson {{ font-size: 15px; }}
.lesson h1 {{ font-size: 22px; margin-bottom: 2px; }}
.lesson fieldset {{ border: 0; border-radius: 8px; background: {style.HIGHLIGHT}1a; margin: 8px 0 0; }}
.lesson label {{ margin-right: 18px; white-space: nowrap; cursor: pointer; }}
.lesson .reply {{ display: none; margin-top: 4px; }}
{"".join(f".lesson fieldset:has([value='{k}']:checked) .reply-{k} {{ display: block; }}" for k in range(4))}
"""


def lesson(name: str, **settings: Any) -> Page:
    """One of `LESSONS`, as a page or a notebook widget."""
    text, names = _named(name), list(LESSONS)
    page = PAGES[text.page](**{"controls": ",".join(text.controls), **text.settings, **settings})
    page.slug, page.title = f"lesson-{name}", text.claim
    following = names[names.index(name) + 1 :][:1]
    links = markup.live_text(styles={"font-size": "15px"})

    def link() -> None:
        onward = "".join(
            f' · Next: <a href="./lesson-{other}">{LESSONS[other].claim}</a>' for other in following
        )
        full = f'<a href="./{text.page}?{page.state.query()}">Open this in the full {PAGES[text.page].title} page</a>'
        links.text = full + onward

    page.on_draw.append(link)
    link()
    veiled = pn.Column(
        page.score,
        markup.grid((page.cards[title] for title in text.cards), len(text.cards), narrowest=220),
        styles={"filter": _veil(name)},
        sizing_mode="stretch_width",
        margin=0,
    )
    task = markup.text(
        f'<p class="lesson"><b>Try it.</b> {text.task}</p>', stylesheets=[markup.CSS, _CSS]
    )
    page.arrange(markup.text(_opening(name), stylesheets=[markup.CSS, _CSS]), veiled, task, links)
    save = markup.download("Save as one HTML file", f"{name}.html", lambda: _saved(name))
    page.controls.append(pn.Row(save, margin=(12, 10)))
    return page


def lesson_html(name: str) -> str:
    """The lesson as one file that needs no server: its main slider replays a coarse grid of values."""
    text = _named(name)
    page, main = PAGES[text.page](controls="none", **text.settings), text.controls[0]
    cards = [page.cards[title] for title in text.cards]
    figures = [Figure(card.title, card.caption, card[1].object) for card in cards]
    steps = {f"{value:,g}": partial(page.set, **{main: value}) for value in text.grid}
    label = next(
        group.param[main].label
        for section in page.state.sections
        for group in section.groups
        if main in group.param
    )
    first = f"{page.state.values()[main]:,g}"
    slider = replaying_slider(
        label, [page.score, *(figure.layout for figure in figures)], steps, first
    )
    script, (sliding, score, *drawn) = captioned(
        [Figure("", "", slider), Figure("", "", page.score), *figures]
    )
    body = f'{_opening(name)}<br>{sliding}<div style="filter: {_veil(name)}">{score}{figure_grid(drawn)}</div>'
    note = f'<p><b>Try it.</b> {text.task}</p><p class="quiet">Simulated. The isingviz app has the other controls.</p>'
    return standalone(
        text.claim, body + note.replace(' href="./sample_size"', "") + script, markup.CSS + _CSS
    )


@cache
def _saved(name: str) -> bytes:
    return lesson_html(name).encode()


def _named(name: str) -> Lesson:
    if name not in LESSONS:
        raise InputError(f"There is no lesson {name!r}; the lessons are {listing(LESSONS)}.")
    return LESSONS[name]


def _veil(name: str) -> str:
    return f"var(--veil-{name}, blur(9px) opacity(.5))"


def _opening(name: str) -> str:
    """HTML that works by itself, served, in a notebook or saved."""
    text, lift = (
        LESSONS[name],
        f"document.documentElement.style.setProperty('--veil-{name}', 'none')",
    )
    choices = "".join(
        f'<label><input type="radio" name="{name}" value="{k}" onchange="{lift}"> {choice}</label> '
        for k, choice in enumerate(text.answers)
    )
    replies = "".join(
        f'<p class="reply reply-{k}">{reply}</p>' for k, reply in enumerate(text.answers.values())
    )
    question = f"<p><b>Predict, to see the plots.</b> {text.question}</p>"
    opening = f"<h1>{text.claim}</h1><p>{text.setting}</p>"
    return f'<div class="lesson">{opening}<fieldset>{question}{choices}{replies}</fieldset></div>'
