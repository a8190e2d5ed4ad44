"""Mastromatteo's closed form: one formula over clusters with counting numbers c.

With p a cluster's table of frequencies, n its length and WHT the Walsh-Hadamard transform, each cluster adds

    -c sum p ln p               to the entropy,
    c WHT(ln p)[A] / n          to the parameter of its subset A,
    c WHT(1/p)[A xor B] / n^2   to the inverse Fisher matrix at subsets A and B.

Data enter as `sums`: each parameter's term summed over the samples, and last their number. These are whole
numbers, so the tables come back from them without rounding. Leading axes are independent data sets.
"""

import numpy as np
from scipy import sparse

from isingviz.base.errors import InputError
from isingviz.base.job import Job
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.core.subsets import find, subset_keys, subset_members, term_keys
from isingviz.exact.ring import Ring
from isingviz.exact.states import transform
from isingviz.inference.engines.regions.counting import ring_regions, untied_regions
from isingviz.kernels.tables import count_states
from isingviz.models.chains import cell_masks, repeated

Tables = list[np.ndarray]  # for each region, [..., cluster, state]


class Clusters:
    """The clusters of a structure, and a parameter for every subset of them.

    Attributes:
        members: a term for each parameter.
        fitted: the parameters that a fit reports.
        terms: the model that a fit fills in; its `ties` index `fitted`.
        copies: how often the clusters repeat, which is the number of cells on a ring.
    """

    def __init__(self, structure: Model) -> None:
        self.ring = ring = Ring.of(structure)
        self.regions, self.exact = (ring_regions(ring), True) if ring else untied_regions(structure)
        self.copies = ring.n_cells if ring else 1
        if ring:
            masks = cell_masks(ring.reach, ring.period)
            self.members = repeated(masks, structure.n_spins, structure.n_spins)
            position = {mask: index for index, mask in enumerate([*masks, 0])}
            self._keys = subset_keys(self.regions[0].spins)[0]
            self._parameter_of_key = np.array(
                [position[_in_first_cell(mask, ring.period)] for mask in range(2**ring.reach)]
            )
            self.fitted = self._parameter_of_key[ring.masks]
            members, ties = structure.members, np.unique(structure.ties, return_inverse=True)[1]
        else:
            self.members = self._all_subsets()
            self._keys = np.append(term_keys(self.members), np.uint64(0))
            self._parameter_of_key = np.arange(len(self._keys))
            asked = find(self._keys[:-1], term_keys(structure.members)) >= 0
            self.fitted = np.flatnonzero(self.exact | asked | (self.members[:, 1] < 0))
            members, ties = self.members[self.fitted, : max(2, structure.order)], None
        self.terms = Model.from_members(
            members,
            np.zeros(len(members)),
            structure.n_spins,
            names=structure.names,
            ties=ties,
            layout=structure.layout,
        )
        self.size = len(self.members)
        self._parameters = [self._parameters_of(region.spins) for region in self.regions]

    def _all_subsets(self) -> np.ndarray:
        width = max(2, *(region.spins.shape[1] for region in self.regions))
        found = []
        for spins, counting in self.regions:
            keys = subset_keys(spins[counting > 0])
            cluster, mask = np.divmod(np.unique(keys, return_index=True)[1], keys.shape[1])
            found.append(
                subset_members(spins[counting > 0][cluster[mask > 0]], mask[mask > 0], width)
            )
        members = np.concatenate(found)
        members = members[np.unique(term_keys(members), return_index=True)[1]]
        return members[np.lexsort([*members.T[::-1], (members >= 0).sum(axis=1)])]

    def _parameters_of(self, clusters: np.ndarray) -> np.ndarray:
        """The parameter of each subset; the empty one, and any that is no parameter, gets the last sum's."""
        found = find(subset_keys(clusters), self._keys)
        return np.where(found < 0, self.size, self._parameter_of_key[found])

    def sums_of_samples(self, samples: Samples, job: Job) -> np.ndarray:
        counted = []
        for spins, counting in self.regions:
            clusters = self.ring.windows if self.ring and counting[0] > 0 else spins[counting > 0]
            tables = np.zeros((len(clusters), 2 ** clusters.shape[1]), np.int64)
            block = max(1, 2**24 // max(1, clusters.size))
            for start in range(0, len(samples.spins), block):
                job.check()
                count_states(
                    samples.spins[start : start + block],
                    samples.counts[start : start + block],
                    clusters,
                    tables,
                )
            if len(clusters):
                counted.append(
                    (spins, tables.sum(axis=0, keepdims=True)) if self.ring else (clusters, tables)
                )
        return self.sums_of_tables(counted, samples.n_samples)

    def sums_of_tables(
        self, counted: list[tuple[np.ndarray, np.ndarray]], n_samples: int
    ) -> np.ndarray:
        """From pairs of clusters and their tables, as in `Counts`."""
        sums = np.full((*counted[0][1].shape[:-2], self.size + 1), np.nan)
        for clusters, tables in counted:
            sums[..., self._parameters_of(clusters)] = transform(tables)
        total, sums[..., -1] = counted[0][1][..., 0, :].sum(axis=-1), n_samples * self.copies
        if np.isnan(sums).any() or (total != sums[..., -1]).any():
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
        flags = [
            np.broadcast_to((table < 0.5).any(axis=-1, keepdims=True), table.shape)
            for table in self.counts(sums)
        ]
        return self._gather([flag.astype(float) for flag in flags], [1.0] * len(flags)) > 0

    def parameters(self, frequencies: Tables) -> np.ndarray:
        shares = [transform(np.log(table)) / table.shape[-1] for table in frequencies]
        return self._gather(shares, [region.counting[:, None] for region in self.regions])

    def entropy(self, frequencies: Tables) -> np.ndarray:
        pairs = zip(self.regions, frequencies, strict=True)
        return self.copies * np.sum(
            [-(table * np.log(table)).sum(axis=-1) @ region.counting for region, table in pairs],
            axis=0,
        )

    def inverse_fisher(self, frequencies: Tables) -> sparse.csr_array:
        """Of one data set."""
        matrix = sparse.csr_array((self.size, self.size))
        for region, parameters, table in zip(
            self.regions, self._parameters, frequencies, strict=True
        ):
            subsets = np.arange(1, table.shape[-1], dtype=np.int32)
            values = (transform(1 / table) * region.counting[:, None] / table.shape[-1] ** 2)[
                :, subsets[:, None] ^ subsets
            ]
            indices = parameters[:, 1:].astype(np.int32)
            rows, columns = (
                np.broadcast_to(index, values.shape).ravel()
                for index in (indices[:, :, None], indices[:, None])
            )
            matrix += sparse.csr_array(
                (values.ravel() / self.copies, (rows, columns)), matrix.shape
            )
        return matrix

    def inverse_fisher_diagonal(self, frequencies: Tables) -> np.ndarray:
        shares = []
        for parameters, table in zip(self._parameters, frequencies, strict=True):
            spectrum = transform(1 / table) / table.shape[-1] ** 2
            if self.ring:  # subsets that share a parameter meet off the cluster's diagonal too
                subsets = np.arange(table.shape[-1])
                shares.append(
                    (spectrum[..., subsets[:, None] ^ subsets] * (parameters == parameters.T)).sum(
                        axis=-1
                    )
                )
            else:
                shares.append(np.broadcast_to(spectrum[..., :1], table.shape))
        return self._gather(
            shares, [region.counting[:, None] / self.copies for region in self.regions]
        )

    def _gather(self, shares: Tables, weights: list) -> np.ndarray:
        """Add up each subset's weighted share on its parameter."""
        batch = shares[0].shape[:-2]
        offsets = (self.size + 1) * np.arange(np.prod(batch, dtype=int)).reshape(*batch, 1, 1)
        total = np.zeros(offsets.size * (self.size + 1))
        for parameters, share, weight in zip(self._parameters, shares, weights, strict=True):
            total += np.bincount(
                (parameters + offsets).ravel(), (share * weight).ravel(), len(total)
            )
        return total.reshape(*batch, -1)[..., :-1]


def _in_first_cell(mask: int, period: int) -> int:
    while mask and not mask % 2**period:
        mask >>= period
    return mask
