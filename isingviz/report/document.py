"""The report: text, tables and live figures in one file that needs no network."""

import os
from collections.abc import Iterable
from html import escape

from isingviz.base.errors import InputError
from isingviz.base.wording import counted, with_options
from isingviz.io.files import atomic
from isingviz.plots.results import ResultPlots
from isingviz.report import tables
from isingviz.report.methods import methods_paragraph
from isingviz.report.standalone import captioned, figure_grid, standalone
from isingviz.validation.analysis import Analysis
from isingviz.validation.verdict import Verdict

_DEFAULT_TITLE = "An Ising model of the data"


def write_report(
    analysis: Analysis,
    path: str | os.PathLike[str],
    *,
    title: str = _DEFAULT_TITLE,
    code: str = "",
    all_couplings: bool = False,
) -> None:
    """Write the verdict, figures, tables and a methods paragraph as one HTML file.

    Args:
        analysis: what `iv.studies.analyse` gave.
        path: the file to write. It is replaced only once the report is complete.
        title: the report's heading.
        code: if given, it is shown as the way to repeat the analysis.
        all_couplings: draw and list the couplings that the data do not establish, too.
    """
    html = report_html(analysis, title=title, code=code, all_couplings=all_couplings)
    with atomic(path) as temporary:
        temporary.write_text(html, "utf-8")


def report_html(
    analysis: Analysis, *, title: str = _DEFAULT_TITLE, code: str = "", all_couplings: bool = False
) -> str:
    """The text that `write_report` writes, for the same arguments."""
    if not isinstance(analysis, Analysis):
        raise InputError("A report takes the result of iv.studies.analyse(fit, samples).")
    script, main_figures, check_figures = _figures(analysis, all_couplings)
    samples = analysis.samples
    sections = {
        "Can I trust it?": _verdict(analysis.verdict) + _paragraphs(analysis.outcomes),
        "Caveats": _paragraphs(analysis.fit.caveats),
        "Result": _paragraphs(analysis.fit.notes) + figure_grid(main_figures),
        f"{analysis.noun.capitalize()}s": _edges(analysis, all_couplings),
        "Effects of groups and covariates": _effects(analysis),
        "Model check": figure_grid(check_figures),
        "The groups compared": tables.comparison(analysis),
        "The data, as understood": _paragraphs(samples.notes) + tables.preview(samples),
        "Methods": _paragraphs([methods_paragraph(analysis)]),
        "To repeat this": f"<pre>{escape(code)}</pre>" if code else "",
    }
    parts = [f"<h1>{escape(title)}</h1>", f'<p class="quiet">{_headline(analysis)}</p>']
    parts += [f"<h2>{heading}</h2>{content}" for heading, content in sections.items() if content]
    return standalone(title, "".join(parts) + script)


def _verdict(verdict: Verdict) -> str:
    html = f"<p><b>{escape(verdict.answer)}</b> {_html(' '.join(verdict.reasons))}</p>"
    if verdict.advice:
        html += f"<p><b>What to do.</b> {_html(' '.join(verdict.advice))}</p>"
    return html


def _edges(analysis: Analysis, all_couplings: bool) -> str:
    caption = tables.edges_caption(analysis, all_couplings=all_couplings)
    table = tables.edges(analysis, all_couplings=all_couplings)
    return f'<p class="quiet">{escape(caption)}</p>{table}'


def _effects(analysis: Analysis) -> str:
    table = tables.effects(analysis)
    return f'<p class="quiet">{tables.EFFECTS_CAPTION}</p>{table}' if table else ""


def _figures(analysis: Analysis, all_couplings: bool) -> tuple[str, list[str], list[str]]:
    """The script that draws all figures, then the HTML of the main ones and of the check's."""
    plots = ResultPlots(pairs_only=analysis.is_pairwise)
    plots.show(analysis, all_couplings=all_couplings)
    checks = [] if analysis.check is None else plots.checks
    script, holders = captioned([*plots.main, *checks])
    return script, holders[: len(plots.main)], holders[len(plots.main) :]


def _headline(analysis: Analysis) -> str:
    samples = analysis.samples
    n_larger = len(analysis.couplings.larger().members)
    found = counted(len(analysis.edges) - n_larger, "edge")
    if n_larger:
        found += f" and {counted(n_larger, 'larger term')}"
    return f"{samples.n_samples:,} samples of {samples.n_spins:,} variables; {found}"


def _paragraphs(sentences: Iterable[str]) -> str:
    return "".join(f"<p>{_html(sentence)}</p>" for sentence in sentences)


def _html(text: str) -> str:
    return with_options(escape(text), "<code>{}</code>".format)
