"""MATLAB files: version 7.3, which is HDF5, and the versions before it."""

from functools import partial
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from isingviz.base.errors import InputError
from isingviz.io.read import limits
from isingviz.io.read.formats.arrays import DENSE_TYPE, StoredArray, table_of_arrays
from isingviz.io.read.options import ReadOptions
from isingviz.io.read.table import RawTable

_NOT_NUMBERS = ("struct", "cell", "char", "object")
_ONE_BYTE = ("logical", "int8", "uint8")


def read_matlab(path: Path, options: ReadOptions) -> RawTable:
    """An array within a struct is named as in MATLAB, such as data.spikes."""
    import h5py

    if not h5py.is_hdf5(path):
        return table_of_arrays(_classic_arrays(path), options)
    with h5py.File(path, "r") as file:
        return table_of_arrays(_hdf5_arrays(file), options)


def _classic_arrays(path: Path) -> dict[str, StoredArray]:
    from scipy import io

    def load(name: str) -> Any:
        return io.loadmat(path, variable_names=[name], simplify_cells=True)[name]

    try:
        contents = io.whosmat(path)
    except io.matlab.MatReadError as error:
        raise ValueError(error) from None
    arrays = {}
    for name, shape, kind in contents:
        if kind == "struct" and prod(shape) == 1:
            # The fields of a struct are known only once it is loaded.
            for field, values in load(name).items():
                arrays[f"{name}.{field}"] = _already_loaded(values)
        elif kind not in _NOT_NUMBERS:
            itemsize = 1 if kind in _ONE_BYTE else DENSE_TYPE.itemsize
            arrays[name] = StoredArray(shape, itemsize, partial(load, name))
    return arrays


def _already_loaded(values: Any) -> StoredArray:
    return StoredArray(getattr(values, "shape", ()), itemsize=1, load=lambda: values)


def _hdf5_arrays(file: Any) -> dict[str, StoredArray]:
    import h5py

    nodes: dict[str, Any] = {}
    file.visititems(nodes.__setitem__)
    datasets = {place: node for place, node in nodes.items() if isinstance(node, h5py.Dataset)}
    if any(dataset.external or dataset.is_virtual for dataset in datasets.values()):
        raise InputError("The file refers to data in other files, which are not read.")
    arrays = {}
    for place, node in nodes.items():
        name = place.replace("/", ".")
        is_internal = name.startswith("#")  # such as #refs#, which holds the contents of cells
        if "MATLAB_sparse" in node.attrs:
            arrays[name] = _stored_sparse(nodes, place)
        elif place in datasets and node.dtype.kind in "biuf" and not is_internal:
            # MATLAB stores each array transposed.
            load = partial(np.transpose, node)
            arrays[name] = StoredArray(node.shape[::-1], node.dtype.itemsize, load)
    return arrays


def _stored_sparse(nodes: dict[str, Any], place: str) -> StoredArray:
    """A matrix of compressed columns: its values, their rows, and where each column starts."""
    values, rows, column_starts = (nodes[f"{place}/{part}"] for part in ("data", "ir", "jc"))
    n_rows = int(nodes[place].attrs["MATLAB_sparse"])
    shape = (n_rows, len(column_starts) - 1)

    def load() -> sparse.csc_array:
        limits.check(n_bytes=values.nbytes + rows.nbytes + column_starts.nbytes)
        matrix = sparse.csc_array((values[:], rows[:], column_starts[:]), shape)
        matrix.check_format(full_check=True)
        return matrix

    return StoredArray(shape, DENSE_TYPE.itemsize, load)
