"""Parquet and Feather files, through pyarrow."""

from pathlib import Path
from typing import Any

import pandas as pd

from isingviz.io.read import limits
from isingviz.io.read.formats.narrowing import narrowed_frame
from isingviz.io.read.formats.stored_tables import stored_table
from isingviz.io.read.options import ReadOptions
from isingviz.io.read.table import RawTable

_BATCH_CELLS = 2**23  # a limit on memory: 64 MiB before a batch is narrowed
_FEWEST_BATCH_ROWS = 1024  # since each batch takes some time for every column


def read_parquet(path: Path, options: ReadOptions) -> RawTable:
    from pyarrow import parquet

    with parquet.ParquetFile(path) as file:
        metadata = file.metadata
        _check_limits(metadata)
        batch_rows = max(_FEWEST_BATCH_ROWS, _BATCH_CELLS // max(metadata.num_columns, 1))
        batches = file.iter_batches(batch_rows, columns=_flat_columns(file.schema_arrow))
        frames = [_as_frame(batch) for batch in batches]
    return stored_table(pd.concat(frames) if frames else pd.DataFrame(), options)


def read_feather(path: Path, options: ReadOptions) -> RawTable:
    from pyarrow import feather

    table = feather.read_table(path, memory_map=False)
    limits.check(n_bytes=table.nbytes, n_rows=table.num_rows)
    return stored_table(_as_frame(table.select(_flat_columns(table.schema))), options)


def _flat_columns(schema: Any) -> list[str]:
    """A column of lists or records is no variable."""
    return [field.name for field in schema if not field.type.num_fields]


def _as_frame(table: Any) -> pd.DataFrame:
    table.validate(full=True)  # or a damaged offset would be followed out of its buffer
    frame = table.to_pandas()
    return narrowed_frame(frame.reset_index(drop=True)).set_axis(frame.index)


def _check_limits(metadata: Any) -> None:
    row_groups = map(metadata.row_group, range(metadata.num_row_groups))
    n_bytes_stored = sum(row_group.total_byte_size for row_group in row_groups)
    n_cells = metadata.num_rows * metadata.num_columns
    limits.check(
        n_bytes=max(n_cells, n_bytes_stored),
        n_rows=metadata.num_rows,
        n_variables=metadata.num_columns,
    )
