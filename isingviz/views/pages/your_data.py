"""The Your data page: from a file to a result fit to publish."""

from collections.abc import Iterator
from functools import partial
from types import MappingProxyType
from typing import Any, NamedTuple

import panel as pn

from isingviz import plots
from isingviz.base.errors import InputError
from isingviz.core.fit import Fit
from isingviz.core.samples import Samples
from isingviz.inference.method import DEFAULT_METHOD
from isingviz.io.files import written
from isingviz.io.write.formats import write_model, write_table
from isingviz.io.write.tables import with_weak_couplings
from isingviz.report import methods_paragraph, report_html, tables
from isingviz.validation.analysis import Analysis
from isingviz.views.framework import markup, panes
from isingviz.views.framework.method_section import MethodSection, methods_for_unknown_graph
from isingviz.views.framework.page import Page
from isingviz.views.framework.sections import Section, WeakCouplingSettings
from isingviz.views.pages.computing.your_data import (
    DataInputs,
    DataResult,
    TrustSettings,
    compute,
)
from isingviz.views.pages.data_source import DataSource
from isingviz.views.pages.reading_controls import ReadingControls
from isingviz.views.pages.your_data_text import draft_text, trust_text


class _FitFile(NamedTuple):
    label: str
    name: str
    format: str
    pairs_only: bool = False


_FIT_FILES = [
    _FitFile("All terms", "terms.csv", "table"),
    _FitFile("Whole fit", "fit.json", "json"),
    _FitFile("GraphML", "network.graphml", "graphml", pairs_only=True),
    _FitFile("LANL matrix", "matrix.csv", "lanl", pairs_only=True),
    _FitFile("dimod BQM", "bqm.json", "bqm", pairs_only=True),
]
_NOTHING_TO_SAVE = "There is no fit to save yet."


