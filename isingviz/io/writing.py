"""Models and samples as tables. A file appears whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from isingviz.core.errors import InputError
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.names import Names
from isingviz.core.samples import Samples

FORMATS = ("table", "lanl")


def write_model(result: Fit | Model, path: str | os.PathLike[str], format: str = "table") -> None:
    """Write a row for each term, or with format="lanl" the bare matrix with the fields on its diagonal."""
    model, stderr = (result.model, result.stderr) if isinstance(result, Fit) else (result, None)
    if _is_lanl(format):
        if model.order > 2:
            raise InputError("The LANL matrix holds pairs only, and this model has larger terms; write a table.")
        table = pd.DataFrame(model.J + np.diag(model.h))
    else:
        labels = np.array([*map(as_text, model.names), ""], object)
        table = pd.DataFrame({f"spin_{k + 1}": labels[spins] for k, spins in enumerate(model.members.T)})
        table.insert(0, "term", np.where(model.orders == 1, "field", "coupling"))
        table["value"] = model.values
        if len(set(model.ties)) < len(model.ties):
            table["parameter"] = model.ties
        if stderr is not None:
            table["stderr"] = stderr.values
    with atomic(path) as temporary:
        table.to_csv(temporary, index=False, header=format != "lanl")


def write_samples(samples: Samples, path: str | os.PathLike[str], format: str = "table") -> None:
    """Write a header and a row of +-1 for each sample, or with format="lanl" the bare histogram."""
    if _is_lanl(format):
        samples = samples.merged()
        # Counts of 1, 2, 3... would read back as a running index.
        order = np.argsort(-samples.counts, kind="stable")
        samples = Samples.trusted(samples.spins[order], samples.counts[order], samples.names)
    names = text_names(samples.names)
    table = pd.DataFrame(samples.spins, columns=names, copy=False)
    if format == "lanl" or samples.n_samples > len(table):
        table.insert(0, "count", samples.counts, allow_duplicates=True)
    with atomic(path) as temporary:
        table.to_csv(temporary, index=False, header=format != "lanl")


def text_names(names: Names) -> list[str]:
    """For a header. Unnamed spins become s0, s1, ..., since other tools would take 0, 1, ... for data."""
    unnamed = names == tuple(range(len(names)))
    return [f"s{name}" if unnamed else as_text(name) for name in names]


def as_text(name: Hashable) -> str:
    """A name that a spreadsheet will not run as a formula."""
    text = str(name)
    return f"'{text}" if isinstance(name, str) and text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def check_writable(path: str | os.PathLike[str]) -> Path:
    """The file that `path` stands for, refused now if it could not be written after the work is done."""
    target = Path(path).expanduser().resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {path}: it is not a regular file.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: its folder does not exist.")
    if not os.access(target.parent, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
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


def _is_lanl(format: str) -> bool:
    if format not in FORMATS:
        raise InputError(f"format must be table or lanl, not {format!r}.")
    return format == "lanl"
