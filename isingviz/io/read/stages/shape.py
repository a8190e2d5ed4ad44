"""Bringing a table into shape: a row for each sample, and a column for each variable."""

from dataclasses import replace

import pandas as pd

from isingviz.base.errors import InputError, Question
from isingviz.base.wording import listing
from isingviz.core.decoding.cells import meaning, meanings
from isingviz.core.decoding.table import filled_names
from isingviz.io.read import limits
from isingviz.io.read.options import ReadOptions
from isingviz.io.read.table import LINE, ROW, RawTable

_COLUMNS_COMPARED = 50  # a limit on the work of telling names from values


def ask_about_numeric_header(table: RawTable, options: ReadOptions) -> None:
    """Above measurements, nothing tells a header of numbers from the first row."""
    is_guessed = table.has_header and options.header is None
    if not (is_guessed and options.expects_numbers):
        return
    if all(isinstance(meaning(name), float) for name in table.cells.columns):
        raise Question(
            "The first row is all numbers, and may be a header or data. Set the option `header`.",
            "header",
            [False, True],
        )


def split_bit_strings(table: RawTable, options: ReadOptions) -> RawTable:
    """A column for each bit of strings such as 0110, and then the counts that stood beside them."""
    cells = table.cells
    if cells.shape[1] > 2 or options.expects_numbers:
        return table
    strings = _bit_strings_in(cells.iloc[:, 0])
    if strings is None:
        return table
    n_bits = _common_length(strings)
    characters = strings.to_numpy(f"U{n_bits}").view("U1").reshape(-1, n_bits)
    bits = pd.DataFrame(characters, cells.index)
    beside = cells.iloc[:, 1:].rename(columns={1: n_bits})  # a number goes after those of the bits
    return replace(table, cells=pd.concat([bits, beside], axis=1), has_header=False)


def orient(table: RawTable, options: ReadOptions) -> RawTable:
    """Turn a table whose variables are its rows. Arrays are turned as they are loaded."""
    if options.variables != "rows" or table.cells.index.name not in (LINE, ROW):
        return table
    cells = table.cells
    name_column, n_descriptive = _descriptive_columns(cells, options)
    places = pd.RangeIndex(n_descriptive + 1, cells.shape[1] + 1, name="cell")
    names = None if name_column is None else filled_names(cells.iloc[:, name_column])
    turned = pd.DataFrame(cells.iloc[:, n_descriptive:].to_numpy().T, places, names)
    descriptive = list(cells.columns[:n_descriptive])
    if name_column is not None:
        source = descriptive.pop(name_column)
        if descriptive:
            table = table.with_note(f"The variables are named by the column {source}.")
    if descriptive:
        table = table.with_note(f"Left out, as describing the variables: {listing(descriptive)}.")
    return replace(table, cells=turned, has_header=names is not None, labels={}, empty_lines=())


def _descriptive_columns(cells: pd.DataFrame, options: ReadOptions) -> tuple[int | None, int]:
    """The position of the rows' names, if any, and how many columns stand before the samples.

    The names are the last column of distinct words, or else a first one of distinct numbers.
    The columns before them describe the variables, as do those right after that hold no samples.
    """
    later_cells = cells.iloc[:, -min(_COLUMNS_COMPARED, (cells.shape[1] + 1) // 2) :]
    sample_values = meanings(pd.unique(later_cells.to_numpy(object).ravel()))
    sample_values |= meanings([-1, 0, 1, *options.missing])
    name_column = None
    n_descriptive = 0
    for position, (_, column) in enumerate(cells.iloc[:, :_COLUMNS_COMPARED].items()):
        values = [value for value in map(meaning, column) if value is not None]
        strangers = [value for value in values if value not in sample_values]
        # A sample with a typo has one stranger.
        is_strange = len(strangers) > max(len(values) / 2, 1)
        are_words = is_strange and any(isinstance(value, str) for value in strangers)
        are_varied = len(set(values)) > 2 and not options.expects_numbers
        are_distinct = len(set(values)) == len(values)
        if are_distinct and (are_words or (position == 0 and are_varied)):
            name_column = position
            n_descriptive = position + 1
        elif position == n_descriptive and (are_words or (is_strange and are_varied)):
            n_descriptive += 1
    return name_column, n_descriptive


def exclude_columns(table: RawTable, options: ReadOptions) -> RawTable:
    if not options.exclude:
        return table
    excluded = table.columns_named(options.exclude)
    return table.with_cells(table.cells.drop(columns=excluded))


def drop_bookkeeping(table: RawTable) -> RawTable:
    """Those columns that the file marks as no variables, unless they have been given a role."""
    names = [name for name in table.bookkeeping if name in table.cells]
    if not names:
        return table
    note = f"Left out, as the survey program's own records: {listing(names)}."
    return table.with_cells(table.cells.drop(columns=names)).with_note(note)


def check_columns(table: RawTable, options: ReadOptions) -> None:
    """Before the work on each column. Too many of them may just mean a table on its side."""
    n_columns = table.cells.shape[1]
    if n_columns > limits.MAX_FILE_VARIABLES:
        limits.ask_orientation(table.cells.shape, options.variables)
        limits.check(n_variables=n_columns)
    table.check_names()


def _bit_strings_in(cells: pd.Series) -> pd.Series | None:
    """The column without padding, if most of it is strings of bits."""
    if not pd.api.types.is_string_dtype(cells):
        return None
    strings = cells.astype(str).str.strip()
    is_mostly_bits = strings.str.fullmatch("[01]+").mean() > 1 / 2
    return strings if is_mostly_bits and strings.str.len().max() > 1 else None


def _common_length(strings: pd.Series) -> int:
    lengths = strings.str.len().fillna(0)
    usual = int(lengths[lengths > 0].median())
    unusual = lengths[lengths != usual]
    if len(unusual):
        line = unusual.index[0]
        raise InputError(
            f"Line {line} has {unusual[line]:.0f} bits, where the others have {usual}."
        )
    return usual
