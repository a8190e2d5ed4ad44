"""The report: text, tables and live figures in one file that needs no network."""

import os
from collections.abc import Iterable
from html import escape

from isingviz.base.errors import InputError
from isingviz.base.wording import counted, with_options
from isingviz.io.files import atomic
from isingviz.io.suffixes import HTML
from isingviz.plots.look import Colours, Labels, Look
from isingviz.plots.results import ResultPlots
from isingviz.report import charts, readings, tables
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
    labels: Labels | None = None,
    colours: Colours | None = None,
) -> None:
    """Write the verdict, figures, tables and a methods paragraph as one HTML file.

    Args:
        analysis: what `iv.studies.analyse` gave.
        path: the file to write. It is replaced only once the report is complete.
        title: the report's heading.
        code: if given, it is shown as the way to repeat the analysis.
        all_couplings: draw and list the couplings that the data do not establish, too.
        labels: short names for some variables. Other long names are shortened, with a key.
        colours: a group for some variables, or "communities", by which to colour the network.
    """
    html = report_html(
        analysis,
        title=title,
        code=code,
        all_couplings=all_couplings,
        labels=labels,
        colours=colours,
    )
    with atomic(path, HTML) as temporary:
        temporary.write_text(html, "utf-8")


def report_html(
    analysis: Analysis,
    *,
    title: str = _DEFAULT_TITLE,
    code: str = "",
    all_couplings: bool = False,
    labels: Labels | None = None,
    colours: Colours | None = None,
) -> str:
    """The text that `write_report` writes, for the same arguments."""
    if not isinstance(analysis, Analysis):
        raise InputError("A report takes the result of iv.studies.analyse(fit, samples).")
    script, figures = _figures(analysis, all_couplings, Look(labels, colours))
    samples = analysis.samples
    sections = {
        "Can I trust it?": _verdict(analysis.verdict) + _paragraphs(analysis.outcomes),
        "Caveats": _paragraphs(analysis.fit.caveats),
        "Result": _paragraphs(analysis.fit.notes) + figures["main"],
        "Key to the names": tables.key(analysis, labels=labels),
        f"{analysis.noun.capitalize()}s": _edges(analysis, all_couplings, labels),
        "Centrality": _centrality(analysis, figures, labels),
        "Which differences are more than chance?": _differences(analysis, figures, labels),
        "Effects of groups and covariates": _effects(analysis, labels),
        "Model check": figures["checks"],
        "The groups compared": _comparison(analysis, figures, labels),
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


def _edges(analysis: Analysis, all_couplings: bool, labels: Labels | None) -> str:
    caption = tables.edges_caption(analysis, all_couplings=all_couplings)
    return _under(caption, tables.edges(analysis, all_couplings=all_couplings, labels=labels))


def _centrality(analysis: Analysis, figures: dict[str, str], labels: Labels | None) -> str:
    table = _under(readings.centrality_table(analysis), tables.centrality(analysis, labels=labels))
    findings = _paragraphs([readings.on_the_communities(analysis)])
    return findings + figures["centrality"] + table + figures["stability"]


def _differences(analysis: Analysis, figures: dict[str, str], labels: Labels | None) -> str:
    table = tables.differences(analysis, labels=labels)
    return figures["differences"] + _under(readings.DIFFERENCES_TABLE, table)


def _effects(analysis: Analysis, labels: Labels | None) -> str:
    return _under(tables.EFFECTS_CAPTION, tables.effects(analysis, labels=labels))


def _comparison(analysis: Analysis, figures: dict[str, str], labels: Labels | None) -> str:
    if analysis.comparison is None:
        return ""
    table = _under(readings.COMPARISON_TABLE, tables.comparison(analysis, labels=labels))
    return figures["comparison"] + table


def _under(caption: str, table: str) -> str:
    return f'<p class="quiet">{escape(caption, quote=False)}</p>{table}' if table else ""


def _figures(analysis: Analysis, all_couplings: bool, look: Look) -> tuple[str, dict[str, str]]:
    """The script that draws all figures, and the HTML of those of each part of the report."""
    plots = ResultPlots(pairs_only=analysis.is_pairwise)
    plots.show(analysis, all_couplings=all_couplings, look=look)
    parts = {"main": plots.main, "checks": [] if analysis.check is None else plots.checks}
    parts |= charts.by_part(analysis, look.labels)
    script, holders = captioned([figure for part in parts.values() for figure in part])
    in_turn = iter(holders)
    grids = {name: figure_grid([next(in_turn) for _ in part]) for name, part in parts.items()}
    return script, grids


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
