"""Bringing a table into shape: a row for each sample, and a column for each variable."""

from dataclasses import replace

import pandas as pd

from isingviz.base.errors import InputError, Question
from isingviz.core.decoding.cells import meaning, meanings
from isingviz.io.read import limits
from isingviz.io.read.options import ReadOptions
from isingviz.io.read.table import RawTable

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
    """Turn text or a sheet whose variables are its rows. Arrays are turned as they are loaded."""
    if options.variables != "rows" or not table.has_lines:
        return table
    cells = table.cells.to_numpy(object)
    first_column = meanings(cells[:, 0])
    are_distinct = len(first_column) == len(cells)
    values = cells[:, 1:_COLUMNS_COMPARED].ravel()
    has_names = are_distinct and first_column.isdisjoint(meanings(values))
    places = pd.RangeIndex(1, cells.shape[1] + 1, name="cell")
    if has_names:
        turned = pd.DataFrame(cells[:, 1:].T, index=places[1:], columns=cells[:, 0])
    else:
        turned = pd.DataFrame(cells.T, index=places)
    return replace(table, cells=turned, has_header=has_names)


def exclude_columns(table: RawTable, options: ReadOptions) -> RawTable:
    if not options.exclude:
        return table
    excluded = table.columns_named(options.exclude)
    return table.with_cells(table.cells.drop(columns=excluded))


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
