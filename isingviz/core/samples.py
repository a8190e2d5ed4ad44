"""Binary samples, from anything that looks like them."""

import sys
from collections.abc import Collection, Hashable, Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from isingviz.base.errors import InputError
from isingviz.core import display
from isingviz.core.decoding.arrays import by_row, plain_spins
from isingviz.core.names import checked_names
from isingviz.core.timeseries.dependence import Dependence, is_time_series, measure

MAX_CELLS = 4_000_000_000
MAX_SAMPLES = 2**53


class Samples:
    """Rows of +-1 spins, each with a count. A missing cell is 0.

    `data` may be an array, a DataFrame, a dimod SampleSet or other Samples, with a row for each sample, in
    any two-valued coding. `independent` says whether the rows are independent or a time series, where you know;
    otherwise that is measured.

    Attributes:
        notes: sentences on how the data were understood, such as the value taken as +1.
        caveats: sentences on what was left out; every fit repeats them.
        groups: the samples of each value of the column that was read as the `group`, if any.
    """

    def __init__(
        self,
        data: Any,
        counts: ArrayLike | None = None,
        *,
        names: Iterable[Hashable] | None = None,
        independent: bool | None = None,
    ) -> None:
        self.notes: list[str] = []
        self.caveats: list[str] = []
        self.groups: dict[str, Samples] = {}
        if isinstance(data, Samples):
            self.notes, self.caveats, self.groups = (
                data.notes.copy(),
                data.caveats.copy(),
                data.groups,
            )
            names, counts = (
                data.names if names is None else names,
                data.counts if counts is None else counts,
            )
            data, independent = data.spins, data.independent if independent is None else independent
        elif hasattr(data, "record") and hasattr(data, "variables"):
            if (
                independent is None
                and (np.diff(data.record.energy) >= 0).all()
                and np.ptp(data.record.energy)
            ):
                independent = True  # sorted by energy, so their order in time is lost
            data, labels, occurrences = _from_sampleset(data)
            names, counts = (
                labels if names is None else names,
                occurrences if counts is None else counts,
            )

        if isinstance(data, Collection) and isinstance(
            next(iter(data if getattr(data, "ndim", 1) else ()), None), Mapping
        ):
            import pandas as pd

            data = pd.DataFrame([dict(row) for row in data])

        is_frame = "pandas" in sys.modules and isinstance(data, sys.modules["pandas"].DataFrame)
        table = data if is_frame else _as_array(data)
        if 0 in table.shape:
            raise InputError("There are no samples: the table is empty.")
        if table.size > MAX_CELLS:
            raise InputError(
                f"Samples are limited to {MAX_CELLS:,} cells, and these have {table.size:,}."
            )
        weights = None if counts is None else checked_counts(counts, len(table))
        if not is_frame and (plain := plain_spins(table)):
            spins = plain[0]
        else:
            from isingviz.core.decoding.table import (
                decode,  # pandas is slow to import, and plain arrays need none
            )

            decoded = decode(table, weights, names)
            spins, weights, names = decoded.spins, decoded.counts, decoded.names
            self.notes, self.caveats = decoded.notes, decoded.caveats
        if weights is not None and not weights.all():
            spins, weights = spins[weights > 0], weights[weights > 0]
        self._set(spins, weights, names, independent)

    @classmethod
    def trusted(
        cls,
        spins: np.ndarray,
        counts: np.ndarray | None,
        names: Iterable[Hashable],
        independent: bool | None = True,
    ) -> "Samples":
        """Take over an int8 array that is known to hold spins, without checking or copying it."""
        samples = cls.__new__(cls)
        samples.notes, samples.caveats, samples.groups = [], [], {}
        samples._set(spins, counts, names, independent)
        return samples

    def _set(
        self,
        spins: np.ndarray,
        counts: np.ndarray | None,
        names: Iterable[Hashable] | None,
        independent: bool | None,
    ) -> None:
        if not len(spins):
            raise InputError("There are no samples: every count is zero.")
        self.spins = by_row(spins)
        self.counts = np.ones(len(spins), np.int64) if counts is None else counts
        self.spins.flags.writeable = self.counts.flags.writeable = False
        self.n_spins: int = spins.shape[1]
        self.n_samples = int(self.counts.sum())
        self.names = checked_names(names, self.n_spins)
        if independent is False and self.n_samples > len(spins):
            raise InputError("Counted rows have no order in time, so they cannot be a time series.")
        self.independent = True if self.n_samples > len(spins) else independent

    @cached_property
    def dependence(self) -> Dependence:
        """How much the rows depend on each other; every error bar, threshold and resample allows for it."""
        if self.independent or len(self.spins) < 4:
            return Dependence()
        spins = self.filled(np.random.default_rng(0)) if self.n_missing else self.spins
        return (
            measure(spins) if self.independent is False or is_time_series(spins) else Dependence()
        )

    @cached_property
    def n_missing(self) -> int:
        """The number of missing cells."""
        if np.count_nonzero(self.spins) == self.spins.size:
            return 0
        return int(self.counts @ np.count_nonzero(self.spins == 0, axis=1))

    def filled(self, rng: np.random.Generator) -> np.ndarray:
        """The spins, with each missing cell drawn as often up as the rest of its column is."""
        up, seen = (self.counts @ marked for marked in (self.spins > 0, self.spins != 0))
        spins, gaps = self.spins.copy(), np.nonzero(self.spins == 0)
        spins[gaps] = np.where(rng.random(len(gaps[1])) * seen[gaps[1]] < up[gaps[1]], 1, -1)
        return spins

    def of_rows(self, rows: np.ndarray) -> "Samples":
        """Only these rows, in their order."""
        return Samples.trusted(self.spins[rows], self.counts[rows], self.names, self.independent)

    def complete(self) -> "Samples":
        """Only the rows without a missing cell."""
        if not self.n_missing:
            return self
        if not len(whole := np.flatnonzero(self.spins.all(axis=1))):
            raise InputError(
                "Every row has a missing cell. Use auto, or exclude the columns with the most gaps."
            )
        return self.of_rows(whole)

    @property
    def n_effective(self) -> float:
        """The number of independent samples that would tell as much about the couplings."""
        return self.n_samples / self.dependence.inflation

    def of_spins(self, spins: np.ndarray) -> "Samples":
        """Only these columns, with the dependence of the whole."""
        chosen = Samples.trusted(
            self.spins[:, spins], self.counts, [self.names[i] for i in spins], self.independent
        )
        chosen.dependence = self.dependence
        return chosen

    def compacted(self) -> "Samples":
        """`merged`, if the first rows suggest that it would save much."""
        probe = row_keys(self.spins[:: max(1, len(self.spins) // 1024 // 64)][:1024])
        saves = len(self.spins) > 2 ** min(self.n_spins, 60) or len(np.unique(probe)) < 0.9 * len(
            probe
        )
        return self.merged() if saves else self

    def merged(self) -> "Samples":
        """The same samples with each distinct row once, which forgets their order in time."""
        keys = row_keys(np.hstack([self.spins, -self.spins]) if self.n_missing else self.spins)
        _, first, group = np.unique(keys, return_index=True, return_inverse=True)
        merged = Samples.trusted(
            self.spins[first], np.bincount(group, self.counts).astype(np.int64), self.names
        )
        merged.notes, merged.caveats = self.notes.copy(), self.caveats.copy()
        if self.independent:  # a resample of a time series keeps its worth
            merged.dependence = self.dependence
        return merged

    def __repr__(self) -> str:
        size = (
            f"<Samples: {self.n_samples:,} of {self.n_spins:,} spins, in {len(self.spins):,} rows>"
        )
        return "\n".join([size, *self.notes, *self.caveats])

    def _repr_html_(self) -> str:
        heading = repr(self).partition("\n")[0]
        return display.summary(
            [heading.strip("<>"), *self.notes, *self.caveats], display.first_rows(self)
        )


def row_keys(spins: np.ndarray) -> np.ndarray:
    """One sortable value for each row, equal only for equal rows."""
    packed = np.zeros((len(spins), -(-spins.shape[1] // 64) * 8), np.uint8)
    packed[:, : -(-spins.shape[1] // 8)] = np.packbits(spins > 0, axis=1)
    return packed.view(np.uint64 if packed.shape[1] == 8 else f"V{packed.shape[1]}")[:, 0]


def checked_counts(counts: ArrayLike, n_rows: int) -> np.ndarray:
    values = np.asarray(counts)
    if values.shape != (n_rows,):
        raise InputError(
            f"counts must hold one number for each of the {n_rows:,} rows, not shape {values.shape}."
        )
    if values.dtype.kind not in "iuf" or not ((values >= 0) & (values == np.floor(values))).all():
        raise InputError("counts must be whole numbers, none negative or missing.")
    if values.sum(dtype=float) > MAX_SAMPLES:
        raise InputError(f"The counts may add up to at most {MAX_SAMPLES:,}.")
    return values.astype(np.int64)


def _as_array(data: Any) -> np.ndarray:
    if isinstance(data, str) or hasattr(data, "__fspath__"):
        raise InputError("This is a file name, not samples: read it with iv.read_samples.")
    if np.ma.is_masked(data):
        return data.astype(float).filled(np.nan)
    try:
        array = np.asarray(data.toarray() if hasattr(data, "toarray") else data)
    except ValueError:
        raise InputError("Every sample needs the same number of values.") from None
    if array.ndim != 2:
        raise InputError(
            f"Samples are a table with a row for each sample, not an array of shape {array.shape}."
        )
    return array


def _from_sampleset(sampleset: Any) -> tuple[np.ndarray, list[Hashable], np.ndarray]:
    """Columns in label order where labels can be sorted, since samplers return them in any order."""
    labels = list(sampleset.variables)
    order = list(range(len(labels)))
    with suppress(TypeError):
        order = sorted(order, key=labels.__getitem__)
    return (
        sampleset.record.sample[:, order],
        [labels[k] for k in order],
        sampleset.record.num_occurrences,
    )