class YourData(Page):
    """Fits an upload, an example or the given samples, and judges the fit.

    Args:
        samples: the user's, in any form that `learn` takes.
        settings: the keys of the page's URL.

    Attributes:
        samples, fit, analysis: those that are shown.
    """

    slug = "your_data"
    title = "Your data"
    summary = "From your file to a figure and a report."
    compute = staticmethod(compute)

    def __init__(self, samples: Any = None, **settings: Any) -> None:
        super().__init__()
        self._given = None if samples is None else Samples.of(samples)
        self.samples: Samples | None = self._given
        self.fit: Fit | None = None
        self.analysis: Analysis | None = None
        self._result: DataResult | None = None

        self._reading = ReadingControls(self.recompute)
        self._source = DataSource(self._reading, self.recompute)
        self._method_menu = MethodSection(methods_for_unknown_graph(), DEFAULT_METHOD)

        self._showing = WeakCouplingSettings()
        self._plots = plots.ResultPlots()
        self._preview = panes.live_text(margin=0)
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
        self._fitted = self._fitted_content()
        self.start(self._sections(), self._content(), settings)
        if self._given is not None:
            self._method_menu.offer_for(self._given, self.worded)

    def inputs(self) -> DataInputs:
        return DataInputs(
            given=self._given,
            upload=self._source.upload,
            reading=MappingProxyType(self._reading.arguments()),
            previewed=self.samples,
        )

    def unsaved(self) -> str:
        if self._source.upload is not None:
            return "your file, or how to read it"
        return "your choices under “Reading”" if self._reading.is_edited else ""

    def copy(self) -> "YourData":
        return YourData(self._given, **self.state.values())

    def python(self) -> str:
        return "" if self._result is None else self._code_of(self._result)

    def explain(self, error: Exception) -> str:
        """An error takes the place of the results, and marks the control that would answer it."""
        self._reading.point_at(error)
        self._keep(None)
        self._fitted.visible = False
        self._preview.text = ""
        self.score.text = ""
        return super().explain(error)

    def draw(self, result: DataResult) -> None:
        self._keep(result)
        self._reading.offer("group", result.columns)
        self._draw_samples(result.source, result.samples)
        items = [
            markup.tile(f"{result.samples.n_samples:,}", "samples"),
            markup.tile(f"{result.samples.n_spins:,}", "variables"),
        ]
        self._fitted.visible = result.analysis is not None
        if result.analysis is not None:
            self._draw_analysis(result.analysis)
            self._draw_trust(result.analysis, is_draft=result.is_draft)
            items.extend(markup.coupling_tiles(result.analysis.fit.network))
        if result.is_draft:
            items.append(markup.provisional())
        self.score.text = markup.tiles(items)

    def _keep(self, result: DataResult | None) -> None:
        self._result = result
        self.samples = None if result is None else result.samples
        self.analysis = None if result is None else result.analysis
        self.fit = None if self.analysis is None else self.analysis.fit

    def _draw_samples(self, source: str, samples: Samples) -> None:
        self._reading.point_at(None)
        self._method_menu.offer_for(samples, self.worded)
        notes = [("Source:", source)]
        for sentence in (*samples.notes, *samples.caveats):
            notes.append(("", self.worded(sentence)))
        self._preview.text = markup.notes(notes, inline=True) + tables.preview(samples)

    def _draw_analysis(self, analysis: Analysis) -> None:
        all_couplings = self._showing.all_couplings
        self._plots.show(analysis, all_couplings=all_couplings)
        caption = markup.caption(tables.edges_caption(analysis, all_couplings=all_couplings))
        edges = tables.edges(analysis, all_couplings=all_couplings)
        self._edges.text = caption + markup.with_scrolling_cue(edges)
        self._effects.text = markup.with_scrolling_cue(tables.effects(analysis))
        self._effects_card.visible = bool(self._effects.text)
        self._groups.text = markup.with_scrolling_cue(tables.comparison(analysis))
        self._checks.visible = analysis.check is not None
        self._groups_card.visible = analysis.comparison is not None

    def _draw_trust(self, analysis: Analysis, *, is_draft: bool) -> None:
        """The verdict, and what may be taken away, which of a draft is nothing."""
        if is_draft:
            self._findings.text = draft_text()
            self._methods.text = ""
        else:
            self._findings.text = trust_text(analysis, self.worded)
            paragraph = self.worded(methods_paragraph(analysis))
            self._methods.text = markup.notes([("Methods.", paragraph)])
        self._plots.allow_saving(not is_draft)

    def _sections(self) -> list[Section]:
        fitting = [
            self._method_menu,
            Section("Can I trust it?", TrustSettings()),
            Section("Show", self._showing, display_only=True),
        ]
        if self._given is not None:
            return fitting
        return [self._source, self._reading, *fitting]

    def _content(self) -> list[Any]:
        introduction = panes.introduction(
            "Who interacts with whom in your data?",
            "Give a table with a row for each sample: text, xlsx, Parquet, numpy, MATLAB or dimod. "
            "Only you see it.",
        )
        preview = panes.grid([panes.card("What was understood", "", self._preview)])
        return [introduction, self.score, preview, self._fitted]

    def _fitted_content(self) -> pn.Column:
        """All that is hidden while there is no fit."""
        downloads = pn.FlexBox(*self._downloads())
        edges_card = panes.card("Every edge", "", self._edges)
        return panes.column(
            panes.grid([panes.card(*figure) for figure in self._plots.main], 2),
            panes.grid([panes.card("Can I trust it?", "", self._findings)]),
            self._checks,
            panes.grid([edges_card, self._effects_card, self._groups_card]),
            panes.grid([panes.card("Take it away", "", downloads, self._methods)]),
        )

    def _downloads(self) -> Iterator[Any]:
        yield self.download("Report", "report.html", self._report_file, self._can_save)
        yield self.download("Edge table", "edges.csv", self._edges_file, self._can_save)
        for file in _FIT_FILES:
            is_possible = partial(self._can_save, pairs_only=file.pairs_only)
            yield self.download(file.label, file.name, partial(self._fit_file, file), is_possible)

    def _can_save(self, *, pairs_only: bool = False) -> bool:
        result = self._result
        if result is None or result.analysis is None or result.is_draft:
            return False
        return not (pairs_only and result.analysis.fit.network.order > 2)

    # Files are made on another thread, so each takes the result once and uses only that.

    def _report_file(self) -> bytes:
        result = self._result
        if result is None or result.analysis is None or result.is_draft:
            raise InputError(_NOTHING_TO_SAVE)
        html = report_html(
            result.analysis,
            title=result.source,
            code=self._code_of(result),
            all_couplings=self._showing.all_couplings,
        )
        return html.encode()

    def _edges_file(self) -> bytes:
        analysis = self._analysis_to_save()
        table = analysis.edges
        if self._showing.all_couplings:
            table = with_weak_couplings(table, analysis.fit)
        return written(partial(write_table, table), "edges.csv")

    def _fit_file(self, file: _FitFile) -> bytes:
        fit = self._analysis_to_save().fit
        return written(lambda path: write_model(fit, path, file.format), file.name)

    def _analysis_to_save(self) -> Analysis:
        result = self._result
        if result is None or result.analysis is None or result.is_draft:
            raise InputError(_NOTHING_TO_SAVE)
        return result.analysis

    def _code_of(self, result: DataResult) -> str:
        if not result.code:
            return ""
        weak = ", all_couplings=True" if self._showing.all_couplings else ""
        return f"{result.code}\niv.report.write_report(analysis, 'report.html'{weak})"
