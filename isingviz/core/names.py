"""Labels of spins."""

from collections import Counter
from collections.abc import Hashable, Iterable

import numpy as np

from isingviz.base.errors import InputError, listing

Names = tuple[Hashable, ...]


def checked_names(names: Iterable[Hashable] | None, n_spins: int) -> Names:
    """One distinct label for each spin; unnamed spins are labelled by their index."""
    if names is None:
        return tuple(range(n_spins))
    labels = tuple(name.item() if isinstance(name, np.generic) else name for name in names)
    if len(labels) != n_spins:
        raise InputError(f"There are {len(labels)} names for {n_spins} spins.")
    if len(set(labels)) < n_spins:
        repeated = [name for name, count in Counter(labels).items() if count > 1]
        raise InputError(f"Each variable needs a name of its own; repeated: {listing(repeated)}.")
    return labels


def positions(spins: Iterable[Hashable], names: Names) -> np.ndarray:
    """Where each of a structure's spins stands among `names`.

    Spins are matched by label, also as text, since a file's header is text. Integers stand for positions only
    if no label could be mistaken for one.
    """
    position: dict[Hashable, int] = {str(name): index for index, name in enumerate(names)}
    if not any(str(name).isdecimal() for name in names):
        position.update({str(index): index for index in range(len(names))})
    position.update({name: index for index, name in enumerate(names)})
    found = {spin: position.get(spin, position.get(str(spin))) for spin in spins}
    if missing := [spin for spin, index in found.items() if index is None]:
        raise InputError(f"The structure names spins that the samples lack: {listing(missing)}.")
    return np.array(list(found.values()), np.int64)
