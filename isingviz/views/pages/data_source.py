"""Where the Your data page gets its samples: an example, or else the user's file."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from isingviz.views.framework import markup, panes
from isingviz.views.framework.sections import Section
from isingviz.views.framework.uploads import Uploads
from isingviz.views.pages.computing.your_data import ExampleSettings
from isingviz.views.pages.reading_controls import ReadingControls

_READING_OF_EXAMPLE: dict[str, dict[str, Any]] = {"symptoms": {"group": "wave"}}


class DataSource(Section):
    """A menu of examples, whose place an uploaded file's name takes.

    Args:
        reading: is reset for each new source.
        on_change: called when a file has come or gone.
    """

    def __init__(self, reading: ReadingControls, on_change: Callable[[], None]) -> None:
        self._reading = reading
        self._on_change = on_change
        self._uploads = Uploads("Drop or choose a file", self._on_new_file)
        self._file_name = panes.live_text(margin=(0, 14))
        self._back = panes.text_button(
            "Back to the examples", lambda _: self._uploads.forget(), "Forget your file."
        )
        extras = [self._file_name, self._uploads.widget, self._back]
        super().__init__("Data", ExampleSettings(), extras=extras)
        # Watched here first, so that the reading is reset before the page asks for a result.
        self.options.param.watch(self._on_new_example, "example")
        self._follow_source()

    @property
    def upload(self) -> Path | None:
        return self._uploads.paths[0] if self._uploads.paths else None

    def _on_new_file(self) -> None:
        self._follow_source()
        self._on_change()

    def _on_new_example(self, _: object) -> None:
        self._uploads.clear()
        self._follow_source()

    def _follow_source(self) -> None:
        upload = self.upload
        for menu in self._linked.values():
            menu.visible = upload is None
        self._file_name.visible = upload is not None
        self._back.visible = upload is not None
        if upload is None:
            self._reading.reset(**_READING_OF_EXAMPLE.get(self.options.example, {}))
        else:
            self._file_name.text = markup.notes([("Your file:", upload.name)])
            self._reading.reset()
