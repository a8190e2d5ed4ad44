"""The names of spins."""

from collections import Counter
from collections.abc import Hashable, Iterable

import numpy as np

from isingviz.base.errors import InputError
from isingviz.base.wording import listing

Names = tuple[Hashable, ...]


def checked_names(names: Iterable[Hashable] | None, n_spins: int) -> Names:
    """One distinct name for each spin; unnamed spins are named by their position."""
    if names is None:
        return tuple(range(n_spins))
    labels = tuple(name.item() if isinstance(name, np.generic) else name for name in names)
    if len(labels) != n_spins:
        raise InputError(f"There are {len(labels)} names for {n_spins} spins.")
    if len(set(labels)) < n_spins:
        repeated = [name for name, count in Counter(labels).items() if count > 1]
        if not str(repeated[0]).strip():
            places = [place + 1 for place, name in enumerate(labels) if name == repeated[0]]
            raise InputError(f"The variables {listing(places)} have an empty name. Name them.")
        raise InputError(f"Each variable needs a name of its own; repeated: {listing(repeated)}.")
    return labels


def unnamed_column(position: int) -> str:
    """The name of a column whose cell in the header is empty."""
    return f"unnamed column {position + 1}"


def is_unnamed(names: Names) -> bool:
    """Whether the spins are only numbered."""
    return names == tuple(range(len(names)))


def positions_by_name(names: Names) -> dict[Hashable, int]:
    """Each spin's position, under its name and under the text of its name."""
    by_text: dict[Hashable, int] = {str(name): position for position, name in enumerate(names)}
    return by_text | {name: position for position, name in enumerate(names)}


def structure_positions(spins: Iterable[Hashable], names: Names) -> np.ndarray:
    """Where each of a structure's spins stands among `names`.

    Spins are matched by name, also as text, since a file's header is text. Integers stand for
    positions only if no name could be mistaken for one.
    """
    position_of = positions_by_name(names)
    if not any(str(name).isdecimal() for name in names):
        position_of |= {str(position): position for position in range(len(names))}
    found = {spin: position_of.get(spin, position_of.get(str(spin))) for spin in spins}
    unknown = [spin for spin, position in found.items() if position is None]
    if unknown:
        raise InputError(f"The structure names spins that the samples lack: {listing(unknown)}.")
    return np.array(list(found.values()), np.int64)
