"""Mastromatteo's closed form: one formula over clusters with counting numbers c.

With p a cluster's table of frequencies, n its length and WHT the Walsh-Hadamard transform, each
cluster adds

    -c sum p ln p               to the entropy,
    c WHT(ln p)[A] / n          to the parameter of its subset A,
    c WHT(1/p)[A xor B] / n^2   to the inverse Fisher matrix at subsets A and B.

Data enter as `sums`: each parameter's term summed over the samples, and last their number. These
are whole numbers, so the tables come back from them without rounding. Leading axes are independent
data sets.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from isingviz.base.errors import InputError
from isingviz.base.job import Job
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.core.subsets import find, subset_keys, subset_members, term_keys
from isingviz.core.terms import orders_of, reading_order
from isingviz.exact.ring import Ring
from isingviz.exact.states import transform
from isingviz.inference.engines.regions.counting import Region, ring_regions, untied_regions
from isingviz.kernels.tables import count_states
from isingviz.models.chains import cell_masks, repeated

Tables = list[np.ndarray]  # for each region, [..., cluster, state]
_WORK_BETWEEN_CHECKS = 2**24  # spins read, so that a cancelled job stops soon


class _Numbering(NamedTuple):
    """The parameters, and which of them each subset of a cluster is, by the subset's key."""

    members: np.ndarray
    keys: np.ndarray
    parameter_of_key: np.ndarray
    fitted: np.ndarray


class Clusters:
    """The clusters of a structure, and a parameter for every subset of them.

    Attributes:
        ring: the structure, if it is a periodic chain with tied parameters.
        exact: whether the formula is exact, as it is on all but lattices.
        members: a term for each parameter.
        size: the number of parameters.
        fitted: the parameters that a fit reports.
        terms: the model that a fit fills in; its `ties` index `fitted`.
        copies: how often the clusters repeat, which is the number of cells on a ring.
    """

    def __init__(self, structure: Model) -> None:
        self.ring = Ring.of(structure)
        if self.ring is None:
            self.regions, self.exact = untied_regions(structure)
            self.copies = 1
            numbering = _untied_numbering(self.regions, structure, self.exact)
            reported = numbering.members[numbering.fitted, : max(2, structure.order)]
            ties = None
        else:
            self.regions = ring_regions(self.ring)
            self.exact = True
            self.copies = self.ring.n_cells
            numbering = _ring_numbering(self.ring, structure.n_spins)
            reported = structure.members
            _, ties = np.unique(structure.ties, return_inverse=True)
        self._numbering = numbering
        self.members = numbering.members
        self.fitted = numbering.fitted
        self.size = len(self.members)
        self.terms = Model.from_members(
            reported,
            np.zeros(len(reported)),
            structure.n_spins,
            names=structure.names,
            ties=ties,
            layout=structure.layout,
        )
        self._parameters = [self._parameters_of(region.spins) for region in self.regions]

    def _parameters_of(self, clusters: np.ndarray) -> np.ndarray:
        """The parameter of each subset. The empty one, and any that is none, gets the last sum."""
        found = find(subset_keys(clusters), self._numbering.keys)
        return np.where(found < 0, self.size, self._numbering.parameter_of_key[found])

    def sums_of_samples(self, samples: Samples, job: Job) -> np.ndarray:
        if self.ring is None:
            maximal = [region.maximal for region in self.regions if len(region.maximal)]
            counted = [(clusters, _count(samples, clusters, job)) for clusters in maximal]
        else:
            pooled = _count(samples, self.ring.windows, job).sum(axis=0, keepdims=True)
            counted = [(self.regions[0].spins, pooled)]
        return self.sums_of_tables(counted, samples.n_samples)

    def sums_of_tables(
        self, counted: list[tuple[np.ndarray, np.ndarray]], n_samples: int
    ) -> np.ndarray:
        """From pairs of clusters and their tables, as in `Counts`."""
        _, first_tables = counted[0]
        sums = np.full((*first_tables.shape[:-2], self.size + 1), np.nan)
        for clusters, tables in counted:
            sums[..., self._parameters_of(clusters)] = transform(tables)
        sums[..., -1] = n_samples * self.copies
        n_counted = first_tables[..., 0, :].sum(axis=-1)
        if np.isnan(sums).any() or (n_counted != sums[..., -1]).any():
            raise InputError("These count tables were drawn for another structure.")
        return sums

    def counts(self, sums: np.ndarray) -> Tables:
        return [
            transform(sums[..., parameters]) / parameters.shape[1]
            for parameters in self._parameters
        ]

    def frequencies(self, sums: np.ndarray) -> Tables:
        return self.counts(sums / sums[..., -1:])

    def unobserved(self, sums: np.ndarray) -> np.ndarray:
        """Whether each parameter lies in a cluster with a state that never occurred."""
        flags = []
        for table in self.counts(sums):
            has_empty_state = (table < 0.5).any(axis=-1, keepdims=True)
            flags.append(np.broadcast_to(has_empty_state, table.shape).astype(float))
        return self._gather(flags, [1.0] * len(flags)) > 0

    def parameters(self, frequencies: Tables) -> np.ndarray:
        shares = [transform(np.log(table)) / table.shape[-1] for table in frequencies]
        return self._gather(shares, [region.counting[:, None] for region in self.regions])

    def entropy(self, frequencies: Tables) -> np.ndarray:
        by_region = [
            -(table * np.log(table)).sum(axis=-1) @ region.counting
            for region, table in zip(self.regions, frequencies, strict=True)
        ]
        return self.copies * np.sum(by_region, axis=0)

    def inverse_fisher(self, frequencies: Tables) -> sparse.csr_array:
        """Of one data set."""
        matrix = sparse.csr_array((self.size, self.size))
        for region, parameters, table in zip(
            self.regions, self._parameters, frequencies, strict=True
        ):
            n_states = table.shape[-1]
            spectrum = transform(1 / table) * region.counting[:, None] / n_states**2
            subsets = np.arange(1, n_states, dtype=np.int32)
            values = spectrum[:, subsets[:, None] ^ subsets]
            indices = parameters[:, 1:].astype(np.int32)
            rows = np.broadcast_to(indices[:, :, None], values.shape).ravel()
            columns = np.broadcast_to(indices[:, None, :], values.shape).ravel()
            entries = values.ravel() / self.copies
            matrix += sparse.csr_array((entries, (rows, columns)), matrix.shape)
        return matrix

    def inverse_fisher_diagonal(self, frequencies: Tables) -> np.ndarray:
        shares = []
        for parameters, table in zip(self._parameters, frequencies, strict=True):
            n_states = table.shape[-1]
            spectrum = transform(1 / table) / n_states**2
            if self.ring is None:
                shares.append(np.broadcast_to(spectrum[..., :1], table.shape))
            else:
                # Subsets that share a parameter meet off the cluster's diagonal too.
                subsets = np.arange(n_states)
                block = spectrum[..., subsets[:, None] ^ subsets]
                shares.append((block * (parameters == parameters.T)).sum(axis=-1))
        weights = [region.counting[:, None] / self.copies for region in self.regions]
        return self._gather(shares, weights)

    def _gather(self, shares: Tables, weights: list) -> np.ndarray:
        """Add up each subset's weighted share on its parameter."""
        batch = shares[0].shape[:-2]
        n_sets = np.prod(batch, dtype=int)
        # One bincount serves all data sets, each in a stretch of its own.
        offsets = (self.size + 1) * np.arange(n_sets).reshape(*batch, 1, 1)
        total = np.zeros(n_sets * (self.size + 1))
        for parameters, share, weight in zip(self._parameters, shares, weights, strict=True):
            places = (parameters + offsets).ravel()
            total += np.bincount(places, (share * weight).ravel(), len(total))
        return total.reshape(*batch, -1)[..., :-1]


