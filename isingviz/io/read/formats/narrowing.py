"""A byte for each small integer, instead of eight, so that a large file fits in memory."""

import numpy as np
import pandas as pd

_BYTE = np.iinfo(np.int8)


def narrowed_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """With int8 for each column of int64 whose values fit."""
    # Given the name of a type, pandas would swap the process's warning filters while it looks it
    # up, which is not safe on threads.
    integers = frame.select_dtypes(np.dtype(np.int64))
    if integers.empty:
        return frame
    values = integers.to_numpy()
    fits = (values.min(axis=0) >= _BYTE.min) & (values.max(axis=0) <= _BYTE.max)
    narrow = pd.DataFrame(values.astype(np.int8), frame.index, integers.columns, copy=False)
    if np.count_nonzero(fits) == frame.shape[1]:
        return narrow
    narrow = narrow.loc[:, fits]
    others = frame.loc[:, ~frame.columns.isin(narrow.columns)]
    return pd.concat([others, narrow], axis=1)[frame.columns]


def narrowed_array(values: np.ndarray) -> np.ndarray:
    """As int8, if that changes no value."""
    if values.dtype.kind not in "biuf" or values.dtype == np.int8:
        return values
    fits = values.min() >= _BYTE.min and values.max() <= _BYTE.max  # never with a NaN
    if not fits:
        return values
    narrow = values.astype(np.int8)
    return narrow if np.array_equal(narrow, values) else values
