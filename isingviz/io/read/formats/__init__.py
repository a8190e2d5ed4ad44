"""The formats that are read. A new one is a file here, and an entry in `READERS`.

A reader takes the path and the `ReadOptions`, checks the `limits` before it takes the memory, and
gives a `RawTable`. It imports its library only when it is called, since some are slow to import.
"""

import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

from isingviz.base.errors import InputError
from isingviz.io.read import limits
from isingviz.io.read.formats.arrays import read_npy, read_npz
from isingviz.io.read.formats.matlab import read_matlab
from isingviz.io.read.formats.parquet import read_parquet
from isingviz.io.read.formats.sampleset import read_sampleset
from isingviz.io.read.formats.sheets import read_sheet
from isingviz.io.read.formats.text import read_text
from isingviz.io.read.options import ReadOptions
from isingviz.io.read.table import RawTable

Reader = Callable[[Path, ReadOptions], RawTable]

# By suffix, in lower case. Text goes by too many to list, so any other suffix is read as text.
READERS: dict[str, Reader] = {
    ".xlsx": read_sheet,
    ".xlsm": read_sheet,
    ".parquet": read_parquet,
    ".pq": read_parquet,
    ".npy": read_npy,
    ".npz": read_npz,
    ".mat": read_matlab,
    ".json": read_sampleset,
}
_KNOWN_NOT_TEXT = {".dta", ".ods", ".pickle", ".pkl", ".rdata", ".rds", ".sav", ".xls"}
# What the readers' libraries raise on a file that is cut short or is of another format.
_DAMAGE = (
    ValueError,
    OSError,
    KeyError,
    TypeError,
    IndexError,
    EOFError,
    SyntaxError,
    zipfile.BadZipFile,
    zlib.error,
)


def read_table(path: Path, options: ReadOptions) -> RawTable:
    """The cells of a file of any format."""
    limits.check(n_bytes=path.stat().st_size)
    suffix = path.suffix.lower()
    if suffix in _KNOWN_NOT_TEXT:
        raise InputError(
            f"{suffix} files cannot be read. Save the table as CSV or xlsx, or pass it to iv.learn."
        )
    if suffix not in READERS:
        return read_text(path, options)
    try:
        return READERS[suffix](path, options)
    except InputError:  # which is a ValueError too
        raise
    except _DAMAGE as error:
        raise InputError(f"{path.name} is damaged, or is no {suffix} file: {error}") from None
