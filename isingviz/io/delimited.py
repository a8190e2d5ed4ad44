"""Delimited text as people save it: find the separator and the header, then let pandas read the rest."""

import bz2
import csv
import gzip
import io
import lzma
import re
import warnings
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import IO, Any

import pandas as pd

from isingviz.core.cells import CODINGS, meaning
from isingviz.core.errors import InputError, listing
from isingviz.core.samples import MAX_CELLS

MAX_BYTES = 8 * 2**30
MAX_COLUMNS = 200_000
_HEAD_LINES = 200
_SEPARATORS = ("\t", ";", ",", "|", " ")
_FAMILIAR = {value for coding in CODINGS for value in coding}
_OTHER_FORMATS = {".json", ".mat", ".npy", ".npz", ".parquet", ".pkl", ".sav", ".xls", ".xlsx"}
_UNPACK: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def read_table(path: Path, encoding: str) -> tuple[pd.DataFrame, bool]:
    """The cells, indexed by line, and whether the columns have a header."""
    try:
        with io.TextIOWrapper(_open(path), encoding) as text:
            head = [line.removeprefix("\ufeff") for line in islice(iter(lambda: text.readline(2**24), ""), _HEAD_LINES)]
            if any("\0" in line for line in head):
                raise UnicodeError
            separator, rows, width = _split(head)
            first, header = _find_header(rows, width)
            text.seek(0)
            frame = _read_rows(text, separator, first, width)
    except UnicodeError:
        raise InputError(
            f"This is not {encoding.removesuffix('-sig')} text. Save the table as CSV in UTF-8, "
            "or name its `encoding`, such as cp1252 or utf-16."
        ) from None
    except LookupError:
        raise InputError(f"There is no encoding {encoding!r}.") from None
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, csv.Error) as error:
        raise InputError(f"The file is damaged or cannot be unpacked: {error}") from None
    frame.index = pd.RangeIndex(first + 1, first + 1 + len(frame), name="line")
    return _without_blanks(frame, header), header is not None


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


def _split(head: list[str]) -> tuple[str, list[list[str]], int]:
    """The separator on which the most lines agree, the lines split by it, and their usual width."""
    if not any(line.strip() for line in head):
        raise InputError("The file is empty.")
    best = (0, ",", [[line.strip()] for line in head], 1)
    for separator in _SEPARATORS:
        lines = [" ".join(line.split()) for line in head] if separator == " " else head
        rows = [next(csv.reader([line], delimiter=separator, skipinitialspace=True), []) for line in lines]
        # Later lines weigh more, since titles come first.
        widths = Counter(len(row) for row in rows + rows[len(rows) // 2 :] if "".join(row).strip())
        for width, agreeing in widths.most_common(1):
            if width > 1 and agreeing > 1.2 * best[0]:
                best = (agreeing, separator, rows, width)
    if best[3] > MAX_COLUMNS:
        raise InputError(f"Tables are limited to {MAX_COLUMNS:,} columns, and this has {best[3]:,}.")
    return best[1:]


def _find_header(rows: list[list[str]], width: int) -> tuple[int, list[str] | None]:
    """The position of the first row of data, and the names above it if there are any."""
    filled = [(line, [meaning(cell) for cell in row[:256]]) for line, row in enumerate(rows) if "".join(row).strip()]
    body = [values for line, values in filled[max(1, len(filled) // 2) :] if len(rows[line]) == width]
    distinct = [set(column) - {None} for column in zip(*body, strict=True)]
    binary = [k for k, values in enumerate(distinct) if 0 < len(values) <= 2]
    vocabulary = _FAMILIAR.union(*(distinct[k] for k in binary))

    def is_data(line: int, values: list[Any]) -> bool:
        if width == 1 and re.fullmatch("[01]+", rows[line][0].strip('"')):
            return True
        numbered = len(values) > 2 and all(len(row) != width or not all(row) for row in rows[:line])
        if numbered and values in (list(range(len(values))), list(range(1, len(values) + 1))):
            return False  # numbered columns
        judged = [values[k] for k in binary or range(len(values)) if k < len(values) and values[k] is not None]
        return 2 * sum(value in vocabulary or (not binary and isinstance(value, float)) for value in judged) > len(
            judged
        )

    first = next((line for line, values in filled if is_data(line, values)), None)
    if first is None:
        raise InputError("No rows of binary values were found. Each row must be a sample, and each column a variable.")
    # Rows with gaps alone say nothing about being data, but they are no header either.
    above = [
        line
        for line, values in filled
        if line < first and any(k < len(values) and values[k] is not None for k in binary or [0])
    ]
    if not above:
        return first, None
    names = [cell.strip() for cell in rows[above[-1]]]
    if names[0].startswith("#"):  # numpy.savetxt writes its header as a comment
        names = ([names[0][1:].strip()] if names[0] != "#" or len(names) == width else []) + names[1:]
    while len(names) > width and not names[-1]:
        names.pop()
    if sum(map(bool, names)) < max(min(2, width), len(binary) / 2) or len(names) < width - 1:
        return first, None  # a title
    if len(names) > width:
        raise InputError(f"Line {above[-1] + 1} names {len(names)} columns, but the rows below it have {width}.")
    if len(names) < width:  # rows end in a separator, or begin with R's row names
        names = [*names, ""] if not rows[first][-1].strip() else ["", *names]
    return above[-1] + 1, names


def _read_rows(text: IO[str], separator: str, first: int, width: int) -> pd.DataFrame:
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
                if (chunk.index[-1] + 1) * width > MAX_CELLS:
                    raise InputError(f"Tables are limited to {MAX_CELLS:,} cells.")
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        where = "A line has an open quote or extra cells"
        if found := re.search(r"line (\d+), saw (\d+)", str(error)):
            where = f"Line {int(found[1]) + first} has {found[2]} cells"
        raise InputError(f"{where}, where the table has {width} columns.") from None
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
