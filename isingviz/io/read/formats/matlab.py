"""MATLAB files: version 7.3, which is HDF5, and the versions before it."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from isingviz.base.errors import InputError
from isingviz.io.read import limits
from isingviz.io.read.formats.arrays import DENSE_TYPE, StoredArray, is_table, table_of_arrays
from isingviz.io.read.formats.parts import chosen_part
from isingviz.io.read.options import ReadOptions
from isingviz.io.read.table import SPIKE, RawTable

_CONTAINERS = ("struct", "cell")
_NOT_NUMBERS = ("char", "object", "function", "opaque")
_ONE_BYTE = ("logical", "int8", "uint8")
_MOST_CELLS_INSPECTED = 2**22  # of an array, to see whether it is binary; a limit on the work

SpikeTrains = list[np.ndarray]  # the rising times of each unit
Part = StoredArray | SpikeTrains
NamedParts = Iterator[tuple[str, Part]]


def read_matlab(path: Path, options: ReadOptions) -> RawTable:
    """A part of a struct or a cell array is named as in MATLAB, such as data.trials{2}."""
    import h5py

    if not h5py.is_hdf5(path):
        return _table_of_parts(dict(_classic_parts(path)), options)
    with h5py.File(path, "r") as file:
        return _table_of_parts(dict(_hdf5_parts(file)), options)


def _table_of_parts(parts: dict[str, Part], options: ReadOptions) -> RawTable:
    trains = {name: part for name, part in parts.items() if not isinstance(part, StoredArray)}
    arrays = {
        name: part
        for name, part in parts.items()
        if isinstance(part, StoredArray) and is_table(part.shape)
    }
    # Beside spike times, an array is on offer only if it could be samples as it stands.
    if trains and options.array is None and options.binarise is None:
        is_wanted = options.bin_width is None
        arrays = {name: part for name, part in arrays.items() if is_wanted and _may_be_binary(part)}
    offered: dict[str, Part] = {**arrays, **trains}
    if not offered:
        raise InputError(
            "The file holds no array with rows and columns, and no spike times. Those must be a "
            "cell array of one row or column, with the rising times of one unit in each cell."
        )
    part = chosen_part(offered, options.array, "array")
    if isinstance(part, StoredArray):
        return table_of_arrays({"": part}, ReadOptions(variables=options.variables))
    units = np.repeat(np.arange(len(part)), [len(times) for times in part])
    # As categories, the units that never fire keep their place.
    columns = {"unit": pd.Categorical(units, range(len(part))), "time": np.concatenate(part)}
    cells = pd.DataFrame(columns, pd.RangeIndex(1, len(units) + 1, name=SPIKE))
    return RawTable(cells, has_header=True)


def _may_be_binary(stored: StoredArray) -> bool:
    if prod(stored.shape) > _MOST_CELLS_INSPECTED:
        return True
    values = stored.load()
    values = values.data if sparse.issparse(values) else np.asarray(values)
    return bool((values == 1).any() and (np.isin(values, (-1, 0, 1)) | np.isnan(values)).all())


def _spike_trains(members: Sequence[Any]) -> SpikeTrains | None:
    """The members as lists of times, if each is a list of numbers that never fall."""
    trains = []
    for member in members:
        times = np.asarray(member) if isinstance(member, np.ndarray | int | float) else None
        if times is None or is_table(times.shape) or times.ndim > 2:
            return None
        if times.size and times.dtype.kind not in "iuf":
            return None
        trains.append(times.ravel().astype(float))
        if not (np.diff(trains[-1]) >= 0).all():
            return None
    return trains if len(trains) > 1 and any(len(times) > 1 for times in trains) else None


def _classic_parts(path: Path) -> NamedParts:
    from scipy import io

    def load(name: str) -> Any:
        return io.loadmat(path, variable_names=[name], simplify_cells=True)[name]

    for name, shape, kind in io.whosmat(path):
        if kind in _CONTAINERS:  # whose contents are known only once they are loaded
            yield from _parts_within(load(name), name)
        elif kind not in _NOT_NUMBERS:
            itemsize = 1 if kind in _ONE_BYTE else DENSE_TYPE.itemsize
            yield name, StoredArray(shape, itemsize, partial(load, name))


def _parts_within(value: Any, name: str) -> NamedParts:
    """scipy gives a dict for a struct, a list for an array of them, and objects for cells."""
    if isinstance(value, dict):
        for field, member in value.items():
            yield from _parts_within(member, f"{name}.{field}")
    elif isinstance(value, list) and all(isinstance(member, dict) for member in value):
        for field in value[0] if value else ():
            if trains := _spike_trains([member.get(field) for member in value]):
                yield f"{name}.{field}", trains
        for number, member in enumerate(value, start=1):
            yield from _parts_within(member, f"{name}({number})")
    elif isinstance(value, list) or getattr(value, "dtype", None) == np.dtype(object):
        if trains := _spike_trains(value):
            yield name, trains
        members = value if isinstance(value, list) else value.ravel(order="F")
        for number, member in enumerate(members, start=1):
            yield from _parts_within(member, f"{name}{{{number}}}")
    elif hasattr(value, "shape") and value.dtype.kind in "biuf":
        yield name, StoredArray(value.shape, itemsize=1, load=lambda: value)


def _hdf5_parts(file: Any) -> NamedParts:
    import h5py

    nodes: dict[str, Any] = {}
    file.visititems(nodes.__setitem__)
    datasets = {place: node for place, node in nodes.items() if isinstance(node, h5py.Dataset)}
    if any(dataset.external or dataset.is_virtual for dataset in datasets.values()):
        raise InputError("The file refers to data in other files, which are not read.")
    for place, node in nodes.items():
        name = place.replace("/", ".")
        if name.startswith("#"):  # such as #refs#, which holds the contents of cells
            continue
        if "MATLAB_sparse" in node.attrs:
            yield name, _stored_sparse(nodes, place)
        elif place in datasets and h5py.check_ref_dtype(node.dtype) is h5py.Reference:
            limits.check(n_variables=node.size)
            cells = [file[reference] for reference in node[()].ravel()]
            cells = [cell if isinstance(cell, h5py.Dataset) else None for cell in cells]
            yield from _hdf5_cells(cells, name, is_list=not is_table(node.shape))
        elif place in datasets and _holds_numbers(node):
            yield name, _stored_dataset(node)


def _hdf5_cells(cells: list[Any], name: str, *, is_list: bool) -> NamedParts:
    """The parts of a cell array. `cells` has None for one that holds a struct."""
    numeric = {
        number: cell
        for number, cell in enumerate(cells, start=1)
        if cell is not None and _holds_numbers(cell)
    }
    tables = {number: cell for number, cell in numeric.items() if is_table(cell.shape)}
    for number, cell in tables.items():
        yield f"{name}{{{number}}}", _stored_dataset(cell)
    if is_list and not tables and len(numeric) == len(cells):
        limits.check(n_bytes=sum(cell.nbytes for cell in cells))
        # An empty array is stored as its shape.
        members = [np.empty(0) if "MATLAB_empty" in cell.attrs else cell[()] for cell in cells]
        if trains := _spike_trains(members):
            yield name, trains


def _holds_numbers(dataset: Any) -> bool:
    return dataset.dtype.kind in "biuf" and dataset.attrs.get("MATLAB_class") != b"char"


def _stored_dataset(dataset: Any) -> StoredArray:
    """MATLAB stores each array transposed."""
    return StoredArray(dataset.shape[::-1], dataset.dtype.itemsize, partial(np.transpose, dataset))


def _stored_sparse(nodes: dict[str, Any], place: str) -> StoredArray:
    """A matrix of compressed columns: its values, their rows, and where each column starts."""
    values, rows, column_starts = (nodes[f"{place}/{part}"] for part in ("data", "ir", "jc"))
    n_rows = int(nodes[place].attrs["MATLAB_sparse"])
    shape = (n_rows, len(column_starts) - 1)

    def load() -> sparse.csc_array:
        limits.check(n_bytes=values.nbytes + rows.nbytes + column_starts.nbytes)
        return sparse.csc_array((values[:], rows[:], column_starts[:]), shape)

    return StoredArray(shape, DENSE_TYPE.itemsize, load)
