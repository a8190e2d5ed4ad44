"""Parquet files."""

from pathlib import Path
from typing import Any

import pandas as pd

from isingviz.base.errors import InputError
from isingviz.io.read import limits
from isingviz.io.read.formats.narrowing import narrowed_frame
from isingviz.io.read.options import ReadOptions
from isingviz.io.read.table import RawTable

_BATCH_CELLS = 2**23  # a limit on memory: 64 MiB before a batch is narrowed
_FEWEST_BATCH_ROWS = 1024  # since each batch takes some time for every column


def read_parquet(path: Path, options: ReadOptions) -> RawTable:
    from pyarrow import parquet

    if options.variables == "rows":
        raise InputError("The variables of a Parquet file must be its columns.")
    with parquet.ParquetFile(path) as file:
        metadata = file.metadata
        _check_limits(metadata)
        # A column of lists or records is no variable.
        flat_columns = [field.name for field in file.schema_arrow if not field.type.num_fields]
        batch_rows = max(_FEWEST_BATCH_ROWS, _BATCH_CELLS // max(metadata.num_columns, 1))
        batches = file.iter_batches(batch_rows, columns=flat_columns)
        frames = (batch.to_pandas().reset_index(drop=True) for batch in batches)
        cells = pd.concat(map(narrowed_frame, frames))
    index = pd.RangeIndex(1, metadata.num_rows + 1, name="row")
    return RawTable(cells.set_axis(index), has_header=True)


def _check_limits(metadata: Any) -> None:
    row_groups = map(metadata.row_group, range(metadata.num_row_groups))
    n_bytes_stored = sum(row_group.total_byte_size for row_group in row_groups)
    n_cells = metadata.num_rows * metadata.num_columns
    limits.check(
        n_bytes=max(n_cells, n_bytes_stored),
        n_rows=metadata.num_rows,
        n_variables=metadata.num_columns,
    )
