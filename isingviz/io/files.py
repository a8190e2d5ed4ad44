"""Writing a file so that it appears whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from isingviz.base.errors import InputError


def check_writable(path: str | os.PathLike[str]) -> Path:
    """The file that `path` stands for, refused now if it could not be written after the work is done."""
    target = Path(path).expanduser().resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {path}: it is not a regular file.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: its folder does not exist.")
    if not os.access(target.parent, os.W_OK) or (
        target.exists() and not os.access(target, os.W_OK)
    ):
        raise InputError(f"Cannot write {path}: permission denied.")
    return target


@contextmanager
def atomic(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A file of the same name to write, which replaces `path` only if all goes well."""
    target = check_writable(path)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".isingviz-") as folder:
        temporary = Path(folder, target.name)
        yield temporary
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)


def written(write: Callable[[Path], object], name: str) -> bytes:
    """What `write` would put in a file of this name."""
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder, name))
        return Path(folder, name).read_bytes()
