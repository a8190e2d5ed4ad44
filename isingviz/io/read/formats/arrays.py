"""Files of arrays: numpy's two formats, and what they share with MATLAB's."""

import zipfile
from collections.abc import Callable, Mapping
from functools import partial
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.lib import format as npy
from scipy import sparse

from isingviz.io.read import limits
from isingviz.io.read.formats.narrowing import narrowed_array
from isingviz.io.read.formats.parts import chosen_part
from isingviz.io.read.options import ReadOptions
from isingviz.io.read.table import RawTable

DENSE_TYPE = np.dtype(np.float32)  # that a sparse matrix is unpacked to, at most
_SPARSE_MEMBERS = {"format", "shape", "data"}


class StoredArray(NamedTuple):
    """An array that is not loaded yet. `load` gives it, dense or sparse."""

    shape: tuple[int, ...]
    itemsize: int
    load: Callable[[], Any]


def read_npy(path: Path, options: ReadOptions) -> RawTable:
    values = npy.open_memmap(path, "r")
    stored = StoredArray(values.shape, values.itemsize, lambda: values)
    return table_of_arrays({path.stem: stored}, options)


def read_npz(path: Path, options: ReadOptions) -> RawTable:
    with zipfile.ZipFile(path) as archive:
        arrays = {
            member.removesuffix(".npy"): _stored_member(archive, member)
            for member in archive.namelist()
        }
        if arrays.keys() >= _SPARSE_MEMBERS:
            arrays = {path.stem: _stored_sparse(path, archive)}
        return table_of_arrays(arrays, options)


def table_of_arrays(arrays: Mapping[str, StoredArray], options: ReadOptions) -> RawTable:
    """Load the one array that holds the samples, with its variables as the columns."""
    tables = {name: stored for name, stored in arrays.items() if is_table(stored.shape)}
    stored = chosen_part(tables, options.array, "array")
    limits.check(n_bytes=prod(stored.shape) * stored.itemsize)
    limits.ask_orientation(stored.shape, options.variables)
    is_on_its_side = options.variables == "rows"
    n_rows, n_variables = stored.shape[::-1] if is_on_its_side else stored.shape
    limits.check(n_rows=n_rows, n_variables=n_variables)

    values = stored.load()
    if sparse.issparse(values):
        values = _dense(values)
    values = narrowed_array(np.asarray(values))
    if is_on_its_side:
        values = values.T
    index = pd.RangeIndex(1, n_rows + 1, name="sample")
    return RawTable(pd.DataFrame(values, index, copy=False), has_header=False)


def _dense(matrix: Any) -> np.ndarray:
    if matrix.format in ("csr", "csc", "bsr"):  # a wrong index would write outside the array
        matrix.check_format(full_check=True)
    matrix = matrix.tocsr()  # which adds up the entries that share a cell
    is_narrow = matrix.nnz == 0 or narrowed_array(matrix.data).dtype == np.int8
    return matrix.astype(np.int8 if is_narrow else DENSE_TYPE).toarray()


def _stored_sparse(path: Path, archive: zipfile.ZipFile) -> StoredArray:
    """The one matrix that scipy's `save_npz` wrote."""
    limits.check(n_bytes=sum(member.file_size for member in archive.infolist()))
    shape = tuple(_load_member(archive, "shape.npy").tolist())
    return StoredArray(shape, DENSE_TYPE.itemsize, partial(sparse.load_npz, path))


def is_table(shape: tuple[int, ...]) -> bool:
    """MATLAB gives two dimensions even to a number or a list."""
    return len(shape) == 2 and min(shape) > 1


def _stored_member(archive: zipfile.ZipFile, member: str) -> StoredArray:
    with archive.open(member) as stream:
        major_version, _ = npy.read_magic(stream)
        if major_version == 1:
            shape, _, dtype = npy.read_array_header_1_0(stream)
        else:
            shape, _, dtype = npy.read_array_header_2_0(stream)
    return StoredArray(shape, dtype.itemsize, partial(_load_member, archive, member))


def _load_member(archive: zipfile.ZipFile, member: str) -> np.ndarray:
    with archive.open(member) as stream:
        return npy.read_array(stream, allow_pickle=False)
