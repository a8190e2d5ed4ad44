"""The cards of the Your data page that show a fit and its checks."""

from collections.abc import Callable
from html import escape
from typing import Any

import panel as pn
from bokeh.layouts import column

from isingviz import plots
from isingviz.plots.backends import bokeh_figure
from isingviz.plots.saving import with_save_buttons
from isingviz.report import chart_kinds, methods_paragraph, readings, tables
from isingviz.report.chart_kinds import ChartKind
from isingviz.views.framework import markup, panes
from isingviz.views.pages.your_data_files import Shown
from isingviz.views.pages.your_data_text import draft_text, trust_text

# The least widths of charts, in pixels. On a narrower screen they scroll sideways.
_NARROW = 420
_WIDE = 640


class _TableCard:
    """It is hidden while it has no table."""

    def __init__(self, title: str, css: str = "") -> None:
        self._text = panes.live_text(css=css, margin=0)
        self.view = panes.card(title, "", self._text)

    def show(self, caption: str, table: str) -> None:
        """The caption is plain text."""
        whole = markup.caption(escape(caption, quote=False)) + markup.with_scrolling_cue(table)
        self._text.text = whole if table else ""
        self.view.visible = bool(table)


class _ChartCard:
    """A chart is slow to make, so it waits for the end of the analysis, and is then kept."""

    def __init__(self, kind: ChartKind, narrowest: int) -> None:
        self._kind = kind
        self._narrowest = narrowest
        self._drawn: Shown | None = None
        self._place = column(
            sizing_mode="stretch_width", styles={"overflow": "auto hidden"}, css_classes=["scroll"]
        )
        cue = panes.text(
            markup.caption("↔ Scroll sideways for more."),
            css=f"@container (min-width: {narrowest}px) {{ p {{ display: none; }} }}",
            styles={"container-type": "inline-size"},
        )
        saveable = with_save_buttons(self._place, kind.title)
        self.view = panes.card(kind.title, kind.caption, cue, saveable)

    def show(self, shown: Shown) -> None:
        analysis = shown.analysis
        labels = shown.look.labels
        drawn = self._drawn
        if drawn is not None and drawn.analysis is analysis and drawn.look.labels == labels:
            return
        figures = []
        if analysis.is_finished and self._kind.is_in(analysis):
            figure = bokeh_figure(self._kind.draw(analysis, labels=labels, for_print=False))
            figure.min_width = self._narrowest
            figures.append(figure)
        self._place.children = figures
        self.view.visible = bool(figures)
        self._drawn = shown


class ResultCards:
    """All that is hidden while there is no fit.

    Args:
        downloads: what goes into the card "Take it away".
    """

    def __init__(self, downloads: Any) -> None:
        self._plots = plots.ResultPlots()
        self._findings = panes.live_text(margin=0)
        self._methods = panes.live_text(margin=0)
        check_cards = [panes.card(*figure) for figure in self._plots.checks]
        self._checks = panes.grid(check_cards, 4, narrowest=200, hideable=True)
        self._charts: list[_ChartCard] = []
        self._edges = _TableCard("Every edge")
        self._key = _TableCard("Key to the names", css=".key { display: contents; }")
        self._centrality = _TableCard("Every variable")
        self._differences = _TableCard("Which variables differ")
        self._effects = _TableCard("Effects of groups and covariates")
        self._groups = _TableCard("The groups compared")
        self.view = panes.column(
            panes.grid([panes.card(*figure) for figure in self._plots.main], 2),
            panes.grid([panes.card("Can I trust it?", "", self._findings)]),
            self._checks,
            panes.grid([panes.card("Take it away", "", downloads)]),
            _abreast(self._chart(chart_kinds.CENTRALITY, _WIDE), self._centrality.view, columns=1),
            _abreast(self._chart(chart_kinds.STABILITY, _WIDE), self._differences.view, columns=1),
            _abreast(
                self._chart(chart_kinds.DIFFERENCES), self._chart(chart_kinds.EDGE_DIFFERENCES)
            ),
            _abreast(self._chart(chart_kinds.COMPARISON), self._groups.view),
            _abreast(self._edges.view, self._effects.view, self._key.view, columns=1),
            panes.grid([panes.card("Methods, for a paper", "", self._methods)]),
        )

    def draw(self, shown: Shown, worded: Callable[[str], str], *, is_draft: bool) -> None:
        """`worded` calls options by their controls' labels."""
        analysis = shown.analysis
        self._checks.visible = analysis.check is not None
        for chart in self._charts:
            chart.show(shown)
        self._draw_tables(shown)
        if is_draft:
            self._findings.text = draft_text()
            self._methods.text = ""
        else:
            self._findings.text = trust_text(analysis, worded)
            self._methods.text = markup.notes([("", worded(methods_paragraph(analysis)))])
        self._plots.show(analysis, all_couplings=shown.all_couplings, look=shown.look)

    def _chart(self, kind: ChartKind, narrowest: int = _NARROW) -> panes.Card:
        self._charts.append(_ChartCard(kind, narrowest))
        return self._charts[-1].view

    def _draw_tables(self, shown: Shown) -> None:
        analysis = shown.analysis
        labels = shown.look.labels
        self._edges.show(
            tables.edges_caption(analysis, all_couplings=shown.all_couplings),
            tables.edges(analysis, all_couplings=shown.all_couplings, labels=labels),
        )
        self._key.show("", tables.key(analysis, labels=labels))
        self._centrality.show(
            f"{readings.on_the_communities(analysis)} {readings.centrality_table(analysis)}",
            tables.centrality(analysis, labels=labels),
        )
        differences = tables.differences(analysis, labels=labels)
        self._differences.show(readings.DIFFERENCES_TABLE, differences)
        self._effects.show(tables.EFFECTS_CAPTION, tables.effects(analysis, labels=labels))
        self._groups.show(readings.COMPARISON_TABLE, tables.comparison(analysis, labels=labels))


def _abreast(*cards: panes.Card, columns: int = 2) -> pn.Column:
    """A grid that takes no room while all its cards are hidden."""
    grid = panes.grid(cards, columns, hideable=True)

    def follow(*_: object) -> None:
        grid.visible = any(card.visible for card in cards)

    for card in cards:
        card.param.watch(follow, "visible")
    return grid
