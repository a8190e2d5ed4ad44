"""What spins are regressed on: the other spins and, for terms of higher order, their products."""

from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np

from isingviz.base.errors import InputError
from isingviz.base.job import Job
from isingviz.core.samples import Samples
from isingviz.core.subsets import find_terms
from isingviz.core.terms import orders_of, padded, pairwise_members, sorted_members
from isingviz.inference.engines.design import Design

MAX_PREDICTORS = 10_000


class Slots(NamedTuple):
    """A slot is one spin of one term. The term is that spin times a column, or -1 for a field."""

    terms: np.ndarray
    spins: np.ndarray
    columns: np.ndarray


class Features:
    """The predictors: a column of `design` for each row of `members`.

    The spins themselves come first, so column i is spin i. The `products` of spins follow.
    """

    def __init__(self, samples: Samples, products: np.ndarray, job: Job) -> None:
        self.n_spins = samples.n_spins
        single_spins = padded(np.arange(self.n_spins)[:, None], products.shape[1])
        self.members = np.concatenate([single_spins, products])
        self.design = self.design_of(samples, job)

    @classmethod
    def up_to(cls, order: int, samples: Samples, job: Job) -> "Features":
        """Those that every term of at most `order` spins needs."""
        n_spins = samples.n_spins
        sizes = range(2, min(order, n_spins))
        n_predictors = n_spins + sum(comb(n_spins, size) for size in sizes)
        if n_predictors > MAX_PREDICTORS:
            raise InputError(
                f"With {n_spins:,} spins and order {order}, each spin has {n_predictors:,} "
                f"candidate terms, and the limit is {MAX_PREDICTORS:,}. Lower the order, or give a "
                "`structure`."
            )
        width = order - 1
        products = [
            product + (-1,) * (width - size)
            for size in sizes
            for product in combinations(range(n_spins), size)
        ]
        return cls(samples, np.array(products, np.int64).reshape(-1, width), job)

    @classmethod
    def of_terms(cls, members: np.ndarray, samples: Samples, job: Job) -> "Features":
        """Those that these terms need."""
        _, _, others = _without_each_spin(members[orders_of(members) > 2])
        return cls(samples, np.unique(others, axis=0), job)

    @property
    def n_columns(self) -> int:
        return len(self.members)

    @property
    def has_products(self) -> bool:
        return self.n_columns > self.n_spins

    def design_of(self, samples: Samples, job: Job) -> Design:
        """The same columns for other rows."""
        design = Design.of(samples.spins, samples.counts, job)
        return design.products(self.members) if self.has_products else design

    def slots(self, members: np.ndarray) -> Slots:
        terms, spins, others = _without_each_spin(members)
        columns = find_terms(others, self.members) if self.has_products else others[:, 0]
        return Slots(terms, spins, columns)

    def terms(self, spins: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The `members` of each spin times its column."""
        return sorted_members(np.column_stack([spins, self.members[columns]]))

    def candidates(self) -> np.ndarray:
        """`[spin, column]`: whether the two make a term, because the column lacks the spin."""
        spins = np.arange(self.n_spins)[:, None]
        return np.logical_and.reduce([factor != spins for factor in self.members.T])

    def averaged(self, nodewise: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The `members` and values of a model, from each spin's own fit `nodewise[spin, column]`.

        All fields come first. Then comes each term that any spin's fit uses, with the mean of its
        spins' estimates.
        """
        n_spins = self.n_spins
        square = nodewise[:, :n_spins]
        pair_sums = np.triu(square + square.T, 1).ravel()
        used = np.flatnonzero(pair_sums != 0)
        pairs = np.column_stack(np.divmod(used, n_spins))
        members = padded(pairwise_members(np.arange(n_spins), pairs), self.members.shape[1] + 1)
        values = np.concatenate([nodewise.diagonal(), pair_sums[used] / 2])
        if not self.has_products:
            return members, values

        spins, products = np.nonzero(nodewise[:, n_spins:])
        columns = products + n_spins
        larger, term = np.unique(self.terms(spins, columns), axis=0, return_inverse=True)
        means = np.bincount(term, nodewise[spins, columns], len(larger)) / orders_of(larger)
        return np.concatenate([members, larger]), np.concatenate([values, means])


def _without_each_spin(members: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each spin of each term: the term's row, the spin, and the term's other spins."""
    terms, places = np.nonzero(members >= 0)
    other_places = np.arange(members.shape[1] - 1)
    other_places = other_places + (other_places >= places[:, None])
    return terms, members[terms, places], members[terms[:, None], other_places]
