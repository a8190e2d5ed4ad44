"""Files from the browser. They stay with their visitor, and their names are never used as paths."""

import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import panel as pn
import panel_material_ui as pmui

from isingviz.views.framework import markup, panes
from isingviz.views.framework.runner import is_served

_MEGABYTE = 2**20
MAX_UPLOAD_BYTES = 250 * _MEGABYTE  # an upload is held in the server's memory while it arrives
_CHUNK_BYTES = 4 * _MEGABYTE  # well within the limit on one websocket message
_LIMIT = f"at most {MAX_UPLOAD_BYTES // _MEGABYTE} MB"
_LONGEST_NAME = 60  # characters of up to 4 bytes each, where file systems allow 255 bytes
_NOT_IN_NAMES = re.compile(r'[\x00-\x1f\ud800-\udfff/\\:*?"<>|]')  # on some file system
_SORTED_DIGITS = 12  # numbers in names are padded to this length to be sorted


class CheckedFileInput(pmui.FileInput):
    """Tells of a file that never arrives. The plain widget shows a tick for an empty one."""

    def __init__(self, on_refusal: Callable[[str], None], **options: Any) -> None:
        super().__init__(**options)
        self._on_refusal = on_refusal

    def _handle_msg(self, msg: Any) -> None:
        if msg["status"] == "error":  # the browser has found it too large, or could not read it
            self._on_refusal(f"It must be a readable file of {_LIMIT}.")
        elif msg["status"] == "finished" and not self._buffer:  # an empty file has no chunks
            self._send_msg({"status": "error", "error": "The file is empty."})
            self._on_refusal("It is empty.")
        else:
            super()._handle_msg(msg)


class Uploads:
    """A widget that takes files into a private folder, which goes when the visitor does.

    Args:
        label: on the widget.
        on_change: called when files have come, or the visitor has had them forgotten.
        multiple: whether several files can be given at once.

    Attributes:
        paths: the latest files, in order of name.
        names: what the visitor calls each.
    """

    def __init__(
        self, label: str, on_change: Callable[[], None], *, multiple: bool = False
    ) -> None:
        self.paths: tuple[Path, ...] = ()
        self.names: tuple[str, ...] = ()
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._on_change = on_change
        self._refusal = panes.live_text(visible=False, margin=(0, 14))
        self._input = CheckedFileInput(
            self._refuse,
            label=label,
            uploaded_label=label,
            description=f"{label}: {_LIMIT}. It is deleted when you leave.",
            multiple=multiple,
            max_total_file_size=MAX_UPLOAD_BYTES,
            max_file_size=MAX_UPLOAD_BYTES,
            chunk_size=_CHUNK_BYTES,
            size="small",
            variant="outlined",
            sizing_mode="stretch_width",
            margin=(6, 14),
        )
        self._input.param.watch(self._receive, "value")
        self.widget = panes.column(self._input, self._refusal)
        if is_served():
            pn.state.on_session_destroyed(lambda _: self._delete())

    def forget(self) -> None:
        """Delete the files, and tell the page."""
        self.clear()
        self._on_change()

    def clear(self) -> None:
        """Delete the files, and any word on one that was not taken."""
        self._delete()
        self._refusal.update(text="", visible=False)

    def _delete(self) -> None:
        if self._folder is not None:
            self._folder.cleanup()
        self._folder = None
        self.paths = ()
        self.names = ()

    def _refuse(self, reason: str) -> None:
        message = f"The file that you chose last was not taken. {reason}"
        self._refusal.update(text=markup.alerts([message]), visible=True)
        pn.io.push_notebook(self.widget)

    def _receive(self, _: object) -> None:
        if self._input.value is None:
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
        self.names = tuple(name for name, _ in files)
        self._input.value = None  # frees the memory, and lets the same file be sent again
        self._on_change()

    def _named_contents(self) -> list[tuple[str, bytes]]:
        if isinstance(self._input.value, list):
            return list(zip(self._input.filename, self._input.value, strict=True))
        return [(self._input.filename, self._input.value)]


def _safe_name(name: str) -> str:
    """Keeps the end of the name, whose suffix tells the format."""
    plain = _NOT_IN_NAMES.sub("_", name)
    return plain[-_LONGEST_NAME:].strip(". ") or "file"


def _natural_order(name: str) -> str:
    """Sorts run 2 before run 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(_SORTED_DIGITS), name)
