"""The cells of a file of any format, as one table."""

import csv
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing
from functools import partial
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from isingviz.base.errors import InputError, Question
from isingviz.base.wording import listing
from isingviz.core.samples import Samples
from isingviz.io.read import limits
from isingviz.io.read.delimited import narrowed, read_delimited

_UNREAD = {".dta", ".ods", ".pickle", ".pkl", ".rdata", ".rds", ".sav", ".xls"}


class Stored(NamedTuple):
    """An array that is not loaded yet."""

    shape: tuple[int, ...]
    itemsize: int
    load: Callable[[], Any]


def read_table(
    path: Path, encoding: str, header: bool | None, array: str | None, variables: str | None
) -> tuple[pd.DataFrame, bool]:
    """The cells, and whether the columns have a header.

    Text and sheets are indexed by "line", and lie as they were saved. Other formats come with the variables as
    columns.
    """
    suffix = path.suffix.lower()
    limits.check(n_bytes=path.stat().st_size)
    if suffix in _UNREAD:
        raise InputError(
            f"{suffix} files cannot be read. Save the table as CSV or xlsx, or pass it to iv.learn."
        )
    if suffix not in (".xlsx", ".xlsm", ".json", ".parquet", ".pq", *_ARRAYS):
        return read_delimited(path, encoding, header)
    try:
        if suffix.startswith(".xls"):
            return _sheet(path, header, array)
        if suffix not in _ARRAYS:
            return _reads(path) if suffix == ".json" else _parquet(path, variables), True
        with ExitStack() as opened:
            return _array(dict(_ARRAYS[suffix](path, opened)), array, variables), False
    except (InputError, MemoryError):
        raise
    except (
        ValueError,
        OSError,
        KeyError,
        TypeError,
        IndexError,
        EOFError,
        SyntaxError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise InputError(f"{path.name} is damaged, or is no {suffix} file: {error}") from None


def _chosen(found: Mapping[str, Any], wanted: str | None, kind: str) -> Any:
    if not found:
        raise InputError(f"The file holds no {kind} with rows and columns.")
    matching = [
        name for name in found if wanted is None or name.casefold() == str(wanted).casefold()
    ]
    if wanted not in found and len(matching) != 1:
        problem = f"several {kind}s" if wanted is None else f"no {kind} {wanted!r}, only"
        raise Question(
            f"The file holds {problem}: {listing(found, 20)}. Choose one with the option `array`.",
            "array",
            found,
        )
    return found[str(wanted) if wanted in found else matching[0]]


def _array(found: dict[str, Stored], wanted: str | None, variables: str | None) -> pd.DataFrame:
    tables = {
        name: stored
        for name, stored in found.items()
        if len(stored.shape) == 2 and min(stored.shape) > 1
    }
    shape, itemsize, load = _chosen(tables, wanted, "array")
    limits.check(n_bytes=prod(shape) * itemsize)
    limits.ask_orientation(shape, variables)
    n_rows, n_variables = shape[::-1] if variables == "rows" else shape
    limits.check(n_rows=n_rows, n_variables=n_variables)
    values = load()
    values = values.astype(np.float32).toarray() if sparse.issparse(values) else np.asarray(values)
    if (
        values.dtype.kind in "biuf"
        and values.dtype != np.int8
        and values.min() >= -128
        and values.max() < 128
    ):
        small = values.astype(np.int8)
        values = small if np.array_equal(small, values) else values
    return pd.DataFrame(
        values.T if variables == "rows" else values,
        pd.RangeIndex(1, n_rows + 1, name="sample"),
        copy=False,
    )


def _npy(path: Path, _: ExitStack) -> Iterator[tuple[str, Stored]]:
    values = np.lib.format.open_memmap(path, "r")
    yield path.stem, Stored(values.shape, values.itemsize, lambda: values)


def _npz(path: Path, opened: ExitStack) -> Iterator[tuple[str, Stored]]:
    archive = opened.enter_context(zipfile.ZipFile(path))
    for member in archive.namelist():
        stream = opened.enter_context(archive.open(member))
        version = np.lib.format.read_magic(stream)[0]
        shape, _, dtype = (
            np.lib.format.read_array_header_1_0
            if version == 1
            else np.lib.format.read_array_header_2_0
        )(stream)
        stream.seek(0)
        yield (
            member.removesuffix(".npy"),
            Stored(
                shape, dtype.itemsize, partial(np.lib.format.read_array, stream, allow_pickle=False)
            ),
        )


def _matlab(path: Path, opened: ExitStack) -> Iterator[tuple[str, Stored]]:
    import h5py
    from scipy import io

    if h5py.is_hdf5(path):
        yield from _hdf5(opened.enter_context(h5py.File(path, "r")))
        return

    def load(name: str) -> Any:
        return io.loadmat(path, variable_names=[name], simplify_cells=True)[name]

    try:
        listed = io.whosmat(path)
    except io.matlab.MatReadError as error:
        raise ValueError(error) from None
    for name, shape, kind in listed:
        if kind == "struct" and prod(shape) == 1:
            for field, values in load(name).items():
                yield (
                    f"{name}.{field}",
                    Stored(getattr(values, "shape", ()), 1, partial(lambda held: held, values)),
                )
        elif kind not in ("struct", "cell", "char", "object"):
            yield (
                name,
                Stored(
                    shape, 1 if kind in ("logical", "int8", "uint8") else 4, partial(load, name)
                ),
            )


def _hdf5(group: Any) -> Iterator[tuple[str, Stored]]:
    """MATLAB v7.3 stores each array transposed. Nothing is followed to another file."""
    import h5py

    nodes: dict[str, Any] = {}
    group.visititems(nodes.__setitem__)
    if any(
        isinstance(node, h5py.Dataset) and (node.external or node.is_virtual)
        for node in nodes.values()
    ):
        raise InputError("The file refers to data in other files, which are not read.")
    for place, node in nodes.items():
        name = place.replace("/", ".")
        if "MATLAB_sparse" in node.attrs:
            shape = int(node.attrs["MATLAB_sparse"]), len(nodes[f"{place}/jc"]) - 1
            parts = [nodes[f"{place}/{part}"] for part in ("data", "ir", "jc")]
            yield name, Stored(shape, 4, partial(_compressed_columns, parts, shape))
        elif (
            isinstance(node, h5py.Dataset)
            and node.dtype.kind in "biuf"
            and not name.startswith("#")
        ):
            yield name, Stored(node.shape[::-1], node.dtype.itemsize, partial(np.transpose, node))


def _compressed_columns(parts: list[Any], shape: tuple[int, int]) -> sparse.csc_array:
    limits.check(n_bytes=sum(part.nbytes for part in parts))
    matrix = sparse.csc_array(tuple(part[:] for part in parts), shape)
    matrix.check_format(full_check=True)
    return matrix


_ARRAYS = {".npy": _npy, ".npz": _npz, ".mat": _matlab}


def _parquet(path: Path, variables: str | None) -> pd.DataFrame:
    from pyarrow import parquet

    if variables == "rows":
        raise InputError("The variables of a Parquet file must be its columns.")
    with parquet.ParquetFile(path) as file:
        n_rows, n_columns = file.metadata.num_rows, file.metadata.num_columns
        stored = sum(file.metadata.row_group(k).total_byte_size for k in range(file.num_row_groups))
        limits.check(n_bytes=max(n_rows * n_columns, stored), n_rows=n_rows, n_variables=n_columns)
        flat = [
            field.name for field in file.schema_arrow if not field.type.num_fields
        ]  # no list is a variable
        batches = file.iter_batches(max(1024, 2**23 // max(n_columns, 1)), columns=flat)
        frame = pd.concat(narrowed(batch.to_pandas().reset_index(drop=True)) for batch in batches)
    return frame.set_axis(pd.RangeIndex(1, n_rows + 1, name="row"))


def _reads(path: Path) -> pd.DataFrame:
    from isingviz.io.annealer_files import read_reads

    samples = Samples(read_reads(path))
    frame = pd.DataFrame(samples.spins, columns=pd.Index(samples.names, tupleize_cols=False))
    if samples.n_samples > len(frame):
        frame = frame.assign(num_occurrences=samples.counts)
    frame.attrs["independent"] = samples.rows.independent
    return frame


def _sheet(path: Path, header: bool | None, wanted: str | None) -> tuple[pd.DataFrame, bool]:
    """Through text, so that titles, headers and empty rows are found as in any other table."""
    import openpyxl

    with zipfile.ZipFile(path) as archive:
        # A cell takes about thirty bytes of XML.
        limits.check(sheet_cells=sum(member.file_size for member in archive.infolist()) // 30)
    with (
        closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book,
        tempfile.TemporaryDirectory() as folder,
    ):
        for sheet in book.worksheets:
            sheet.reset_dimensions()
        filled = {
            sheet.title: sheet
            for sheet in book.worksheets
            if any(map(any, sheet.iter_rows(max_row=200, values_only=True)))
        }
        with Path(folder, "sheet.tsv").open("w", encoding="utf-8", newline="") as text:
            writer, n_cells, width = csv.writer(text, delimiter="\t"), 0, 0
            sheet = _chosen(filled, wanted, "sheet")
            width = max(map(len, sheet.iter_rows(max_row=200, values_only=True)))
            for row in sheet.iter_rows(values_only=True):
                limits.check(sheet_cells=(n_cells := n_cells + max(len(row), width)))
                writer.writerow(
                    [
                        *row[:width],
                        *[None] * (width - len(row)),
                        *(c for c in row[width:] if c is not None),
                    ]
                )
        return read_delimited(Path(text.name), "utf-8", header)
