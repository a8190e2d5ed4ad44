"""What the text of one cell means."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable

from isingviz.core.variable import Level

Coding = tuple[Level, Level]  # the values that become -1 and +1

_MISSING_WORDS = frozenset(
    {"", "?", ".", "na", "n/a", "#n/a", "nan", "<na>", "-nan", "#na", "null", "missing"}
)
_NEGATION = "(un|in|im|non|not|no|dis|ab)[ _-]?"  # as in "unchecked" and "not met"
_ACCOUNTING_NEGATIVE = re.compile(r"\(([\d.]+)\)|([\d.]+)-")  # (1) and 1-, in spreadsheets
# Codings that need no explanation.
FAMILIAR_CODINGS: tuple[Coding, ...] = (
    (0.0, 1.0),
    (-1.0, 1.0),
    ("no", "yes"),
    ("n", "y"),
    ("false", "true"),
    ("f", "t"),
    ("off", "on"),
    ("absent", "present"),
    ("down", "up"),
    ("-", "+"),
    ("nay", "yea"),
    ("nay", "aye"),
    ("no", "aye"),
    ("negative", "positive"),
    ("against", "for"),
    ("low", "high"),
    ("disagree", "agree"),
    ("wrong", "right"),
    ("wrong", "correct"),
    ("silent", "active"),
    ("nein", "ja"),
    ("nee", "ja"),
    ("nej", "ja"),
    ("non", "oui"),
)


def meaning(cell: object, missing: Collection[Level | None] = ()) -> Level | None:
    """A number, a word without case or padding, or None if the cell is missing.

    Args:
        missing: the `meanings` of further values that mark a gap.
    """
    text = unicodedata.normalize("NFKC", str(cell)).strip().casefold()
    if text in _MISSING_WORDS:
        return None
    value = _number_or_word(text)
    return None if value in missing else value


def meanings(cells: Iterable[object]) -> set[Level | None]:
    return {meaning(cell) for cell in cells}


def as_coding(first: Level, second: Level) -> Coding:
    """Two values in the order -1, +1.

    Convention decides, or else a negating prefix. Failing both, +1 is the larger number or the
    later word, and a word beside a number.
    """
    down, up = sorted([first, second], key=lambda value: (isinstance(value, str), value))
    return conventional_coding(first, second) or (down, up)


def conventional_coding(first: Level, second: Level) -> Coding | None:
    """Two values in the order -1, +1, if their meaning settles it, as that of no and yes does."""
    for down, up in ((first, second), (second, first)):
        if (down, up) in FAMILIAR_CODINGS or _negates(down, up):
            return down, up
    return None


def _number_or_word(text: str) -> Level:
    numeral = text.replace(",", ".").replace("\N{MINUS SIGN}", "-")
    if negative := _ACCOUNTING_NEGATIVE.fullmatch(numeral):
        numeral = f"-{negative[1] or negative[2]}"
    try:
        number = float(numeral)
    except ValueError:
        return text
    return number if math.isfinite(number) else text


def _negates(word: Level, other: Level) -> bool:
    return isinstance(word, str) and bool(re.fullmatch(_NEGATION + re.escape(str(other)), word))
