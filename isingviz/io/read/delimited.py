"""Delimited text, plain or compressed, read by pandas once its layout is known."""

import bz2
import gzip
import io
import lzma
import re
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from isingviz.base.errors import InputError, Question
from isingviz.base.job import Job
from isingviz.base.wording import listing
from isingviz.core.decoding.cells import meaning
from isingviz.io.read import limits
from isingviz.io.read.layout import Layout, find_layout

_HEAD_LINES = 200
_UNPACK: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def read_delimited(path: Path, encoding: str, header: bool | None) -> tuple[pd.DataFrame, bool]:
    """The cells, indexed by line, and whether the columns have a header."""
    try:
        _check_extent(path)
        with io.TextIOWrapper(_open(path), encoding) as text:
            head = [
                line.removeprefix("\ufeff")
                for line in islice(iter(lambda: text.readline(2**24), ""), _HEAD_LINES)
            ]
            if any("\0" in line for line in head):
                raise UnicodeError
            layout = find_layout(head, header)
            frame = _read_rows(text, layout)
            while (
                header is None
                and layout.header
                and not layout.has_bits
                and _recurs(layout.header, frame)
            ):
                layout = find_layout(head, None, layout.header_line)
                frame = _read_rows(text, layout)
    except UnicodeError:
        raise Question(
            f"This is not {encoding.removesuffix('-sig')} text. Save the table as CSV in UTF-8, "
            "or name its `encoding`, such as cp1252 or utf-16.",
            "encoding",
            ["cp1252", "utf-16"],
        ) from None
    except LookupError:
        raise InputError(f"There is no encoding {encoding!r}.") from None
    except (
        zipfile.BadZipFile,
        zlib.error,
        lzma.LZMAError,
        EOFError,
        RuntimeError,
        gzip.BadGzipFile,
    ) as error:
        raise InputError(f"The file is damaged or cannot be unpacked: {error}") from None
    frame.index = pd.RangeIndex(
        layout.first_line + 1, layout.first_line + 1 + len(frame), name="line"
    )
    return _without_blanks(frame, layout.header), layout.header is not None


def _open(path: Path) -> IO[bytes]:
    suffix = path.suffix.lower()
    if suffix != ".zip":
        return _UNPACK.get(suffix, open)(path, "rb")
    with zipfile.ZipFile(path) as archive:
        # macOS adds hidden files to every archive.
        members = [
            m
            for m in archive.infolist()
            if not m.is_dir() and not Path(m.filename).name.startswith(".")
        ]
        if len(members) != 1:
            raise InputError(
                f"The archive must hold one table, and holds {listing(m.filename for m in members) or 'none'}."
            )
        limits.check(n_bytes=members[0].file_size)
        return archive.open(members[0])


def _check_extent(path: Path) -> None:
    """A pass that keeps nothing, so that a file past the limits is refused before it takes any memory."""
    limits.check(n_bytes=(size := path.stat().st_size))
    if size > 2 * limits.MAX_ROWS or path.suffix.lower() in (".zip", *_UNPACK):
        with _open(path) as stream:
            n_bytes = n_rows = 0
            while block := stream.read(2**20):
                codes = np.frombuffer(block, np.uint8)
                n_bytes, n_rows = (
                    n_bytes + len(block),
                    n_rows + int(np.count_nonzero(codes == 10) or np.count_nonzero(codes == 13)),
                )
                limits.check(n_bytes=n_bytes, n_rows=n_rows - _HEAD_LINES)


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
    """In blocks, on all cores, so that only one block at a time takes eight bytes a cell."""
    separator, width, first = layout[:3]
    text.seek(0)
    for _ in range(first):
        text.readline()
    has_bits = width == 1 or layout.has_bits

    def parse(numbered: tuple[int, bytes]) -> pd.DataFrame:
        lines_before, block = numbered
        try:
            cells = pd.read_csv(
                io.BytesIO(block),
                sep=r"\s+" if separator == " " else separator,
                header=None,
                names=range(width),
                index_col=False,
                dtype={0: str} if has_bits else None,  # bit strings keep their leading zeros
                skip_blank_lines=False,
                skipinitialspace=b" " in block,
                **(
                    {"keep_default_na": False, "na_values": [""]}
                    if separator == " " or b"None" in block
                    else {}
                ),
            )
        except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
            where = "A line has an open quote or extra cells"
            if found := re.search(r"line (\d+), saw (\d+)", str(error)):
                where = f"Line {int(found[1]) + lines_before} has {found[2]} cells"
            raise InputError(f"{where}, where the table has {width} columns.") from None
        # Between spaces, an empty cell would shift the rest of its row into the wrong columns.
        for row in cells.index[cells[0].notna() & cells[width - 1].isna()][: int(separator == " ")]:
            raise InputError(
                f"Line {lines_before + row + 1} has fewer than {width} cells. Write NA for a missing one."
            )
        return narrowed(cells)

    job, blocks, chunks = Job(), _blocks(text, first, max(2**22, 512 * width)), []
    with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)
        while batch := list(islice(blocks, 4 * job.threads)):
            chunks += job.map(parse, batch)
    if not chunks:
        raise InputError("The table has no rows below its header.")
    return pd.concat(chunks)


def _blocks(text: IO[str], lines_before: int, size: int) -> Iterator[tuple[int, bytes]]:
    """Whole lines that do not end within quotes, each block with the number of lines before it."""
    while block := (text.read(size) + text.readline()).encode():
        while (
            b'"' in block
            and block.count(b'"') % 2
            and (more := text.read(len(block)) + text.readline())
        ):
            block += more.encode()
        yield lines_before, block
        lines_before += int(np.count_nonzero(np.frombuffer(block, np.uint8) == 10))


def narrowed(chunk: pd.DataFrame) -> pd.DataFrame:
    """A byte for each small integer, instead of eight."""
    integers = chunk.select_dtypes("int64")
    if integers.empty:
        return chunk
    values = integers.to_numpy()
    narrow = pd.DataFrame(values.astype("int8"), chunk.index, integers.columns, copy=False)
    small = (values.min(axis=0) >= -128) & (values.max(axis=0) < 128)
    if small.sum() == chunk.shape[1]:
        return narrow
    return pd.concat([chunk.drop(columns=narrow.columns[small]), narrow.loc[:, small]], axis=1)[
        chunk.columns
    ]


def _without_blanks(frame: pd.DataFrame, header: list[str] | None) -> pd.DataFrame:
    """Name the columns, and drop empty rows and columns that have neither name nor content."""
    if any(cells.hasnans for _, cells in frame.items()):
        filled, named = (
            frame.notna().to_numpy(),
            [bool(name) for name in header or [""] * frame.shape[1]],
        )
        frame = frame.loc[filled.any(axis=1), filled.any(axis=0) | named]
    labels = (
        [header[k] or f"unnamed column {k + 1}" for k in frame.columns]
        if header
        else range(frame.shape[1])
    )
    return frame.set_axis(labels, axis=1)
