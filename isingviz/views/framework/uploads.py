"""Files from the browser. They stay with their visitor, and their names are never used as paths."""

import re
import tempfile
from collections.abc import Callable
from pathlib import Path

import panel as pn
import panel_material_ui as pmui

from isingviz.views.framework.runner import is_served

MAX_UPLOAD_BYTES = 250 * 2**20


class Uploads:
    """`paths` are the latest files, in order of name, in a private folder that goes when the visitor does."""

    def __init__(
        self, label: str, on_change: Callable[[], None], *, multiple: bool = False
    ) -> None:
        self.paths: list[Path] = []
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._on_change = on_change
        self.widget = pmui.FileInput(
            label=label,
            uploaded_label=label,
            description=f"{label}: at most {MAX_UPLOAD_BYTES // 2**20} MB. It is deleted when you leave.",
            multiple=multiple,
            max_total_file_size=MAX_UPLOAD_BYTES,
            max_file_size=MAX_UPLOAD_BYTES,
            chunk_size=4 * 2**20,
            size="small",
            variant="outlined",
            sizing_mode="stretch_width",
            margin=(6, 14),
        )
        self.widget.param.watch(self._receive, "value")
        if is_served():
            pn.state.on_session_destroyed(lambda _: self.clear())

    def forget(self) -> None:
        self.clear()
        self._on_change()

    def clear(self) -> None:
        if self._folder is not None:
            self._folder.cleanup()
        self.paths, self._folder = [], None

    def _receive(self, _: object) -> None:
        names, contents = self.widget.filename, self.widget.value
        if contents is None:
            return
        files = (
            zip(names, contents, strict=True) if isinstance(contents, list) else [(names, contents)]
        )
        self.clear()
        self._folder = tempfile.TemporaryDirectory(prefix="isingviz-")
        for number, (name, content) in enumerate(sorted(files, key=lambda file: _natural(file[0]))):
            path = Path(
                self._folder.name,
                str(number),
                re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)[-100:].lstrip(".") or "file",
            )
            path.parent.mkdir()
            path.write_bytes(content)
            self.paths.append(path)
        self.widget.value = None  # frees the memory, and lets the same file be sent again
        self._on_change()


def _natural(name: str) -> str:
    """Sorts run 2 before run 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name)
