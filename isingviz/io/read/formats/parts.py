"""Choosing among the arrays or sheets of one file, for the option `array`."""

from collections.abc import Mapping
from typing import TypeVar

from isingviz.base.errors import InputError, Question
from isingviz.base.wording import listing

Part = TypeVar("Part")
_MOST_PARTS_LISTED = 20


def chosen_part(parts: Mapping[str, Part], wanted: object, kind: str) -> Part:
    """The part that is `wanted`, or the only one if that is None. `kind` is such as "sheet"."""
    if not parts:
        raise InputError(f"The file holds no {kind} with rows and columns.")
    if wanted is None:
        matching = list(parts)
        problem = f"more than one {kind}"
    else:
        alike = [name for name in parts if name.casefold() == str(wanted).casefold()]
        matching = [name for name in alike if name == wanted] or alike
        problem = f"no {kind} {wanted!r}, only"
    if len(matching) != 1:
        raise Question(
            f"The file holds {problem}: {listing(parts, _MOST_PARTS_LISTED)}. Choose one with the "
            "option `array`.",
            "array",
            parts,
        )
    return parts[matching[0]]
