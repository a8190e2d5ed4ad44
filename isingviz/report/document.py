"""The report: text, tables and live figures in one file that needs no network."""

import os
from collections.abc import Iterable
from html import escape

from bokeh.embed import components
from bokeh.resources import Resources

from isingviz.io.files import atomic
from isingviz.plots import ResultPlots
from isingviz.report import tables
from isingviz.report.methods import methods_paragraph
from isingviz.studies import Analysis

_CSS = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1d2329; max-width: 1040px; margin: 32px auto; padding: 0 20px; }
h1 { font-weight: 500; margin-bottom: 0; overflow-wrap: anywhere; }
h2 { font-size: 18px; margin-top: 28px; }
figure { margin: 0; min-width: 0; }
figcaption, .quiet { color: #5d6570; font-size: 13px; }
.figures { display: grid; gap: 16px; grid-template-columns: repeat(auto-fit, minmax(230px, 1fr)); }
pre { background: #f3f4f6; padding: 12px; white-space: pre-wrap; }
.scroll { max-height: none !important; }
"""


def report_html(analysis: Analysis, *, title: str = "An Ising model of the data", code: str = "") -> str:
    """`code`, if given, is shown as the way to repeat the analysis."""
    plots, samples, fit = ResultPlots(), analysis.samples, analysis.fit
    plots.show(analysis)
    figures = plots.main + plots.checks * bool(analysis.check)
    script, holders = components([figure.layout for figure in figures])
    drawn = [
        f"<figure>{holder}<figcaption><b>{figure.title}.</b> {figure.caption}</figcaption></figure>"
        for figure, holder in zip(figures, holders, strict=True)
    ]
    sections = {
        "Result": _sentences(analysis.findings) + _grid(drawn[:2]),
        "Caveats": _sentences(fit.caveats),
        "Edges": tables.edges(analysis),
        "Model check": _grid(drawn[2:]),
        "The groups compared": tables.comparison(analysis),
        "The data, as understood": _sentences(samples.notes) + tables.preview(samples),
        "Methods": _sentences([methods_paragraph(analysis)]),
        "To repeat this": code and f"<pre>{escape(code)}</pre>",
    }
    bokeh = Resources("inline", components=["bokeh", "bokeh-widgets"]).render_js()
    size = f"{samples.n_samples:,} samples of {samples.n_spins:,} variables; {len(fit.edges):,} edges"
    return (
        f'<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><title>{escape(title)}</title>'
        f'<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">'
        f"<style>{tables.TABLE_CSS}{_CSS}</style>{bokeh}"
        f'</head><body><h1>{escape(title)}</h1><p class="quiet">{size}</p>'
        + "".join(f"<h2>{heading}</h2>{body}" for heading, body in sections.items() if body)
        + f"{script}</body></html>"
    )


def write_report(analysis: Analysis, path: str | os.PathLike[str], **options: str) -> None:
    """`options` are those of `report_html`."""
    with atomic(path) as temporary:
        temporary.write_text(report_html(analysis, **options), "utf-8")


def _sentences(sentences: Iterable[str]) -> str:
    return "".join(f"<p>{escape(sentence)}</p>" for sentence in sentences)


def _grid(figures: list[str]) -> str:
    return f'<div class="figures">{"".join(figures)}</div>' * bool(figures)
