"""The things that users pass as samples: arrays, DataFrames, lists of records and SampleSets."""

import sys
from collections.abc import Collection, Hashable, Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from isingviz.base.errors import InputError
from isingviz.core.decoding.arrays import plain_spins
from isingviz.core.decoding.decoded import Decoded
from isingviz.core.names import checked_names
from isingviz.core.rows import checked_counts
from isingviz.core.variable import binary_variables

MAX_SAMPLE_CELLS = 4_000_000_000  # a limit on memory, at a byte for each cell


def decode_source(data: Any, counts: ArrayLike | None, names: Iterable[Hashable] | None) -> Decoded:
    """The spins of `data`. `counts` and `names`, where given, replace its own."""
    if _is_sampleset(data):
        return _decode_sampleset(data, counts, names)
    table = _as_table(data)
    if 0 in table.shape:
        raise InputError("There are no samples: the table is empty.")
    if table.size > MAX_SAMPLE_CELLS:
        raise InputError(
            f"Samples are limited to {MAX_SAMPLE_CELLS:,} cells, and these have {table.size:,}."
        )
    row_counts = None if counts is None else checked_counts(counts, len(table))
    plain = plain_spins(table) if isinstance(table, np.ndarray) else None
    if plain is not None:
        variables = binary_variables(checked_names(names, table.shape[1]), plain.coding)
        return Decoded(plain.spins, variables, row_counts)

    from isingviz.core.decoding.table import decode_table  # pandas is slow to import

    return decode_table(table, counts=row_counts, names=names)


def has_lost_its_order(data: Any) -> bool:
    """Whether `data` is a SampleSet that was sorted by energy, and so is no time series."""
    if not _is_sampleset(data):
        return False
    steps = np.diff(data.record.energy)
    return bool((steps >= 0).all() and steps.any())


def _is_sampleset(data: Any) -> bool:
    """Told without importing dimod, which is slow."""
    return hasattr(data, "record") and hasattr(data, "variables")


def _decode_sampleset(
    sampleset: Any, counts: ArrayLike | None, names: Iterable[Hashable] | None
) -> Decoded:
    """Samplers return columns in any order, so these are sorted by label where that is possible."""
    labels = list(sampleset.variables)
    order = list(range(len(labels)))
    with suppress(TypeError):
        order = sorted(order, key=labels.__getitem__)
    if names is None:
        names = [labels[column] for column in order]
    if counts is None:
        counts = sampleset.record.num_occurrences
    return decode_source(sampleset.record.sample[:, order], counts, names)


def _as_table(data: Any) -> Any:
    """A DataFrame, or an array of two dimensions."""
    if "pandas" in sys.modules and isinstance(data, sys.modules["pandas"].DataFrame):
        return data
    if isinstance(data, str) or hasattr(data, "__fspath__"):
        raise InputError("This is a file name, not samples: read it with iv.read_samples.")
    if _holds_records(data):
        import pandas as pd

        return pd.DataFrame([dict(record) for record in data])
    if np.ma.is_masked(data):
        data = data.astype(float).filled(np.nan)
    if hasattr(data, "toarray"):  # a sparse matrix
        data = data.toarray()
    try:
        array = np.asarray(data)
    except ValueError:
        raise InputError("Every sample needs the same number of values.") from None
    if array.ndim != 2:
        raise InputError(
            f"Samples are a table with a row for each sample, not an array of shape {array.shape}."
        )
    return array


def _holds_records(data: Any) -> bool:
    """Whether each sample is a mapping from names to values."""
    is_scalar_array = getattr(data, "ndim", None) == 0
    if not isinstance(data, Collection) or is_scalar_array:
        return False
    return isinstance(next(iter(data), None), Mapping)
