"""What a column of samples stands for."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from isingviz.base.wording import listing

Level = float | str
SPIN_LEVELS = (-1.0, 1.0)
_LONGEST_SHOWN = 40  # characters of a level


class Variable(NamedTuple):
    """A column of samples.

    Attributes:
        levels: of a binary variable, the values in the user's data that became -1 and +1. Words
            are in lower case, since letter case is ignored in reading.
        label: what the file says of it beside its name, such as the text of a question, or "".
    """

    name: Hashable
    kind: str = "binary"
    levels: tuple[Level, ...] = SPIN_LEVELS
    label: str = ""


Variables = tuple[Variable, ...]


def binary_variables(
    names: Iterable[Hashable], levels: tuple[Level, Level] = SPIN_LEVELS
) -> Variables:
    return tuple(Variable(name, "binary", levels) for name in names)


def renamed(variables: Sequence[Variable], names: Iterable[Hashable]) -> Variables:
    pairs = zip(variables, names, strict=True)
    return tuple(variable._replace(name=name) for variable, name in pairs)


def shown_level(level: Level) -> str:
    """A number as it would be typed, or a word in quotes."""
    return repr(level[:_LONGEST_SHOWN]) if isinstance(level, str) else f"{level:.15g}"


def coding_notes(
    variables: Sequence[Variable], template: str = "{up} is +1 and {down} is -1{where}."
) -> list[str]:
    """A sentence on which value is +1, for each coding other than -1 and +1 themselves."""
    users = defaultdict(list)
    for variable in variables:
        users[variable.levels].append(variable.name)
    notes = []
    for levels, names in users.items():
        if levels != SPIN_LEVELS:
            down, up = map(shown_level, levels)
            where = f" in {listing(names, most=4)}" if len(users) > 1 else ""
            notes.append(template.format(up=up, down=down, where=where))
    return notes
