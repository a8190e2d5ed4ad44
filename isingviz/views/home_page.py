"""The home page: a live example, then the way to each lesson and page."""

from html import escape
from typing import Any

import numpy as np

from isingviz.core.samples import Samples
from isingviz.plots import style
from isingviz.views.framework import markup, panes
from isingviz.views.framework.page import Page
from isingviz.views.framework.runner import is_served
from isingviz.views.framework.theme import legible
from isingviz.views.lessons import excerpt
from isingviz.views.lessons.lesson import lesson_slug
from isingviz.views.lessons.texts import LESSONS
from isingviz.views.pages import GROUPS
from isingviz.views.pages.computing.reconstruct import Reconstruction
from isingviz.views.pages.reconstruct import Reconstruct

_GARDEN = {"family": "garden"}
_EXAMPLE = {"controls": "n_samples,beta", "animate": True, "n_samples": 500, **_GARDEN}
_HEADLINE = "The inverse Ising problem: who interacts with whom?"
_EXPLANATION = (
    "Given only records of yes and no, find which things act on each other directly, and how "
    "strongly: genes, neurons, symptoms, votes or qubits. Here it is a simulated garden. Change "
    "the number of samples, or β, which multiplies every coupling, and see what can be learned. "
    'Then take a lesson below, or <a href="./your_data">bring your own data</a>.'
)
_MODEL = (
    "A <b>spin</b> is a yes (green) or a no (white). A <b>coupling</b>, a line, pulls two spins "
    "to agree."
)
_SAMPLES = "A <b>sample</b> is every spin's value at one time. Here each is a simulated day."
_LEARNED = (
    "The <b>inverse</b> problem: from the samples alone, back to the couplings. "
    f"{markup.key(style.FALSE, 'false')} {markup.key(style.MISSED, 'missed', 'dashed')}"
)
_DAYS_SHOWN = 9
_SPINS_SHOWN = 5  # the garden's; a link may ask for a larger model
_NARROWEST_CARD = 240  # pixels
_DAYS_CSS = f"""
table {{ width: 100%; table-layout: fixed; }}
table th, table td {{ text-align: center; white-space: normal; padding: 3px 2px; }}
.yes {{ color: {legible(style.FOUND)}; font-weight: 600; }}
"""
_CSS = f"""
.doors {{
  display: grid; gap: 10px; grid-template-columns: repeat(auto-fit, minmax(145px, 1fr));
  margin: 4px 0 10px;
}}
.groups {{
  display: grid; gap: 0 10px; grid-template-columns: repeat(auto-fit, minmax(210px, 1fr));
}}
.groups .doors {{ grid-template-columns: 1fr; gap: 6px; }}
.door {{
  border: 1px solid {style.FAINT}; border-radius: 8px; padding: 8px 10px; color: inherit;
  text-decoration: none;
}}
a.door:hover, a.door:focus-visible {{
  border-color: {style.FOUND}; background: {style.FOUND}12;
}}
.door code {{ display: block; overflow-wrap: anywhere; }}
.doors b {{ display: block; font-weight: 600; }}
svg {{
  display: block; width: 100%; height: 62px; fill: none; stroke: {style.FOUND}; stroke-width: 2.5;
}}
circle {{ fill: {style.INK}; stroke: none; }}
.guide {{ stroke: {style.MISSED}; stroke-width: 1.2; }}
.best {{ fill: {style.HIGHLIGHT}; }}
.warm {{ fill: {style.POSITIVE}; }}
.cool {{ fill: {style.NEGATIVE}; }}
"""


def home(**settings: Any) -> Page:
    """The Reconstruct page cut down, above the links. `settings` are the keys of its URL."""
    page = Reconstruct(**_EXAMPLE | settings)
    page.slug = "home"
    page.title = "Home"
    score = panes.score_line()
    days = panes.live_text(css=_DAYS_CSS)

    def show(result: Reconstruction) -> None:
        score.text = markup.tiles([*excerpt.departures(page, _GARDEN), *_score(result)])
        days.text = _table_of_days(result.samples)

    excerpt.follow(page, show)
    cards = [
        panes.card("1. A hidden model", _MODEL, page.cards["True couplings"].figure),
        panes.card("2. What is observed", _SAMPLES, days),
        panes.card("3. What is learned", _LEARNED, page.cards["Inferred couplings"].figure),
    ]
    page.arrange(
        panes.text(f"<h1>{_HEADLINE}</h1><p>{excerpt.for_this_host(_EXPLANATION)}</p>"),
        score,
        panes.grid(cards, len(cards), narrowest=_NARROWEST_CARD),
        panes.text(_doors(), css=_CSS),
    )
    return page


def _score(result: Reconstruction) -> list[str]:
    pairs = result.inferred.pairs()
    source = f"from {result.samples.n_samples:,} simulated samples"
    items = [
        markup.tile(
            f"{pairs.found.sum()}", f"of {pairs.is_true.sum()} couplings found", style.FOUND
        ),
        markup.tile(f"{pairs.false.sum()}", "false", style.FALSE),
        markup.quiet_remark(source),
    ]
    return [*items, markup.provisional()] if result.is_draft else items


def _table_of_days(samples: Samples) -> str:
    """Some of the samples. They are drawn at random, since equal ones are kept as one row."""
    n_shown = min(_DAYS_SHOWN, samples.n_samples)
    days = np.random.default_rng(0).choice(samples.n_samples, n_shown, replace=False)
    rows = np.searchsorted(np.cumsum(samples.counts), days, side="right")
    names = samples.names[:_SPINS_SHOWN]
    html = "".join(f"<th>{escape(str(name))}</th>" for name in names)
    for spins in samples.spins[rows, :_SPINS_SHOWN]:
        cells = ('<td class="yes">yes</td>' if spin > 0 else "<td>no</td>" for spin in spins)
        html += f"</tr><tr>{''.join(cells)}"
    rest = markup.caption(f"{n_shown} of the {samples.n_samples:,} days")
    return f"<table><tr>{html}</tr></table>{rest}"


def _doors() -> str:
    groups = ""
    for group in GROUPS:
        doors = "".join(map(_page_door, group.pages))
        groups += f'<section><h3>{group.purpose}</h3><div class="doors">{doors}</div></section>'
    return (
        f'<h3>Start with a lesson</h3><div class="doors">{_lesson_doors()}</div>'
        f'<div class="groups">{groups}</div>'
    )


def _lesson_doors() -> str:
    html = ""
    for number, (name, lesson) in enumerate(LESSONS.items(), start=1):
        picture = f'<svg viewBox="0 0 160 72" aria-hidden="true">{lesson.thumbnail}</svg>'
        title = f"<b>{number}. {escape(lesson.title)}</b>"
        html += _door(picture + title, lesson_slug(name), f'lesson("{name}")')
    return html


def _page_door(page: type[Page]) -> str:
    return _door(f"<b>{page.title}</b>{escape(page.summary)}", page.slug, f"{page.__name__}()")


def _door(content: str, slug: str, call: str) -> str:
    """A link, or in a notebook the call that shows the same."""
    if is_served():
        return f'<a class="door" href="./{slug}">{content}</a>'
    return f'<div class="door">{content}<code>iv.views.{call}</code></div>'
