"""The Your data page: from a file to a result fit to publish."""

from functools import partial
from types import MappingProxyType
from typing import Any

import param

from isingviz.base.errors import InputError, Question
from isingviz.core.abbreviations import short_names
from isingviz.core.fit import Fit
from isingviz.core.samples import Samples
from isingviz.inference.method import DEFAULT_METHOD
from isingviz.io.read.options import NO_COUNTS
from isingviz.io.read.overview import ROLE_OF_OPTION, Overview
from isingviz.plots.look import COMMUNITIES, Look
from isingviz.validation.analysis import Analysis
from isingviz.views.framework import markup, panes
from isingviz.views.framework.method_section import MethodSection, methods_for_unknown_graph
from isingviz.views.framework.page import Page
from isingviz.views.framework.sections import Section, WeakCouplingSettings
from isingviz.views.pages.columns.card import ColumnsCard
from isingviz.views.pages.columns.choices import by_variable
from isingviz.views.pages.columns.question import Answer
from isingviz.views.pages.computing.your_data import (
    DataInputs,
    DataResult,
    TrustSettings,
    compute,
)
from isingviz.views.pages.data_source import DataSource
from isingviz.views.pages.reading_controls import Mistyped, ReadingControls
from isingviz.views.pages.your_data_downloads import Downloads
from isingviz.views.pages.your_data_files import Shown
from isingviz.views.pages.your_data_results import ResultCards
from isingviz.views.pages.your_data_text import file_formats

_FILE_IS_GONE = (
    "Your file is gone, since it is kept only while its page stays open. Choose it again, or go "
    "“Back to the examples”."
)
_QUESTION_STANDS = "There is no fit until you answer the question about your file."
_COLOUR_GROUPS = "groups"


