"""Numbers with marks between their thousands. Only its column can tell what 12,000 means."""

import re
from collections.abc import Collection
from contextlib import suppress

import pandas as pd

from isingviz.base.errors import Question
from isingviz.core.decoding.columns import cell_address

DECIMAL_MARKS = {"point": ".", "comma": ","}
_OTHER_MARK = {".": ",", ",": "."}
_NEVER_DECIMAL = " '\N{RIGHT SINGLE QUOTATION MARK}\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"
_NUMERAL = re.compile(rf"[-+]?\d[\d.,{_NEVER_DECIMAL}]*")


def is_grouped(text: str, mark: str) -> bool:
    """Whether `mark` stands where it would between thousands, as the comma in 12,500.75."""
    decimals = "[.,]" if mark in _NEVER_DECIMAL else re.escape(_OTHER_MARK[mark])
    pattern = rf"[-+]?[1-9]\d{{0,2}}({re.escape(mark)}\d{{3}})+({decimals}\d+)?"
    return re.fullmatch(pattern, text) is not None


def without_thousands_marks(cells: pd.Series, *, are_whole: bool = False) -> pd.Series:
    """The column with a float for each such numeral. It asks if the mark may be a decimal one.

    Args:
        are_whole: whether the numbers are known to be whole, as counts are.
    """
    numerals = _numerals_in(cells)
    for mark in f",.{_NEVER_DECIMAL}":
        marked = [text for text in numerals.values() if mark in text]
        if not marked or not all(is_grouped(text, mark) for text in marked):
            continue
        has_bare_number = len(marked) < len(numerals)
        verdict = _marks_thousands(mark, marked, has_bare_number, are_whole)
        if verdict is None:
            raise _question_on(cells, mark)
        if verdict:
            return _as_numbers(cells, numerals, mark)
    return cells


def with_decimal_mark(cells: pd.Series, decimal: str) -> pd.Series:
    """The column with a float for each numeral, given the option `decimal`."""
    return _as_numbers(cells, _numerals_in(cells), _OTHER_MARK[DECIMAL_MARKS[decimal]])


def _numerals_in(cells: pd.Series) -> dict[str, str]:
    """Each distinct text of digits and marks, and the same without its padding."""
    if pd.api.types.is_numeric_dtype(cells) or isinstance(cells.dtype, pd.CategoricalDtype):
        return {}
    texts = (cell for cell in cells.unique() if isinstance(cell, str))
    return {text: text.strip() for text in texts if _NUMERAL.fullmatch(text.strip())}


def _marks_thousands(
    mark: str, marked: Collection[str], has_bare_number: bool, are_whole: bool
) -> bool | None:
    """For numerals that all could be grouped by `mark`. None if they could as well be decimals."""
    if mark in _NEVER_DECIMAL:
        return True
    if any(text.count(mark) > 1 or _OTHER_MARK[mark] in text for text in marked):
        return True
    if are_whole:
        may_be_padded = not has_bare_number and all(text.endswith("000") for text in marked)
        return None if may_be_padded else True
    if mark == ",":
        return None
    # A program that writes 1.250 writes 500.000 too, and one that writes 500 writes 1.25.
    is_odd_as_decimals = has_bare_number and any(text.endswith("0") for text in marked)
    return None if is_odd_as_decimals else False


def _as_numbers(cells: pd.Series, numerals: dict[str, str], thousands_mark: str) -> pd.Series:
    numbers = {}
    for cell, text in numerals.items():
        digits = text.replace(thousands_mark, "") if is_grouped(text, thousands_mark) else text
        with suppress(ValueError):  # such as a date, which stays text
            numbers[cell] = float(digits.replace(",", "."))
    if not numbers:
        return cells
    return cells.astype(object).map(lambda cell: numbers.get(cell, cell))


def _question_on(cells: pd.Series, mark: str) -> Question:
    is_marked = [isinstance(cell, str) and is_grouped(cell.strip(), mark) for cell in cells]
    row = is_marked.index(True)
    text = cells.iloc[row].strip()
    as_decimal = float(text.replace(",", "."))
    return Question(
        f"{cell_address(cells.name, cells.index, row)}: '{text}' may mean {as_decimal:g} or "
        f"{text.replace(mark, '')}. Set the option `decimal` to point or to comma, whichever "
        "stands before the decimals in this file, or write the numbers without the mark.",
        "decimal",
        DECIMAL_MARKS,
    )
