"""What spins are regressed on: each spin, and for terms of higher order, products of spins."""

from itertools import combinations
from math import comb

import numpy as np

from isingviz.base.errors import InputError
from isingviz.base.job import Job
from isingviz.core.samples import Samples
from isingviz.core.subsets import find, term_keys
from isingviz.core.terms import padded, pairwise_members, sorted_members
from isingviz.inference.engines.design import Design

MAX_COLUMNS = 10_000


class Features:
    """A column for each row of `members`; the spins themselves come first. A term is a spin times a column."""

    def __init__(self, samples: Samples, products: np.ndarray, job: Job) -> None:
        self.n_spins = samples.n_spins
        self.members = np.concatenate(
            [padded(np.arange(self.n_spins)[:, None], products.shape[1]), products]
        )
        self.design = self.design_of(samples, job)

    def design_of(self, samples: Samples, job: Job) -> Design:
        design = Design.of(samples.spins, samples.counts, job)
        return design if len(self.members) == self.n_spins else design.products(self.members)

    @classmethod
    def up_to(cls, order: int, samples: Samples, job: Job) -> "Features":
        """For every term of at most `order` spins."""
        n_spins, sizes = samples.n_spins, range(2, min(order, samples.n_spins))
        if (count := n_spins + sum(comb(n_spins, size) for size in sizes)) > MAX_COLUMNS:
            raise InputError(
                f"With {n_spins:,} spins and order {order}, each spin has {count:,} candidate terms, and the limit "
                f"is {MAX_COLUMNS:,}. Lower the order, or give a `structure`."
            )
        rows = [
            row + (-1,) * (order - 1 - size)
            for size in sizes
            for row in combinations(range(n_spins), size)
        ]
        return cls(samples, np.array(rows, np.int64).reshape(-1, order - 1), job)

    @classmethod
    def of_terms(cls, members: np.ndarray, samples: Samples, job: Job) -> "Features":
        rests = _rests(members[(members >= 0).sum(axis=1) > 2])[2]
        return cls(samples, np.unique(rests, axis=0), job)

    def slots(self, members: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each spin of each term: the term, the spin, and the column of the rest (-1 for a field)."""
        terms, spins, rests = _rests(members)
        columns = (
            rests[:, 0]
            if len(self.members) == self.n_spins
            else find(term_keys(rests), term_keys(self.members))
        )
        return terms, spins, columns

    def terms(self, spins: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The `members` of each spin times its column."""
        return sorted_members(np.column_stack([spins, self.members[columns]]))

    def candidates(self, spins: np.ndarray) -> np.ndarray:
        """For each of these spins, the columns that do not hold it."""
        return np.logical_and.reduce([column != spins[:, None] for column in self.members.T])

    def averaged(self, nodewise: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The fields, then each term that some spin's fit uses, with the mean of its spins' estimates."""
        n_spins = self.n_spins
        sums = np.triu(nodewise[:, :n_spins] + nodewise[:, :n_spins].T, 1)
        pairs = np.flatnonzero(sums != 0)
        members = padded(
            pairwise_members(np.arange(n_spins), np.column_stack(np.divmod(pairs, n_spins))),
            self.members.shape[1] + 1,
        )
        values = np.concatenate([nodewise.diagonal(), sums.ravel()[pairs] / 2])
        if len(self.members) == n_spins:
            return members, values
        spins, columns = np.nonzero(nodewise[:, n_spins:])
        larger, term = np.unique(self.terms(spins, columns + n_spins), axis=0, return_inverse=True)
        means = np.bincount(term, nodewise[spins, columns + n_spins], len(larger)) / (
            larger >= 0
        ).sum(axis=1)
        return np.concatenate([members, larger]), np.concatenate([values, means])


def _rests(members: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    terms, places = np.nonzero(members >= 0)
    others = np.arange(members.shape[1] - 1)
    return (
        terms,
        members[terms, places],
        members[terms[:, None], others + (others >= places[:, None])],
    )