def _count(samples: Samples, clusters: np.ndarray, job: Job) -> np.ndarray:
    """How often each state of each cluster occurs."""
    tables = np.zeros((len(clusters), 2 ** clusters.shape[1]), np.int64)
    n_rows = max(1, _WORK_BETWEEN_CHECKS // clusters.size)
    for start in range(0, len(samples.spins), n_rows):
        job.check()
        rows = slice(start, start + n_rows)
        count_states(samples.spins[rows], samples.counts[rows], clusters, tables)
    return tables


def _untied_numbering(regions: list[Region], structure: Model, exact: bool) -> _Numbering:
    """Every subset is a parameter. An approximate fit reports the fields and what was asked."""
    members = _all_subsets(regions)
    keys = term_keys(members)
    is_asked = find(keys, term_keys(structure.members)) >= 0
    is_field = orders_of(members) == 1
    fitted = np.flatnonzero(exact | is_asked | is_field)
    with_empty_set = np.append(keys, np.uint64(0))
    return _Numbering(members, with_empty_set, np.arange(len(with_empty_set)), fitted)


def _all_subsets(regions: list[Region]) -> np.ndarray:
    width = max(2, *(region.size for region in regions))
    found = []
    for region in regions:
        clusters = region.maximal
        keys = subset_keys(clusters)
        _, first = np.unique(keys, return_index=True)
        cluster, mask = np.divmod(first, keys.shape[1])
        found.append(subset_members(clusters[cluster[mask > 0]], mask[mask > 0], width))
    members = np.concatenate(found)
    _, first = np.unique(term_keys(members), return_index=True)
    distinct = members[first]
    return distinct[reading_order(distinct)]


def _ring_numbering(ring: Ring, n_spins: int) -> _Numbering:
    """A subset of the window shares the parameter of its shift into the first cell."""
    masks = cell_masks(ring.reach, ring.period)
    parameter_of_mask = {mask: parameter for parameter, mask in enumerate([*masks, 0])}
    parameters = np.array(
        [parameter_of_mask[_in_first_cell(mask, ring.period)] for mask in range(2**ring.reach)]
    )
    first_cell = repeated(masks, n_spins, n_spins)
    keys = subset_keys(np.arange(ring.reach)[None])[0]
    return _Numbering(first_cell, keys, parameters, parameters[ring.masks])


def _in_first_cell(mask: int, period: int) -> int:
    while mask and mask % 2**period == 0:
        mask >>= period
    return mask