class ShowSettings(WeakCouplingSettings):
    colour_by = param.Selector(
        objects={"Your colour groups": _COLOUR_GROUPS, "Communities": COMMUNITIES},
        label="Colour by",
        doc="The colour groups in the table of columns, or sets of variables that the edges join.",
    )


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
        self._shown: Shown | None = None

        self._reading = ReadingControls(self.recompute)
        self._source = DataSource(self._reading, self.recompute)
        self._method_menu = MethodSection(methods_for_unknown_graph(), DEFAULT_METHOD)
        self._showing = Section("Show", ShowSettings(), display_only=True)
        self._columns = ColumnsCard(self.recompute, self._on_look)
        self._downloads = Downloads(self)
        self._results = ResultCards(self._downloads.view)

        self.on_submit.append(self._withdraw_outdated)
        above = [
            panes.introduction(
                "Who interacts with whom in your data?",
                "Give a table with a row for each sample. Only you see it.",
            ),
            panes.text(file_formats(), margin=(0, 8)),
            self.score,
            panes.grid([self._columns.view]),
        ]
        self.start(self._sections(), [self._results.view], settings, above=above)
        if self._given is not None:
            self._method_menu.offer_for(self._given, self.worded)

    def inputs(self) -> DataInputs:
        if self._source.is_file_gone:
            raise InputError(_FILE_IS_GONE)
        choices = self._source.choices
        return DataInputs(
            given=self._given,
            upload=self._source.upload,
            reading=MappingProxyType(self._reading.arguments() | choices.arguments()),
            wanted_variables=choices.wanted_variables(),
            previewed=self.samples,
        )

    def unsaved(self) -> str:
        if self._source.upload is not None:
            return "your file, or what you chose for its columns"
        return "your choices for the columns and under “Reading”" if self._source.is_edited else ""

    def copy(self) -> "YourData":
        return YourData(self._given, **self.state.values())

    def python(self) -> str:
        return "" if self._shown is None else self._shown.code

    def explain(self, error: Exception) -> str:
        """An error takes the place of the results, and marks the control that would answer it."""
        self._keep(None, None)
        self._downloads.offer(None)
        self.score.text = ""
        self._columns.withdraw_notes()
        is_asked = isinstance(error, Question) and error.option in self._reading.labels()
        self._reading.point_at(error.option if isinstance(error, Question | Mistyped) else None)
        if isinstance(error, Question) and is_asked:
            self._ask(error)
            return _QUESTION_STANDS
        return super().explain(error)

    def draw(self, result: DataResult) -> None:
        look = self._look(result.overview)
        self._draw_columns(result, look)
        shown = None
        if result.analysis is not None:
            all_couplings = self._showing.options.all_couplings
            shown = Shown(result.source, result.analysis, result.code, look, all_couplings)
        self._keep(result.samples, shown)
        if shown is not None:
            self._results.draw(shown, self.worded, is_draft=result.is_draft)
        self._downloads.offer(None if result.is_draft else shown)
        self.score.text = _score(result)

    def _keep(self, samples: Samples | None, shown: Shown | None) -> None:
        self._shown = shown
        self._results.view.visible = shown is not None
        self.samples = samples
        self.analysis = None if shown is None else shown.analysis
        self.fit = None if self.analysis is None else self.analysis.fit

    def _sections(self) -> list[Section]:
        fitting = [self._method_menu, Section("Can I trust it?", TrustSettings()), self._showing]
        if self._given is not None:
            return fitting
        return [self._source, self._reading, *fitting]

    # The columns.

    def _withdraw_outdated(self) -> None:
        """No question or file outlives a change, and no column its source."""
        self._downloads.offer(None)
        self._columns.question.withdraw()
        if self._columns.table.choices is not self._source.choices:
            self._columns.clear(self._source.choices)
            self.result = None

    def _draw_columns(self, result: DataResult, look: Look) -> None:
        labels = {}
        if result.samples is not None:
            self._reading.point_at(None)
            self._method_menu.offer_for(result.samples, self.worded)
            labels = short_names(result.samples.names, look.labels).labels
        self._columns.table.show(result.overview, self._source.choices, labels)
        self._columns.show_notes(result.source, result.samples, self.worded)

    def _look(self, overview: Overview) -> Look:
        choices = self._source.choices
        labels = by_variable(choices.short_names, overview.columns) or None
        if self._showing.options.colour_by == COMMUNITIES:
            return Look(labels, COMMUNITIES)
        return Look(labels, by_variable(choices.colour_groups, overview.columns) or None)

    def _on_look(self, field: str) -> None:
        """It redraws, and fits nothing again."""
        if field == "colour_group":
            self.state.load({"colour_by": _COLOUR_GROUPS})
        self._tab.unsaved = self.unsaved()
        self._on_moved(self._showing)

    def _ask(self, question: Question) -> None:
        option = question.option
        if option in ROLE_OF_OPTION:
            answers = [
                Answer("No column" if choice == NO_COUNTS else f"“{choice}”", choice)
                for choice in question.choices
            ]
            on_answer = partial(self._answer_with_role, ROLE_OF_OPTION[option])
        else:
            answers = self._reading.answers_to(question)
            on_answer = partial(self._reading.answer, option)
        label = self._reading.labels()[option].capitalize()
        self._columns.question.ask(self.worded(str(question)), label, answers, on_answer)

    def _answer_with_role(self, role: str, name: Any) -> None:
        choices = self._source.choices
        if name == NO_COUNTS:
            choices.finds_counts = False
        else:
            choices.assign(name, role, self._columns.table.overview.columns)
        self.recompute()


def _score(result: DataResult) -> str:
    if result.samples is None:
        return ""
    items = [
        markup.tile(f"{result.samples.n_samples:,}", "samples"),
        markup.tile(f"{result.samples.n_spins:,}", "variables"),
    ]
    if result.analysis is not None:
        items.extend(markup.coupling_tiles(result.analysis.fit.network))
    if result.is_draft:
        items.append(markup.provisional())
    return markup.tiles(items)
