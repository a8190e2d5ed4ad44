"""Samples from a file, stage by stage. What is ambiguous is asked, never guessed."""

from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Literal

from isingviz.core.decoding.cells import meanings
from isingviz.core.decoding.decoded import Decoded
from isingviz.core.decoding.table import decode_table
from isingviz.core.samples import Samples
from isingviz.core.variable import Variable, renamed
from isingviz.io.files import FilePath
from isingviz.io.read import limits
from isingviz.io.read.formats import read_table
from isingviz.io.read.options import ReadOptions
from isingviz.io.read.stages.counts import (
    ask_about_counts,
    ask_about_named_counts,
    decode_histogram,
    given_counts,
    set_counts_aside,
)
from isingviz.io.read.stages.measurements import cut_measurements
from isingviz.io.read.stages.numbers import read_decimals
from isingviz.io.read.stages.roles import roles_of, set_roles_aside
from isingviz.io.read.stages.shape import (
    ask_about_numeric_header,
    check_columns,
    drop_bookkeeping,
    exclude_columns,
    orient,
    split_bit_strings,
)
from isingviz.io.read.stages.spikes import ask_about_spike_times, bin_spikes
from isingviz.io.read.stages.tick_boxes import fill_tick_boxes
from isingviz.io.read.table import RawTable


def read_samples(
    path: FilePath,
    *,
    array: str | None = None,
    variables: Literal["columns", "rows"] | None = None,
    group: Hashable | None = None,
    covariates: Iterable[Hashable] = (),
    weights: Hashable | None = None,
    cluster: Hashable | None = None,
    series: Hashable | None = None,
    counts: Hashable | Literal[False] | None = None,
    header: bool | None = None,
    independent: bool | None = None,
    blank: Literal["no", "missing"] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    exclude: Iterable[Hashable] = (),
    missing: Iterable[object] = (),
    binarise: str | float | None = None,
    bin_width: float | None = None,
) -> Samples:
    """Read a file of samples.

    What is ambiguous raises a `Question`, which names the option that settles it. Without a header,
    columns are numbered from 0.

    Args:
        path: delimited text (plain or compressed), xlsx, SPSS, Stata, SAS, R, Parquet, Feather,
            npy, npz, MATLAB, or dimod or dwisc JSON.
        array: which array, sheet or data frame, where the file has several.
        variables: whether the variables are the columns or the rows; asked for if the table is
            wider than long.
        group: a column that splits the rows into `samples.groups`, each with its own fields.
        covariates: columns, numeric or not, that shift the fields.
        weights: a column of weights, as in a survey. Only their ratios matter.
        cluster: a column, such as the person, whose rows may depend on each other in any way.
        series: a column, such as the trial, whose rows each form a time series.
        counts: the column that counts each row, or False or "none" if none does.
        header: whether the table has one, where that cannot be told, as with columns named 0 and 1.
        independent: whether the rows are independent or a time series; measured by default.
        blank: what an empty cell means in columns that hold just one value, as tick boxes do.
        encoding: of the text, if it is not UTF-8, UTF-16 or Western European (cp1252).
        decimal: the mark before decimals; asked for if a number such as 1,250 is in doubt.
        exclude: columns to leave out.
        missing: further values that mark a gap, such as -99.
        binarise: "median", "mean" or a number; in numeric columns of more than two values, what is
            above it is +1.
        bin_width: read spike times, and make a row for each stretch of this length.
    """
    arguments = locals()
    options = ReadOptions(**{name: arguments[name] for name in ReadOptions.described()})

    table = read_table(Path(path).expanduser(), options)
    ask_about_numeric_header(table, options)
    table = split_bit_strings(table, options)
    table = orient(table, options)
    table = exclude_columns(table, options)
    table = read_decimals(table, options)

    # Two kinds of table have rows that are not single samples, and end here.
    if options.bin_width is not None:
        return bin_spikes(table, options)
    ask_about_spike_times(table, options)
    histogram = decode_histogram(table, options)
    if histogram is not None:
        return Samples.of_decoded(_as_described(_renumbered(histogram), table), True, roles={})

    table = set_roles_aside(table, options)
    table = set_counts_aside(table, options)
    table = drop_bookkeeping(table)
    check_columns(table, options)
    table = fill_tick_boxes(table, options)
    table = cut_measurements(table, options)
    decoded = _decode(table, options)
    return Samples.of_decoded(
        decoded,
        independent=table.independent if options.independent is None else options.independent,
        roles=roles_of(table, options),
        gaps=meanings(options.missing),
    )


def _decode(table: RawTable, options: ReadOptions) -> Decoded:
    """The table's spins, unless they leave a doubt about which way it lies or about its counts."""
    decoded = decode_table(
        table.cells,
        counts=given_counts(table),
        missing=options.missing,
        find_counts=options.counts is None,
    )
    if decoded.counts is None:
        n_rows, n_spins = decoded.spins.shape
        if n_spins > n_rows:
            limits.ask_orientation(table.cells.shape, options.variables)
        if options.counts is None:
            ask_about_counts(table, decoded)
    elif options.counts is None:
        ask_about_named_counts(table, decoded)
    # A user who has picked columns by number knows the others by their numbers too.
    keeps_names = table.has_header or options.exclude or options.describes_rows
    if not keeps_names:
        decoded = _renumbered(decoded)
    return _as_described(decoded, table)


def _as_described(decoded: Decoded, table: RawTable) -> Decoded:
    """With what the file and the stages have said of the table."""
    variables = tuple(
        Variable(variable.name, variable.kind, variable.levels, table.labels.get(variable.name, ""))
        for variable in decoded.variables
    )
    notes = (*table.notes, *decoded.notes)
    return decoded._replace(
        variables=variables, notes=notes, n_empty_rows=len(table.empty_lines), may_lose_rows=True
    )


def _renumbered(decoded: Decoded) -> Decoded:
    return decoded._replace(variables=renamed(decoded.variables, range(len(decoded.variables))))
