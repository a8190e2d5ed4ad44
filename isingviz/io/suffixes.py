"""The endings that each kind of file may have, so that a file holds what its name says."""

import os
from pathlib import Path
from typing import NamedTuple

from isingviz.base.errors import InputError

COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "xz", ".zip": "zip"}  # by pandas's names
TAB_SEPARATED = (".tsv", ".tab")
_ANY_TEXT = ("", ".txt", ".dat")


class FileKind(NamedTuple):
    """One kind of file that is written.

    Attributes:
        title: what a message calls it.
        suffixes: its own, in lower case.
        is_text: whether it may also have a name that promises only text.
        can_compress: whether one of the `COMPRESSIONS` may follow.
    """

    title: str
    suffixes: tuple[str, ...]
    is_text: bool = True
    can_compress: bool = False

    def suffix_of(self, path: str | os.PathLike[str]) -> str:
        """In lower case, and without that of a compression."""
        name = Path(Path(path).name.lower())
        is_compressed = self.can_compress and name.suffix in COMPRESSIONS
        return Path(name.stem).suffix if is_compressed else name.suffix

    def allows(self, path: str | os.PathLike[str]) -> bool:
        suffix = self.suffix_of(path)
        return suffix in self.suffixes or (self.is_text and suffix in _ANY_TEXT)

    def check(self, path: str | os.PathLike[str]) -> None:
        """Refuse a name that promises something else."""
        if not self.allows(path):
            raise InputError(
                f"Cannot write {self.title} as {Path(path).name}: choose a name that ends in "
                f"{' or '.join(self.suffixes)}."
            )


TABLE = FileKind("a table", (".csv", *TAB_SEPARATED), can_compress=True)
JSON = FileKind("JSON", (".json",))
GRAPHML = FileKind("GraphML", (".graphml", ".xml"))
HTML = FileKind("a web page", (".html", ".htm"))
FIGURE = FileKind("a figure", (".svg", ".pdf", ".png"), is_text=False)
CHECKPOINT = FileKind("a checkpoint", (".db", ".sqlite", ".trials", ""), is_text=False)
