"""Labels of spins."""

from collections import Counter
from collections.abc import Hashable, Iterable

import numpy as np

from isingviz.core.errors import InputError, listing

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


def positions(names: Names, within: Names, what: str) -> np.ndarray:
    """Where each spin of `what` stands among the samples' spins: by label, or in order if a side is unnamed."""
    position = {name: index for index, name in enumerate(within)}
    if all(name in position for name in names):
        return np.array([position[name] for name in names], dtype=np.int64)
    if len(names) != len(within):
        raise InputError(f"The {what} has {len(names)} spins and the samples have {len(within)}.")
    if tuple(range(len(names))) in (names, within):
        return np.arange(len(names))
    missing = listing(name for name in names if name not in position)
    raise InputError(f"The {what} names spins that the samples lack: {missing}.")
