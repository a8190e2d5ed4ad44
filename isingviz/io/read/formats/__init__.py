"""The formats that are read. A new one is a file here, and an entry in `READERS`.

A reader takes the path and the `ReadOptions`, checks the `limits` before it takes the memory, and
gives a `RawTable`. It imports its library only when it is called, since some are slow to import.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from isingviz.base.errors import InputError, Question
from isingviz.io.read import limits
from isingviz.io.read.formats.apart import run_apart
from isingviz.io.read.formats.arrays import read_npy, read_npz
from isingviz.io.read.formats.arrow import read_feather, read_parquet
from isingviz.io.read.formats.foreign import refuse_foreign
from isingviz.io.read.formats.matlab import read_matlab
from isingviz.io.read.formats.r_objects import read_r
from isingviz.io.read.formats.sampleset import read_sampleset
from isingviz.io.read.formats.sheets import read_sheet
from isingviz.io.read.formats.statistics import STATISTICS_FORMATS, read_statistics
from isingviz.io.read.formats.text import read_text
from isingviz.io.read.options import ReadOptions
from isingviz.io.read.table import RawTable

Reader = Callable[[Path, ReadOptions], RawTable]

# By suffix, in lower case. Text goes by too many to list, so any other suffix is read as text.
READERS: dict[str, Reader] = {
    ".xlsx": read_sheet,
    ".xlsm": read_sheet,
    **dict.fromkeys(STATISTICS_FORMATS, read_statistics),
    ".rds": read_r,
    ".rda": read_r,
    ".rdata": read_r,
    ".parquet": read_parquet,
    ".pq": read_parquet,
    ".feather": read_feather,
    ".arrow": read_feather,
    ".npy": read_npy,
    ".npz": read_npz,
    ".mat": read_matlab,
    ".json": read_sampleset,
}
# Their libraries crash on some damaged files, or take whatever memory a file claims to need.
_RUN_APART = (read_statistics, read_r, read_feather, read_matlab)
_LONGEST_CAUSE = 200  # characters of a library's own message


def read_table(path: Path, options: ReadOptions) -> RawTable:
    """The cells of a file of any format."""
    limits.check(n_bytes=path.stat().st_size)
    refuse_foreign(path)
    reader = READERS.get(path.suffix.lower())
    if reader is None:
        return read_text(path, options)
    if reader in _RUN_APART:
        return run_apart(_read_or_explain, path, options.values())
    return _read_or_explain(path, options.values())


def _read_or_explain(path: Path, options: dict[str, Any]) -> RawTable:
    suffix = path.suffix.lower()
    try:
        return READERS[suffix](path, ReadOptions(**options))
    except (InputError, ImportError):
        raise
    except UnicodeError:
        raise Question(
            f"{path.name} is damaged, or its text is not in the encoding that it states. If you "
            "know the true one, such as cp1252, name it as the `encoding`.",
            "encoding",
            ["cp1252", "utf-8"],
        ) from None
    except Exception as error:  # on a damaged file, the libraries raise errors of every kind
        cause = str(error)[:_LONGEST_CAUSE] or type(error).__name__
        raise InputError(f"{path.name} is damaged, or is no {suffix} file: {cause}") from None
