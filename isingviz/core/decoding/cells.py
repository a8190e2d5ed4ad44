"""What the text of one cell means."""

import math
import re
from collections.abc import Collection

Value = float | str

MISSING = frozenset(
    {"", "?", ".", "na", "n/a", "#n/a", "nan", "<na>", "-nan", "#na", "null", "missing"}
)
# Codings that need no explanation, as (the value for -1, the value for +1).
CODINGS: tuple[tuple[Value, Value], ...] = (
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


def meaning(cell: object, missing: Collection[Value | None] = ()) -> Value | None:
    """A number, a word without case or padding, or None if the cell is missing."""
    text = str(cell).strip().casefold()
    value: Value = text
    try:
        number = float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
        value = number if math.isfinite(number) else text
    except ValueError:
        pass
    return None if text in MISSING or value in missing else value


def ordered(a: Value, b: Value) -> tuple[Value, Value]:
    """Two values as (-1, +1): by convention, else the larger number or the later word is +1."""
    if (a, b) in CODINGS or (b, a) in CODINGS:
        return (a, b) if (a, b) in CODINGS else (b, a)
    for low, high in ((a, b), (b, a)):
        if isinstance(low, str) and re.fullmatch(
            rf"(un|in|im|non|not|no|dis|ab)[ _-]?{re.escape(str(high))}", low
        ):
            return low, high
    low, high = sorted([a, b], key=lambda value: (isinstance(value, str), value))
    return low, high
