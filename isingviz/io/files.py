"""Writing a file so that it appears whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from isingviz.base.errors import InputError

FilePath = str | os.PathLike[str]
FIGURE_SUFFIXES = (".svg", ".pdf", ".png")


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
def atomic(path: FilePath) -> Iterator[Path]:
    """A file of the same name to write, which replaces `path` only if all goes well."""
    target = check_writable(path)
    # Beside the target, since a rename is atomic only within one file system.
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".isingviz-") as folder:
        temporary = Path(folder, target.name)
        yield temporary
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)


def written(write: Callable[[Path], object], name: str) -> bytes:
    """What `write` would put in a file of this name."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        write(path)
        return path.read_bytes()
