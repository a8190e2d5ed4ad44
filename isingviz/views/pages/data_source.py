"""Where the Your data page gets its samples: an example, or else the user's file."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from isingviz.base.errors import InputError
from isingviz.views.framework import markup, panes
from isingviz.views.framework.sections import Section
from isingviz.views.framework.uploads import Uploads
from isingviz.views.pages.columns.choices import ColumnChoices
from isingviz.views.pages.computing.your_data import ExampleSettings, Upload
from isingviz.views.pages.reading_controls import ReadingControls

_GROUP_OF_EXAMPLE = {"symptoms": "wave"}

_ChoicesByTable = dict[object, ColumnChoices]


class DataSource(Section):
    """A menu of examples, whose place an uploaded file's name takes.

    The setting `own_file` says which is shown. Back leaves a file without deleting it, so that
    Forward finds it with all that the user chose for it.

    Args:
        reading: is reset for each new source.
        on_change: called when one file has replaced another, which changes no setting.
    """

    def __init__(self, reading: ReadingControls, on_change: Callable[[], None]) -> None:
        self._reading = reading
        self._on_change = on_change
        self._choices_for_example: _ChoicesByTable = {}
        self._choices_for_file: _ChoicesByTable = {}
        self._reading_of_file: dict[str, Any] = {}
        self._uploads = Uploads("Drop or choose a file", self._on_new_file)
        self._file_name = panes.live_text(margin=(0, 14))
        self._back = panes.text_button("Back to the examples", self._forget, "Forget your file.")
        extras = [self._file_name, self._uploads.widget, self._back]
        super().__init__("Data", ExampleSettings(), extras=extras)
        # Watched here first, so that the reading is reset before the page asks for a result.
        self.options.param.watch(self._on_new_example, "example")
        self.options.param.watch(self._on_own_file, "own_file")
        self._follow_source()

    @property
    def upload(self) -> Upload | None:
        """The user's file, if it is the source."""
        if not (self.options.own_file and self._uploads.paths):
            return None
        return Upload(self._uploads.names[0], self._uploads.paths[0])

    @property
    def choices(self) -> ColumnChoices:
        """Those for the present columns. Another sheet, or the same turned, has its own."""
        by_table = self._choices_for_example if self.upload is None else self._choices_for_file
        return by_table.setdefault(self._reading.table_key(), ColumnChoices())

    @property
    def is_file_gone(self) -> bool:
        """Whether the address tells of a file that this page never had, as after a reload."""
        return bool(self.options.own_file) and not self._uploads.paths

    @property
    def is_edited(self) -> bool:
        """Whether the user has chosen anything for the example."""
        return self._reading.is_edited or self.choices != self._first_choices()

    def widgets(self) -> list[Any]:
        widgets = super().widgets()
        self._show_controls()
        return widgets

    def _on_new_file(self) -> None:
        self._choices_for_file = {}
        self._reading_of_file = {}
        if self.options.own_file:
            self._follow_source()
            self._on_change()
        else:
            self.options.own_file = True

    def _forget(self, _: object) -> None:
        self.options.own_file = False
        self._uploads.clear()

    def _on_new_example(self, _: object) -> None:
        if self.options.own_file:
            self.options.own_file = False
        else:
            self._follow_source()

    def _on_own_file(self, _: object) -> None:
        if not self.options.own_file:
            with suppress(InputError):  # a box with a mistake is not worth coming back to
                self._reading_of_file = self._reading.arguments()
        self._follow_source()

    def _follow_source(self) -> None:
        self._choices_for_example = {(): self._first_choices()}
        self._reading.reset(**({} if self.upload is None else self._reading_of_file))
        self._show_controls()

    def _first_choices(self) -> ColumnChoices:
        """For the example."""
        group = _GROUP_OF_EXAMPLE.get(self.options.example)
        return ColumnChoices(roles={} if group is None else {group: "group"})

    def _show_controls(self) -> None:
        upload = self.upload
        for menu in self._linked.values():
            menu.visible = not self.options.own_file
        self._back.visible = self.options.own_file
        self._file_name.visible = upload is not None
        self._file_name.text = "" if upload is None else markup.notes([("Your file:", upload.name)])
