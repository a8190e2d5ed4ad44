"""Which clusters, with which counting numbers, make up the entropy of a structure.

On a tree, the entropy is that of the edges, less (degree - 1) times that of each spin. Those
factors are counting numbers: they make every term count once. Junction trees and rings have exact
ones, and a square lattice has Kikuchi's approximate ones.
"""

from collections import defaultdict
from itertools import product
from typing import NamedTuple

import numpy as np

from isingviz.base.errors import InputError
from isingviz.core.model import Model
from isingviz.core.subsets import find_terms, term_keys
from isingviz.exact.ordering import Ordering, perfect_ordering
from isingviz.exact.ring import Ring
from isingviz.models import lattice

MAX_CLUSTER = 12  # spins
MAX_FISHER_ENTRIES = 2**26


class Region(NamedTuple):
    """Clusters of one size: a row of `spins` and a `counting` number for each."""

    spins: np.ndarray
    counting: np.ndarray

    @property
    def size(self) -> int:
        return self.spins.shape[1]

    @property
    def maximal(self) -> np.ndarray:
        """The clusters that are added. Each of the others lies within one of these."""
        return self.spins[self.counting > 0]


def has_closed_form(structure: Model) -> bool:
    try:
        if Ring.of(structure) is None:
            untied_regions(structure)
    except InputError:
        return False
    return True


def ring_regions(ring: Ring) -> list[Region]:
    """One cell's share: its window, less the overlap with the next."""
    regions = [Region(np.arange(ring.reach)[None], np.array([1]))]
    overlap = ring.reach - ring.period
    if overlap:
        regions.append(Region(np.arange(overlap)[None], np.array([-1])))
    return regions


def untied_regions(structure: Model) -> tuple[list[Region], bool]:
    """The regions of a junction tree or a lattice, and whether they are exact."""
    if structure.order > MAX_CLUSTER:
        raise InputError(
            f"The structure is too wide to solve: a term has {structure.order} spins, and the "
            f"limit is {MAX_CLUSTER}."
        )
    ordering = perfect_ordering(structure)
    if ordering is not None:
        regions = _junction_regions(ordering)
        if all(_cliques_are_terms(region, structure) for region in regions):
            _check_fisher_size(regions)
            return regions, True
    plaquettes = _plaquettes(structure)
    if plaquettes is not None:
        return _kikuchi_regions(plaquettes), False
    raise InputError(
        "The structure has loops, and a closed form would have to fit terms that it lacks. Use "
        "auto or max-likelihood with this structure. The closed form suits forests, periodic "
        "chains, square lattices numbered row by row, and junction trees whose every clique is a "
        "term."
    )


def _junction_regions(ordering: Ordering) -> list[Region]:
    """By the chain rule: each spin with its separator, less the separator."""
    clusters = defaultdict(list)
    signs = defaultdict(list)
    for spin, separator in zip(ordering.spins, ordering.separators, strict=True):
        size = len(separator)
        clusters[size + 1].append((spin, *separator))
        signs[size + 1].append(1)
        if separator:
            clusters[size].append(tuple(separator))
            signs[size].append(-1)
    regions = [_merged(np.array(clusters[size]), np.array(signs[size])) for size in sorted(signs)]
    return [region for region in regions if len(region.spins)]


def _merged(spins: np.ndarray, counting: np.ndarray) -> Region:
    """Each distinct cluster once, with its summed counting number, unless that is zero."""
    _, first, cluster = np.unique(term_keys(spins), return_index=True, return_inverse=True)
    totals = np.bincount(cluster, counting)
    counts = totals != 0
    return Region(np.sort(spins[first[counts]], axis=1), totals[counts])


def _cliques_are_terms(region: Region, structure: Model) -> bool:
    return region.size == 1 or bool((find_terms(region.maximal, structure.members) >= 0).all())


def _check_fisher_size(regions: list[Region]) -> None:
    n_entries = sum(len(region.spins) * 4**region.size for region in regions)
    if n_entries > MAX_FISHER_ENTRIES:
        raise InputError(
            "The structure is too wide to solve: its inverse Fisher matrix would have over "
            f"{MAX_FISHER_ENTRIES:,} entries."
        )


def _plaquettes(structure: Model) -> np.ndarray | None:
    """The four corners of each square, if the structure is a lattice numbered row by row."""
    n_spins = structure.n_spins
    couplings = np.sort(term_keys(structure.members[structure.orders > 1]))
    heights = [rows for rows in range(2, n_spins // 2 + 1) if n_spins % rows == 0]
    for n_rows, periodic in product(heights, (False, True)):
        n_columns = n_spins // n_rows
        across = _n_links(n_columns, periodic)
        down = _n_links(n_rows, periodic)
        if len(couplings) != n_rows * across + n_columns * down:
            continue
        candidate = lattice(n_rows, n_columns, periodic=periodic)
        if np.array_equal(couplings, np.sort(term_keys(candidate.members))):
            grid = np.arange(n_spins).reshape(n_rows, n_columns)
            clockwise = [(0, 0), (0, -1), (-1, -1), (-1, 0)]
            corners = [np.roll(grid, shift, (0, 1))[:down, :across] for shift in clockwise]
            return np.stack(corners, axis=-1).reshape(-1, 4)
    return None


def _n_links(length: int, periodic: bool) -> int:
    """Along one side of a lattice. A side of two spins is closed already."""
    return length if periodic and length > 2 else length - 1


def _kikuchi_regions(plaquettes: np.ndarray) -> list[Region]:
    """Count each plaquette once, then correct the edges and spins until each counts once."""
    sides = np.stack([plaquettes, np.roll(plaquettes, 1, axis=1)], axis=-1).reshape(-1, 2)
    edges, n_plaquettes = _merged(sides, np.ones(len(sides)))
    edge_counting = 1 - n_plaquettes
    by_plaquettes = np.bincount(plaquettes.ravel())
    by_edges = np.bincount(edges.ravel(), np.repeat(edge_counting, 2))
    spin_counting = 1 - (by_plaquettes + by_edges)
    regions = [
        _merged(np.arange(len(spin_counting))[:, None], spin_counting),
        _merged(edges, edge_counting),
        Region(plaquettes, np.ones(len(plaquettes))),
    ]
    return [region for region in regions if len(region.spins)]
