"""The bytes of a text file, plain or compressed."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import numpy as np

from isingviz.base.errors import InputError
from isingviz.base.wording import listing
from isingviz.io.read import limits

# zipfile raises a RuntimeError for an encrypted member, and bz2 and gzip an OSError for damage.
UNPACKING_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    RuntimeError,
    OSError,
)
_PIECE_BYTES = 2**20
_SHORTEST_ROW = 2  # bytes: a digit and the end of its line


def _open_only_member(path: Path) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        # macOS adds hidden files to every archive.
        members = [
            member
            for member in archive.infolist()
            if not member.is_dir() and not Path(member.filename).name.startswith(".")
        ]
        if len(members) != 1:
            held = listing(member.filename for member in members) or "none"
            raise InputError(f"The archive must hold one table, and holds {held}.")
        limits.check(n_bytes=members[0].file_size)
        return archive.open(members[0])


_UNPACKERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _open_only_member,
}


def open_unpacked(path: Path) -> IO[bytes]:
    unpack = _UNPACKERS.get(path.suffix.lower())
    return path.open("rb") if unpack is None else unpack(path)


def check_unpacked_size(path: Path, spare_lines: int) -> None:
    """A pass that keeps nothing, so that a file past the limits takes no memory.

    Args:
        spare_lines: how many lines may be titles, and so do not count as rows.
    """
    is_packed = path.suffix.lower() in _UNPACKERS
    if not is_packed and path.stat().st_size <= _SHORTEST_ROW * limits.MAX_FILE_ROWS:
        return
    n_bytes = 0
    n_lines = 0
    with open_unpacked(path) as stream:
        while piece := stream.read(_PIECE_BYTES):
            n_bytes += len(piece)
            n_lines += count_byte(piece, "\n") or count_byte(piece, "\r")
            limits.check(n_bytes=n_bytes, n_rows=n_lines - spare_lines)


def count_byte(text: bytes, character: str) -> int:
    """Several times as fast as `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord(character)))
