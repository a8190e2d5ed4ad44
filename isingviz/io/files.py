"""Writing a file so that it appears whole or not at all."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from isingviz.base.errors import InputError
from isingviz.io.suffixes import FileKind

FilePath = str | os.PathLike[str]


def check_writable(path: FilePath) -> Path:
    """The file that `path` stands for. Call it before long work, to refuse a bad path early."""
    target = Path(path).expanduser().resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {path}: it is not a regular file.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: its folder does not exist.")
    is_read_only = target.exists() and not os.access(target, os.W_OK)
    if is_read_only or not os.access(target.parent, os.W_OK):
        raise InputError(f"Cannot write {path}: permission denied.")
    return target


@contextmanager
def atomic(path: FilePath, kind: FileKind | None = None) -> Iterator[Path]:
    """A file with the same suffix to write, which replaces `path` only if all goes well.

    With a `kind`, a name that promises another kind of file is refused.
    """
    if kind is not None:
        kind.check(path)
    target = check_writable(path)
    # Beside the target, since a rename is atomic only within one file system. The files and folders
    # of `tempfile` are private to their owner, and the result would stay so.
    temporary = target.with_name(f".isingviz-{secrets.token_hex(6)}{Path(path).suffix}")
    temporary.touch(exist_ok=False)
    try:
        if target.exists():
            shutil.copymode(target, temporary)
        yield temporary
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def written(write: Callable[[Path], object], name: str) -> bytes:
    """What `write` would put in a file of this name."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        write(path)
        return path.read_bytes()
