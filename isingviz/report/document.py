"""The report: text, tables and live figures in one file that needs no network."""

import os
from collections.abc import Iterable
from html import escape

from isingviz.io.files import atomic
from isingviz.plots import ResultPlots
from isingviz.report import tables
from isingviz.report.methods import methods_paragraph
from isingviz.report.standalone import captioned, figure_grid, standalone
from isingviz.validation.analysis import Analysis


def report_html(
    analysis: Analysis, *, title: str = "An Ising model of the data", code: str = ""
) -> str:
    """`code`, if given, is shown as the way to repeat the analysis."""
    plots, samples, fit = ResultPlots(), analysis.samples, analysis.fit
    plots.show(analysis)
    figures = plots.main + plots.checks * bool(analysis.check)
    script, drawn = captioned(figures)
    sections = {
        "Result": _sentences(analysis.findings) + figure_grid(drawn[:2]),
        "Caveats": _sentences(fit.caveats),
        "Edges": tables.edges(analysis),
        "Model check": figure_grid(drawn[2:]),
        "The groups compared": tables.comparison(analysis),
        "The data, as understood": _sentences(samples.notes) + tables.preview(samples),
        "Methods": _sentences([methods_paragraph(analysis)]),
        "To repeat this": code and f"<pre>{escape(code)}</pre>",
    }
    body = "".join(
        f"<h2>{heading}</h2>{content}" for heading, content in sections.items() if content
    )
    size = (
        f"{samples.n_samples:,} samples of {samples.n_spins:,} variables; {len(fit.edges):,} edges"
    )
    return standalone(title, f'<h1>{escape(title)}</h1><p class="quiet">{size}</p>{body}{script}')


def write_report(analysis: Analysis, path: str | os.PathLike[str], **options: str) -> None:
    """`options` are those of `report_html`."""
    with atomic(path) as temporary:
        temporary.write_text(report_html(analysis, **options), "utf-8")


def _sentences(sentences: Iterable[str]) -> str:
    return "".join(f"<p>{escape(sentence)}</p>" for sentence in sentences)
