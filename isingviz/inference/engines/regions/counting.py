"""Which clusters, with which counting numbers, make up the entropy of a structure."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from isingviz.base.errors import InputError
from isingviz.core.model import Model
from isingviz.core.subsets import find, term_keys
from isingviz.exact.ordering import Ordering, perfect_ordering
from isingviz.exact.ring import Ring
from isingviz.models.graphs import lattice

MAX_CLUSTER = 12
MAX_FISHER_ENTRIES = 2**26


class Region(NamedTuple):
    """Clusters of one size."""

    spins: np.ndarray
    counting: np.ndarray


def ring_regions(ring: Ring) -> list[Region]:
    """One cell's share: its window, less the overlap with the next."""
    sizes = [(ring.reach, 1), (ring.reach - ring.period, -1)]
    return [Region(np.arange(size)[None], np.array([number])) for size, number in sizes if size]


def untied_regions(structure: Model) -> tuple[list[Region], bool]:
    """The regions of a junction tree or a lattice, and whether they are exact."""
    if structure.order > MAX_CLUSTER:
        raise InputError(
            f"The structure is too wide to solve: a term has {structure.order} spins, and the limit is {MAX_CLUSTER}."
        )
    if ordering := perfect_ordering(structure):
        regions = _junction_regions(ordering)
        if max(region.spins.shape[1] for region in regions) <= MAX_CLUSTER and _cliques_are_terms(
            regions, structure
        ):
            if (
                sum(len(region.spins) * 4 ** region.spins.shape[1] for region in regions)
                > MAX_FISHER_ENTRIES
            ):
                raise InputError(
                    "The structure is too wide to solve: its inverse Fisher matrix would have "
                    f"over {MAX_FISHER_ENTRIES:,} entries."
                )
            return regions, True
    if (plaquettes := _plaquettes(structure)) is not None:
        return _kikuchi_regions(plaquettes), False
    raise InputError(
        "The structure has loops, and a closed form would have to fit terms that it lacks. Use auto or "
        "max-likelihood with this structure. The closed form suits forests, periodic chains, square lattices numbered "
        "row by row, and junction trees whose every clique is a term."
    )


def _junction_regions(ordering: Ordering) -> list[Region]:
    """The chain rule: each spin with its separator, less the separator."""
    signed = defaultdict(list)
    for spin, separator in zip(ordering.spins, ordering.separators, strict=True):
        signed[len(separator) + 1].append((1, spin, *separator))
        if separator:
            signed[len(separator)].append((-1, *separator))
    tables = (np.array(rows) for _, rows in sorted(signed.items()))
    return [region for table in tables if len((region := _merged(table[:, 1:], table[:, 0])).spins)]


def _merged(spins: np.ndarray, counting: np.ndarray) -> Region:
    _, first, same = np.unique(term_keys(spins), return_index=True, return_inverse=True)
    total = np.bincount(same, counting)
    return Region(np.sort(spins[first[total != 0]], axis=1), total[total != 0])


def _cliques_are_terms(regions: list[Region], structure: Model) -> bool:
    cliques = [term_keys(spins[counting > 0]) for spins, counting in regions if spins.shape[1] > 1]
    return all((find(keys, term_keys(structure.members)) >= 0).all() for keys in cliques)


def _plaquettes(structure: Model) -> np.ndarray | None:
    """The four corners of each square, if the structure is a lattice."""
    n_spins, couplings = (
        structure.n_spins,
        np.sort(term_keys(structure.members[structure.orders > 1])),
    )
    for rows in (rows for rows in range(2, n_spins // 2 + 1) if n_spins % rows == 0):
        columns = n_spins // rows
        for periodic in (False, True):
            across, down = (
                columns - 1 + (periodic and columns > 2),
                rows - 1 + (periodic and rows > 2),
            )
            if len(couplings) == rows * across + columns * down and np.array_equal(
                couplings, np.sort(term_keys(lattice(rows, columns, periodic=periodic).members))
            ):
                grid = np.arange(n_spins).reshape(rows, columns)
                corners = [
                    np.roll(grid, shift, (0, 1))[:down, :across]
                    for shift in ((0, 0), (0, -1), (-1, -1), (-1, 0))
                ]
                return np.stack(corners, axis=-1).reshape(-1, 4)
    return None


def _kikuchi_regions(plaquettes: np.ndarray) -> list[Region]:
    """Count every plaquette once, then correct the edges and the spins until each is counted once too."""
    sides = np.stack([plaquettes, np.roll(plaquettes, 1, axis=1)], axis=-1).reshape(-1, 2)
    edges, shared = _merged(sides, np.ones(len(sides)))
    counted = np.bincount(plaquettes.ravel()) + np.bincount(edges.ravel(), np.repeat(1 - shared, 2))
    regions = [_merged(np.arange(len(counted))[:, None], 1 - counted), _merged(edges, 1 - shared)]
    return [region for region in regions if len(region.spins)] + [
        Region(plaquettes, np.ones(len(plaquettes)))
    ]
