"""Binary samples, from anything that looks like them, and other samples from those."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from isingviz.base.errors import InputError
from isingviz.base.wording import counted
from isingviz.core.building import caveats_on_columns, changed_rows, is_counted_in, split_off_rows
from isingviz.core.decoding.arrays import by_row
from isingviz.core.decoding.decoded import Decoded
from isingviz.core.decoding.sources import decode_source, has_lost_its_order
from isingviz.core.dependence import filled_at_random
from isingviz.core.distinct import distinct_rows, keys_with_gaps, repeats_often
from isingviz.core.names import checked_names
from isingviz.core.positions import column_positions, row_positions
from isingviz.core.rows import Rows, checked_counts
from isingviz.core.sample_facts import SampleFacts
from isingviz.core.variable import Level, Variables, renamed


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Samples(SampleFacts):
    """Rows of +-1 spins, each with a count. Samples never change: `take` gives others.

    Args:
        data: an array, a DataFrame, a dimod SampleSet or other Samples, with a row for each sample,
            in any two-valued coding.
        counts: how many samples each row stands for.
        names: one for each column.
        independent: whether the rows are independent or a time series, where you know. Otherwise
            that is measured.
        group: a label for each row. Each group gets fields of its own.
        covariates: a table with a row for each row. Its columns, numeric or not, shift the fields.
        weights: a number for each row, as in a survey. Only their ratios matter.
        cluster: a label for each row, such as the person. Only clusters are independent.
        series: a label for each row, such as the trial. Each is a time series of its own.

    Attributes:
        spins: -1 or +1 for each row and variable, and 0 for a missing cell.
        variables: each column's name, and the values that became -1 and +1.
        rows: the counts, groups, weights, clusters and series of the rows,
            and what is known of their order.
    """

    def __init__(
        self,
        data: Any,
        counts: ArrayLike | None = None,
        *,
        names: Iterable[Hashable] | None = None,
        independent: bool | None = None,
        group: ArrayLike | None = None,
        covariates: Any = None,
        weights: ArrayLike | None = None,
        cluster: ArrayLike | None = None,
        series: ArrayLike | None = None,
    ) -> None:
        roles = {
            "group": group,
            "covariates": covariates,
            "weights": weights,
            "cluster": cluster,
            "series": series,
        }
        if isinstance(data, Samples):
            self._copy(data, counts, names=names, independent=independent, roles=roles)
            return
        decoded = decode_source(data, counts, names)
        if independent is None and has_lost_its_order(data):
            independent = True
        vars(self).update(vars(self.of_decoded(decoded, independent, roles)))

    @classmethod
    def of_decoded(
        cls,
        decoded: Decoded,
        independent: bool | None,
        roles: Mapping[str, Any],
        gaps: Collection[Level | None] = (),
    ) -> "Samples":
        """With caveats on the columns that explain the means. See `with_roles` for the last two."""
        decoded, rows = split_off_rows(decoded, independent, roles, gaps)
        samples = cls.trusted(
            decoded.spins, decoded.variables, rows, notes=decoded.notes, caveats=decoded.caveats
        )
        caveats = caveats_on_columns(decoded, rows, samples._means)
        vars(samples)["_source_caveats"] += tuple(caveats)
        return samples

    @classmethod
    def of(cls, data: Any) -> "Samples":
        """What every call that takes samples does with them first."""
        return data if isinstance(data, Samples) else cls(data)

    @classmethod
    def trusted(
        cls,
        spins: np.ndarray,
        variables: Variables,
        rows: Rows | None = None,
        *,
        notes: Iterable[str] = (),
        caveats: Iterable[str] = (),
    ) -> Self:
        """Take over an int8 array that is known to hold spins, without checking or copying it.

        By default each row is one independent sample.
        """
        samples = cls.__new__(cls)
        if rows is None:
            rows = Rows.single(len(spins))
        samples._fill(spins, variables, rows, notes, caveats)
        return samples

    def _copy(
        self,
        other: "Samples",
        counts: ArrayLike | None,
        *,
        names: Iterable[Hashable] | None,
        independent: bool | None,
        roles: Mapping[str, Any],
    ) -> None:
        """Spins are never decoded twice, since their 0 is a gap and not a value."""
        variables = other.variables
        if names is not None:
            variables = renamed(variables, checked_names(names, other.n_spins))
        rows = changed_rows(other.rows, counts, independent, roles)
        self._fill(other.spins, variables, rows, other._source_notes, other._source_caveats)

    def _fill(
        self,
        spins: np.ndarray,
        variables: Variables,
        rows: Rows,
        notes: Iterable[str],
        caveats: Iterable[str],
    ) -> None:
        occurs = is_counted_in(rows)
        if not occurs.all():
            n_weightless = int(rows.counts @ ~occurs)
            if n_weightless:
                notes = [*notes, f"Left out {counted(n_weightless, 'row')} of zero weight."]
            spins = spins[occurs]
            rows = rows.take(occurs)
        if not len(rows):
            raise InputError("There are no samples: every count is zero.")
        spins = by_row(spins)
        spins.flags.writeable = False
        vars(self).update(
            spins=spins,
            variables=variables,
            rows=rows,
            _source_notes=tuple(notes),
            _source_caveats=tuple(caveats),
        )

    @property
    def groups(self) -> dict[str, "Samples"]:
        """The samples of each value of the column that was read as the `group`, if any."""
        return dict(self._groups)

    @cached_property
    def _groups(self) -> dict[str, "Samples"]:
        group = self.rows.group
        if group is None:
            return {}
        ungrouped = self._with(rows=replace(self.rows, group=None))
        return {
            label: ungrouped.take(group.codes == group.labels.index(label))
            for label in self.rows.group_sizes()
        }

    def take(
        self,
        rows: ArrayLike | slice | None = None,
        *,
        columns: Iterable[Hashable] | None = None,
        counts: ArrayLike | None = None,
    ) -> "Samples":
        """A part of the samples, or the same rows with other counts.

        The result keeps its levels, gaps and notes, and all that `rows` says of each row.

        Args:
            rows: positions, a mask or a slice. A part of a time series is measured afresh.
            columns: the names or positions of the variables. They keep the dependence of the whole.
            counts: one for each row taken, as in a resample. Rows at 0 go. The order in time is
                lost, but a sample is still worth what one of the whole was. To weigh a part as
                it is worth alone, take its rows first.
        """
        spins = self.spins
        variables = self.variables
        taken = self.rows
        if columns is not None:
            kept = column_positions(columns, self.names)
            spins = spins[:, kept]
            variables = tuple(variables[column] for column in kept)
            taken = replace(taken, dependence=self.dependence)
        if rows is not None:
            positions = row_positions(rows, len(self.rows))
            spins = spins.take(positions, axis=0)
            taken = taken.take(positions)
        if counts is not None:
            taken = replace(
                taken,
                counts=checked_counts(counts, len(taken)),
                independent=True,
                dependence=self.dependence._replace(block=1, is_uneven=False),
            )
        return self._with(spins=spins, variables=variables, rows=taken)

    def complete(self) -> "Samples":
        """Only the rows without a missing cell."""
        if not self.n_missing:
            return self
        return self.take(self.spins.all(axis=1))

    def merged(self) -> "Samples":
        """Each distinct row once, with its count. A group, weight and so on tell rows apart."""
        keys = keys_with_gaps(self.spins, bool(self.n_missing), self.rows.kinds())
        rows, counts = distinct_rows(keys, self.counts)
        return self.take(rows, counts=counts)

    def compacted(self) -> "Samples":
        """`merged`, if that would save much."""
        if not repeats_often(self.spins):
            return self
        if self.rows.series is None:
            return self.merged()
        # Merging loses the order in time, and so the use of the series.
        rows = replace(self.rows, series=None, dependence=self.dependence)
        return self.with_rows(rows).merged()

    def with_rows(self, rows: Rows) -> "Samples":
        """The same cells, in rows that relate to each other in another way."""
        return self._with(rows=rows)

    def pooled(self) -> "Samples":
        """The same rows without their groups."""
        if self.rows.group is None:
            return self
        return self._with(rows=replace(self.rows, group=None, dependence=self.dependence))

    def with_spins(self, spins: np.ndarray) -> "Samples":
        """The same rows with these cells, as when their gaps have been filled."""
        return self._with(spins=spins, rows=replace(self.rows, dependence=self.dependence))

    def filled(self, rng: np.random.Generator) -> np.ndarray:
        """The spins, with each missing cell drawn as often up as the rest of its column is."""
        return filled_at_random(self.spins, self.counts, rng) if self.n_missing else self.spins

    def _with(
        self, *, rows: Rows, spins: np.ndarray | None = None, variables: Variables | None = None
    ) -> "Samples":
        return Samples.trusted(
            self.spins if spins is None else spins,
            self.variables if variables is None else variables,
            rows,
            notes=self._source_notes,
            caveats=self._source_caveats,
        )
