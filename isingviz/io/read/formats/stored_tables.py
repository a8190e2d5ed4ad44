"""What the tables of statistics programs share: named columns, row names and value labels."""

from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd

from isingviz.base.errors import InputError
from isingviz.core.decoding.cells import meaning, meanings
from isingviz.core.decoding.table import filled_names
from isingviz.io.read.options import ReadOptions
from isingviz.io.read.table import ROW, RawTable

_ROW_NAMES = "row names"


def stored_table(
    cells: pd.DataFrame, options: ReadOptions, labels: Mapping[Hashable, str] | None = None
) -> RawTable:
    """A table with named columns. Its row names matter only if its rows are the variables."""
    if cells.empty:
        raise InputError("The table in this file is empty.")
    cells = cells.set_axis(filled_names(cells.columns), axis=1)
    if options.variables == "rows" and not pd.api.types.is_numeric_dtype(cells.index):
        cells = pd.concat([cells.index.to_series(name=_ROW_NAMES), cells], axis=1)
    cells.index = pd.RangeIndex(1, len(cells) + 1, name=ROW)
    return RawTable(cells, has_header=True, labels=labels or {})


def with_value_labels(
    codes: pd.Series, labels: Mapping[Any, str], options: ReadOptions
) -> pd.Series:
    """Categories in the order of their codes, if each code that occurs has a label of its own.

    Otherwise, as in a scale with labels only at its ends, the codes stay. So do those of a scale
    that is to be cut. The option `missing` may name a code or its label.
    """
    gaps = meanings(options.missing)
    gap_codes = [
        code
        for code, label in labels.items()
        if meaning(code, gaps) is None or (label.strip() and meaning(label, gaps) is None)
    ]
    codes = codes.mask(codes.isin(gap_codes))
    occurring = sorted(code for code in codes.dropna().unique() if meaning(code, gaps) is not None)
    words = [labels.get(code, "") for code in occurring]
    has_own_labels = len(meanings(words) - {None}) == len(occurring)
    if not has_own_labels or (options.expects_numbers and len(occurring) > 2):
        return codes
    places = pd.Index(occurring).get_indexer(codes)
    return pd.Series(pd.Categorical.from_codes(places, words), codes.index, name=codes.name)
