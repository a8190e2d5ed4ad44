"""Files from the browser. They stay with their visitor, and their names are never used as paths."""

import re
import tempfile
from collections.abc import Callable
from pathlib import Path

import panel as pn
import panel_material_ui as pmui

from isingviz.views.framework.runner import is_served

_MEGABYTE = 2**20
MAX_UPLOAD_BYTES = 250 * _MEGABYTE  # an upload is held in the server's memory while it arrives
_CHUNK_BYTES = 4 * _MEGABYTE  # well within the limit on one websocket message
_LONGEST_NAME = 100  # characters, well within any file system's limit
_SORTED_DIGITS = 12  # numbers in names are padded to this length to be sorted


class Uploads:
    """A widget that takes files into a private folder, which goes when the visitor does.

    Args:
        label: on the widget.
        on_change: called when files have come, or the visitor has had them forgotten.
        multiple: whether several files can be given at once.

    Attributes:
        paths: the latest files, in order of name.
    """

    def __init__(
        self, label: str, on_change: Callable[[], None], *, multiple: bool = False
    ) -> None:
        self.paths: tuple[Path, ...] = ()
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._on_change = on_change
        limit = f"at most {MAX_UPLOAD_BYTES // _MEGABYTE} MB"
        self.widget = pmui.FileInput(
            label=label,
            uploaded_label=label,
            description=f"{label}: {limit}. It is deleted when you leave.",
            multiple=multiple,
            max_total_file_size=MAX_UPLOAD_BYTES,
            max_file_size=MAX_UPLOAD_BYTES,
            chunk_size=_CHUNK_BYTES,
            size="small",
            variant="outlined",
            sizing_mode="stretch_width",
            margin=(6, 14),
        )
        self.widget.param.watch(self._receive, "value")
        if is_served():
            pn.state.on_session_destroyed(lambda _: self.clear())

    def forget(self) -> None:
        """Delete the files, and tell the page."""
        self.clear()
        self._on_change()

    def clear(self) -> None:
        """Delete the files."""
        if self._folder is not None:
            self._folder.cleanup()
        self._folder = None
        self.paths = ()

    def _receive(self, _: object) -> None:
        if self.widget.value is None:
            return
        files = sorted(self._named_contents(), key=lambda file: _natural_order(file[0]))
        self.clear()
        self._folder = tempfile.TemporaryDirectory(prefix="isingviz-")
        paths = []
        for number, (name, content) in enumerate(files):
            # A folder for each, since two names may be the same once they are made safe.
            path = Path(self._folder.name, str(number), _safe_name(name))
            path.parent.mkdir()
            path.write_bytes(content)
            paths.append(path)
        self.paths = tuple(paths)
        self.widget.value = None  # frees the memory, and lets the same file be sent again
        self._on_change()

    def _named_contents(self) -> list[tuple[str, bytes]]:
        if isinstance(self.widget.value, list):
            return list(zip(self.widget.filename, self.widget.value, strict=True))
        return [(self.widget.filename, self.widget.value)]


def _safe_name(name: str) -> str:
    """Keeps the end of the name, whose suffix tells the format."""
    plain = re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)
    return plain[-_LONGEST_NAME:].lstrip(".") or "file"


def _natural_order(name: str) -> str:
    """Sorts run 2 before run 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(_SORTED_DIGITS), name)
