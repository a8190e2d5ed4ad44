"""A way to save a table of 0s and 1s in each format other than text, by a name for the file."""

import h5py
import numpy as np
import openpyxl
import pyreadstat
import rdata
from scipy import io, sparse


def save_hdf5(path, table):
    with h5py.File(path, "w", userblock_size=512) as file:
        file["trial/raster"] = table.to_numpy(np.uint8).T
        file["rate"] = [[20.0]]


def save_sparse_hdf5(path, table):
    matrix = sparse.csc_array(table.to_numpy(float))
    with h5py.File(path, "w") as file:
        file["s/data"] = matrix.data
        file["s/ir"] = matrix.indices.astype("u8")
        file["s/jc"] = matrix.indptr.astype("u8")
        file["s"].attrs["MATLAB_sparse"] = len(table)


def save_sheet_as_typed(path, table):
    book = openpyxl.Workbook()
    book.create_sheet("Empty")
    rows = [[None, *("Yes" if cell else "no" for cell in row)] for row in table.to_numpy()]
    for row in [["Sleep diary, 2026"], [], [None, *table.columns], *rows[:7], [], *rows[7:]]:
        book.worksheets[0].append(row)
    book.save(path)


SAVERS = {
    "plain.xlsx": lambda path, table: (table > 0).to_excel(path),
    "typed.XLSX": save_sheet_as_typed,
    "a.parquet": lambda path, table: table.to_parquet(path),
    "a.feather": lambda path, table: table.to_feather(path),
    "a.sav": lambda path, table: pyreadstat.write_sav(table, path, row_compress=True),
    "a.zsav": lambda path, table: pyreadstat.write_sav(table, path, compress=True),
    "a.por": lambda path, table: pyreadstat.write_por(table.rename(columns=str.upper), path),
    "a.dta": lambda path, table: table.to_stata(path, write_index=False, version=118),
    "a.xpt": lambda path, table: pyreadstat.write_xport(table, path),
    "a.rds": lambda path, table: rdata.write_rds(path, table.astype(float), compression=None),
    "a.RData": lambda path, table: rdata.write_rda(path, {"items": table.astype(float), "n": 400}),
    "sparse.npz": lambda path, table: sparse.save_npz(path, sparse.csr_array(table.to_numpy())),
    "coordinates.npz": lambda path, table: sparse.save_npz(path, sparse.coo_array(table > 0)),
    "nested.mat": lambda path, table: io.savemat(
        path, {"data": {"day": {"spikes": table.to_numpy(), "dt": 0.02}, "who": "me"}}
    ),
    "a.npy": lambda path, table: np.save(path, table.to_numpy(float)),
    "a.npz": lambda path, table: np.savez_compressed(
        path, spins=table.to_numpy(bool), times=np.arange(400)
    ),
    "v5.mat": lambda path, table: io.savemat(
        path, {"spikes": table.to_numpy(), "dt": 0.02, "note": "text"}
    ),
    "sparse.mat": lambda path, table: io.savemat(
        path, {"spikes": sparse.csc_array(table.to_numpy(float))}
    ),
    "struct.mat": lambda path, table: io.savemat(
        path, {"data": {"spikes": table.to_numpy(), "dt": 0.02}}
    ),
    "v73.mat": save_hdf5,
    "sparse73.mat": save_sparse_hdf5,
}
