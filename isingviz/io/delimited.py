"""Delimited text, plain or compressed, read by pandas once its layout is known."""

import bz2
import gzip
import io
import lzma
import re
import warnings
import zipfile
import zlib
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import IO, Any

import pandas as pd

from isingviz.core.cells import meaning
from isingviz.core.errors import InputError, listing
from isingviz.core.samples import MAX_CELLS
from isingviz.io.layout import Layout, find_layout

MAX_BYTES = 8 * 2**30
_HEAD_LINES = 200
_OTHER_FORMATS = {".json", ".mat", ".npy", ".npz", ".parquet", ".pkl", ".sav", ".xls", ".xlsx"}
_UNPACK: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def read_table(path: Path, encoding: str, header: bool | None) -> tuple[pd.DataFrame, bool]:
    """The cells, indexed by line, and whether the columns have a header."""
    try:
        with io.TextIOWrapper(_open(path), encoding) as text:
            head = [line.removeprefix("\ufeff") for line in islice(iter(lambda: text.readline(2**24), ""), _HEAD_LINES)]
            if any("\0" in line for line in head):
                raise UnicodeError
            layout = find_layout(head, header)
            frame = _read_rows(text, layout)
            while header is None and layout.header and _recurs(layout.header, frame):
                layout = find_layout(head, None, layout.header_line)
                frame = _read_rows(text, layout)
    except UnicodeError:
        raise InputError(
            f"This is not {encoding.removesuffix('-sig')} text. Save the table as CSV in UTF-8, "
            "or name its `encoding`, such as cp1252 or utf-16."
        ) from None
    except LookupError:
        raise InputError(f"There is no encoding {encoding!r}.") from None
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError) as error:
        raise InputError(f"The file is damaged or cannot be unpacked: {error}") from None
    frame.index = pd.RangeIndex(layout.first_line + 1, layout.first_line + 1 + len(frame), name="line")
    return _without_blanks(frame, layout.header), layout.header is not None


def _open(path: Path) -> IO[bytes]:
    suffix = path.suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise InputError(
            f"{suffix} files cannot be read. Save the table as CSV, or load it in Python and pass it to iv.learn."
        )
    if suffix != ".zip":
        _check_size(path.stat().st_size)
        return _UNPACK.get(suffix, open)(path, "rb")
    with zipfile.ZipFile(path) as archive:
        # macOS adds hidden files to every archive.
        members = [m for m in archive.infolist() if not m.is_dir() and not Path(m.filename).name.startswith(".")]
        if len(members) != 1:
            raise InputError(
                f"The archive must hold one table, and holds {listing(m.filename for m in members) or 'none'}."
            )
        _check_size(members[0].file_size)
        return archive.open(members[0])


def _check_size(n_bytes: int) -> None:
    if n_bytes > MAX_BYTES:
        raise InputError(f"Files are limited to {MAX_BYTES // 2**30} GiB unpacked, and this has {n_bytes / 2**30:.1f}.")


def _recurs(header: list[str], frame: pd.DataFrame) -> bool:
    """Whether a supposed header is a row of data, whose values a sorted table held back until later."""
    checks = []
    for name, (_, cells) in zip(header, frame.items(), strict=True):
        values = {meaning(cell) for cell in cells.unique()[:9]} - {None}
        if 0 < len(values) <= 2:
            checks.append(meaning(name) in values)
            if not checks[-1]:
                break
    return bool(checks) and all(checks) and all(header)


def _read_rows(text: IO[str], layout: Layout) -> pd.DataFrame:
    separator, width, first = layout[:3]
    text.seek(0)
    for _ in range(first):
        text.readline()
    chunks: list[pd.DataFrame] = []
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            for chunk in pd.read_csv(
                text,
                sep=r"\s+" if separator == " " else separator,
                header=None,
                names=range(width),
                index_col=False,
                dtype=str if width == 1 else None,  # bit strings keep their leading zeros
                keep_default_na=False,
                na_values=["", "NA"],
                skip_blank_lines=False,
                skipinitialspace=True,
                low_memory=False,
                chunksize=max(2**20 // width, min(4096, 2**24 // width)),
            ):
                chunks.append(_narrowed(chunk))
                if len(chunk) and (chunk.index[-1] + 1) * width > MAX_CELLS:
                    raise InputError(f"Tables are limited to {MAX_CELLS:,} cells.")
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        where = "A line has an open quote or extra cells"
        if found := re.search(r"line (\d+), saw (\d+)", str(error)):
            where = f"Line {int(found[1]) + first} has {found[2]} cells"
        raise InputError(f"{where}, where the table has {width} columns.") from None
    if not chunks:
        raise InputError("The table has no rows below its header.")
    return pd.concat(chunks)


def _narrowed(chunk: pd.DataFrame) -> pd.DataFrame:
    """A byte for each small integer, instead of eight."""
    integers = chunk.select_dtypes("int64")
    values = integers.to_numpy()
    small = integers.columns[(values.min(axis=0, initial=0) >= -128) & (values.max(axis=0, initial=0) < 128)]
    narrow = pd.DataFrame(values.astype("int8"), chunk.index, integers.columns)[small]
    return pd.concat([chunk.drop(columns=small), narrow], axis=1)[chunk.columns]


def _without_blanks(frame: pd.DataFrame, header: list[str] | None) -> pd.DataFrame:
    """Name the columns, and drop empty rows and columns that have neither name nor content."""
    filled = frame.notna().to_numpy()
    named = [bool(name) for name in header or [""] * frame.shape[1]]
    frame = frame.loc[filled.any(axis=1), filled.any(axis=0) | named]
    labels = [header[k] or f"unnamed column {k + 1}" for k in frame.columns] if header else range(frame.shape[1])
    return frame.set_axis(labels, axis=1)
