"""The longer texts of the Your data page."""

from collections.abc import Callable
from html import escape

from isingviz.base.wording import listing
from isingviz.io.read.formats import READERS
from isingviz.validation.analysis import Analysis
from isingviz.views.framework import markup

_DRAFT_REASON = "This is a quick fit. A fuller one is on its way."


def file_formats() -> str:
    suffixes = listing(READERS, most=len(READERS))
    return (
        "<details><summary>Which files can be read?</summary>"
        f"Text such as .csv and .tsv, also compressed, and {suffixes}.</details>"
    )


def draft_text() -> str:
    return _answer("Not yet: this fit is provisional.") + markup.notes([("", _DRAFT_REASON)])


def trust_text(analysis: Analysis, worded: Callable[[str], str]) -> str:
    """The verdict, and then its grounds. `worded` calls options by their controls' labels."""
    said: set[str] = set()
    notes: list[markup.Note] = []
    if analysis.is_finished:
        verdict = analysis.verdict
        answer = verdict.answer
        said.update(verdict.reasons)
        notes.append(("", " ".join(verdict.reasons)))
        if verdict.advice:
            notes.append(("What to do.", " ".join(verdict.advice)))
    else:
        answer = "Not known yet: the checks are running."
    notes += markup.fit_notes(analysis.fit.notes)
    notes += [("", outcome) for outcome in analysis.outcomes]
    notes += markup.caveat_notes(caveat for caveat in analysis.fit.caveats if caveat not in said)
    return _answer(answer) + markup.notes((label, worded(text)) for label, text in notes)


def _answer(sentence: str) -> str:
    return f'<p class="answer">{escape(sentence)}</p>'
