"""The cards of the Your data page that show a fit and its checks."""

from collections.abc import Callable
from typing import Any

import panel as pn

from isingviz import plots
from isingviz.report import methods_paragraph, tables
from isingviz.views.framework import markup, panes
from isingviz.views.pages.your_data_files import FILES, File, Shown
from isingviz.views.pages.your_data_text import draft_text, trust_text

_PURPOSE_WIDTH = 90  # pixels, so that the rows of buttons start level


class ResultCards:
    """All that is hidden while there is no fit.

    Args:
        download: makes the button of a file.
    """

    def __init__(self, download: Callable[[File], Any]) -> None:
        self._plots = plots.ResultPlots()
        self._findings = panes.live_text(margin=0)
        self._edges = panes.live_text(margin=0)
        self._effects = panes.live_text(margin=0)
        self._groups = panes.live_text(margin=0)
        self._methods = panes.live_text(margin=0)
        check_cards = [panes.card(*figure) for figure in self._plots.checks]
        self._checks = panes.grid(check_cards, 4, narrowest=200, hideable=True)
        self._groups_card = panes.card(
            "The groups compared", "Each pair's coupling in each group.", self._groups
        )
        self._effects_card = panes.card(
            "Effects of groups and covariates", tables.EFFECTS_CAPTION, self._effects
        )
        downloads = [
            pn.FlexBox(_purpose(purpose), *map(download, files), align_items="center")
            for purpose, files in FILES.items()
        ]
        edges_card = panes.card("Every edge", "", self._edges)
        self.view = panes.column(
            panes.grid([panes.card(*figure) for figure in self._plots.main], 2),
            panes.grid([panes.card("Can I trust it?", "", self._findings)]),
            self._checks,
            panes.grid([edges_card, self._effects_card, self._groups_card]),
            panes.grid([panes.card("Take it away", "", *downloads, self._methods)]),
        )

    def draw(self, shown: Shown, worded: Callable[[str], str], *, is_draft: bool) -> None:
        """`worded` calls options by their controls' labels."""
        analysis = shown.analysis
        self._plots.show(analysis, all_couplings=shown.all_couplings)
        self._checks.visible = analysis.check is not None
        self._draw_tables(shown)
        if is_draft:
            self._findings.text = draft_text()
            self._methods.text = ""
        else:
            self._findings.text = trust_text(analysis, worded)
            self._methods.text = markup.notes([("Methods.", worded(methods_paragraph(analysis)))])

    def _draw_tables(self, shown: Shown) -> None:
        analysis = shown.analysis
        caption = tables.edges_caption(analysis, all_couplings=shown.all_couplings)
        edges = tables.edges(analysis, all_couplings=shown.all_couplings)
        self._edges.text = markup.caption(caption) + markup.with_scrolling_cue(edges)
        self._effects.text = markup.with_scrolling_cue(tables.effects(analysis))
        self._effects_card.visible = bool(self._effects.text)
        self._groups.text = markup.with_scrolling_cue(tables.comparison(analysis))
        self._groups_card.visible = analysis.comparison is not None


def _purpose(words: str) -> pn.pane.HTML:
    return panes.text(markup.caption(words), sizing_mode=None, width=_PURPOSE_WIDTH, margin=0)
