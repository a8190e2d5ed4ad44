"""What the user has said of a file's columns: their roles, short names and colour groups."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any

from isingviz.base.options import Repeated
from isingviz.io.read.options import NO_COUNTS, ReadOptions
from isingviz.io.read.overview import (
    COUNTS,
    LEFT_OUT,
    ROLE_OF_OPTION,
    ROLE_SEPARATOR,
    VARIABLE,
    Column,
)

# In the order of the menu. The pairs are those that make sense together.
ROLES = (
    VARIABLE,
    "group",
    "covariate",
    "weight",
    "cluster",
    "series",
    f"group{ROLE_SEPARATOR}series",
    f"cluster{ROLE_SEPARATOR}series",
    COUNTS,
    LEFT_OUT,
)
_SINGLE_ROLES = {
    role
    for option, role in ROLE_OF_OPTION.items()
    if not isinstance(ReadOptions.param[option], Repeated)
}
SHARED_ROLES = [role for role in ROLES if _SINGLE_ROLES.isdisjoint(role.split(ROLE_SEPARATOR))]


@dataclass
class ColumnChoices:
    """Each mapping is by the name of the column. Reading decides on those that have no role here.

    Attributes:
        finds_counts: whether reading may take a column for the counts without being told.
    """

    roles: dict[Hashable, str] = field(default_factory=dict)
    short_names: dict[Hashable, str] = field(default_factory=dict)
    colour_groups: dict[Hashable, str] = field(default_factory=dict)
    finds_counts: bool = True

    def role_of(self, column: Column) -> str | None:
        return self.roles.get(column.name, column.role)

    def assign(self, name: Hashable, role: str, columns: Iterable[Column]) -> None:
        """Give a column its role. If only one can have that, the other among `columns` loses it."""
        taken = _SINGLE_ROLES.intersection(_parts(role))
        for column in columns:
            held = _parts(self.role_of(column))
            if column.name == name:
                self.finds_counts &= COUNTS not in held
            elif taken.intersection(held):
                kept = [part for part in held if part not in taken]
                self.roles[column.name] = ROLE_SEPARATOR.join(kept) or LEFT_OUT
        self.roles[name] = role

    def arguments(self) -> dict[str, Any]:
        """The roles as arguments of `read_samples`."""
        arguments: dict[str, Any] = {} if self.finds_counts else {"counts": NO_COUNTS}
        for option, role in ROLE_OF_OPTION.items():
            names = [name for name, given in self.roles.items() if role in _parts(given)]
            if names:
                arguments[option] = names[0] if role in _SINGLE_ROLES else names
        return arguments

    def wanted_variables(self) -> tuple[Hashable, ...]:
        """No argument says so: a column that has no other role is a variable if it can be."""
        return tuple(name for name, role in self.roles.items() if role == VARIABLE)


def by_variable(texts: dict[Hashable, str], columns: Iterable[Column]) -> dict[Hashable, str]:
    """The texts of those columns that are variables, under the variables' names."""
    return {
        column.variable.name: texts[column.name]
        for column in columns
        if column.variable is not None and column.name in texts
    }


def _parts(role: str | None) -> list[str]:
    return [] if role is None else role.split(ROLE_SEPARATOR)
