"""The reads of an annealer, as dimod or dwisc JSON."""

from pathlib import Path

import pandas as pd

from isingviz.core.samples import Samples
from isingviz.io.read.options import ReadOptions
from isingviz.io.read.table import RawTable


def read_sampleset(path: Path, options: ReadOptions) -> RawTable:
    """As the table that dimod would make of them, so that the later stages apply as to any."""
    from isingviz.io.annealer_files import read_reads

    samples = Samples(read_reads(path))
    cells = pd.DataFrame(samples.spins, columns=pd.Index(samples.names, tupleize_cols=False))
    if samples.rows.is_counted:
        cells = cells.assign(num_occurrences=samples.counts)
    return RawTable(cells, has_header=True, independent=samples.rows.independent)
