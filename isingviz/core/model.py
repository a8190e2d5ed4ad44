"""An Ising model with terms of any order."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from isingviz.base.errors import InputError, PositionError, require_count
from isingviz.core import display
from isingviz.core.names import checked_names, positions_by_name
from isingviz.core.network import Network
from isingviz.core.terms import (
    MAX_MODEL_SPINS,
    Term,
    as_terms,
    checked_term,
    orders_of,
    pairwise_members,
    spins_named,
)
from isingviz.core.variable import Variables, binary_variables

MAX_DENSE_SPINS = 20_000  # whose J takes 3.2 GB


class Model:
    """P(s) ~ exp(sum of value * product of the term's spins), for s = +-1. Models never change.

    A term of one spin is a field, and any larger one is a coupling. `model[0, 1]` and
    `model["mood", "sleep"]` give a term's value, and `(0, 1) in model` says if it has one.

    Attributes:
        members: a row of ascending spin positions for each term, padded with -1 to at least two.
        values: the coefficient of each term.
        ties: the parameter of each term; terms that share a number share one parameter.
        layout: (x, y) for each spin, where the model has a natural drawing.
    """

    def __init__(
        self,
        terms: Mapping[Term, float],
        *,
        n_spins: int | None = None,
        names: Iterable[Hashable] | None = None,
    ) -> None:
        if not isinstance(terms, Mapping):
            raise InputError(
                "Model takes a mapping such as {(0, 1): 0.4}; for a matrix use Model.from_arrays."
            )
        members = _members_of([checked_term(term) for term in terms])
        if names is not None:
            names = tuple(names)
        if n_spins is None:
            n_spins = int(members.max(initial=-1)) + 1 if names is None else len(names)
        self._fill(members, list(terms.values()), n_spins, names=names)

    @classmethod
    def from_members(
        cls,
        members: np.ndarray,
        values: ArrayLike,
        n_spins: int,
        *,
        names: Iterable[Hashable] | None = None,
        ties: np.ndarray | None = None,
        layout: np.ndarray | None = None,
    ) -> Self:
        """Build from the arrays that the class describes, without a loop over terms."""
        model = cls.__new__(cls)
        model._fill(members, values, n_spins, names=names, ties=ties, layout=layout)
        return model

    @classmethod
    def from_arrays(
        cls, J: ArrayLike, h: ArrayLike | None = None, *, names: Iterable[Hashable] | None = None
    ) -> Self:
        """A pairwise model from a symmetric matrix with zero diagonal, and optional fields."""
        J = _finite(J, "J")
        if J.ndim != 2 or J.shape[0] != J.shape[1]:
            raise InputError(f"J must be a square matrix, not of shape {J.shape}.")
        if not np.allclose(J, J.T, rtol=1e-9, atol=1e-12):
            raise InputError("J must be symmetric; if it holds one triangle, pass J + J.T.")
        if J.diagonal().any():
            raise InputError("J must have a zero diagonal; pass the fields as h.")
        fields = np.zeros(len(J)) if h is None else _finite(h, "h")
        if fields.shape != (len(J),):
            raise InputError(
                f"h must hold one field for each of the {len(J)} spins, not shape {fields.shape}."
            )
        spins = np.flatnonzero(fields)
        pairs = np.argwhere(np.triu(J))
        values = np.concatenate([fields[spins], J[pairs[:, 0], pairs[:, 1]]])
        return cls.from_members(pairwise_members(spins, pairs), values, len(J), names=names)

    def _fill(
        self,
        members: np.ndarray,
        values: ArrayLike,
        n_spins: int,
        *,
        names: Iterable[Hashable] | None,
        ties: np.ndarray | None = None,
        layout: np.ndarray | None = None,
    ) -> None:
        self.n_spins = require_count("The number of spins", n_spins, most=MAX_MODEL_SPINS)
        self.names = checked_names(names, self.n_spins)
        self.members = _frozen(np.array(members, np.int64, order="C"))
        self.values = _frozen(_finite(values, "The model's coefficients"))
        self.ties = _frozen(np.arange(len(self.members)) if ties is None else np.array(ties))
        self.layout = layout
        if self.values.shape != (len(self.members),):
            raise InputError("Each term takes exactly one number.")
        if self.members.max(initial=-1) >= self.n_spins:
            raise InputError(
                f"A term uses spin {self.members.max()}, but the model has {self.n_spins} spins."
            )

    def with_values(self, values: ArrayLike) -> Self:
        """The same terms with other coefficients."""
        return self.from_members(
            self.members, values, self.n_spins, names=self.names, ties=self.ties, layout=self.layout
        )

    def with_terms(self, kept: np.ndarray) -> Self:
        """Only these terms, given as positions or as a mask."""
        return self.from_members(
            self.members[kept],
            self.values[kept],
            self.n_spins,
            names=self.names,
            ties=self.ties[kept],
            layout=self.layout,
        )

    def with_names(self, names: Iterable[Hashable]) -> Self:
        return self.from_members(
            self.members, self.values, self.n_spins, names=names, ties=self.ties, layout=self.layout
        )

    def with_ties(self, ties: np.ndarray) -> Self:
        """The same terms with other numbers for their parameters."""
        return self.from_members(
            self.members, self.values, self.n_spins, names=self.names, ties=ties, layout=self.layout
        )

    def of_spins(self, spins: np.ndarray) -> Self:
        """Only the terms within these ascending spins, which are numbered afresh."""
        outside = -2
        new_position = np.full(self.n_spins + 1, outside)
        new_position[spins] = np.arange(len(spins))
        new_position[-1] = -1  # the padding stays
        members = new_position[self.members]
        kept = (members != outside).all(axis=1)
        return self.from_members(
            members[kept],
            self.values[kept],
            len(spins),
            names=[self.names[spin] for spin in spins],
            layout=None if self.layout is None else self.layout[spins],
        )

    @cached_property
    def variables(self) -> Variables:
        return binary_variables(self.names)

    @property
    def terms(self) -> Mapping[Term, float]:
        return MappingProxyType(self._terms)

    @cached_property
    def _terms(self) -> dict[Term, float]:
        return dict(zip(as_terms(self.members), self.values.tolist(), strict=True))

    @cached_property
    def orders(self) -> np.ndarray:
        """The number of spins in each term."""
        return _frozen(orders_of(self.members))

    @property
    def order(self) -> int:
        """The number of spins in the largest term."""
        return int(self.orders.max(initial=0))

    @property
    def h(self) -> np.ndarray:
        """The field of each spin."""
        is_field = self.orders == 1
        fields = np.zeros(self.n_spins)
        fields[self.members[is_field, 0]] = self.values[is_field]
        return _frozen(fields)

    @cached_property
    def J(self) -> np.ndarray:
        """The couplings of pairs, as a symmetric matrix."""
        if self.n_spins > MAX_DENSE_SPINS:
            raise InputError(
                f"A dense J is limited to {MAX_DENSE_SPINS:,} spins; read `terms` instead."
            )
        is_pair = self.orders == 2
        i, j = self.members[is_pair, :2].T
        couplings = np.zeros((self.n_spins, self.n_spins))
        couplings[i, j] = couplings[j, i] = self.values[is_pair]
        return _frozen(couplings)

    def adjacency(self) -> np.ndarray:
        """Which pairs are terms, whatever their values."""
        return self.with_values(np.ones(len(self.values))).J != 0

    @property
    def edges(self) -> list[tuple[int, int]]:
        """The pairs i < j with a non-zero coupling, in order."""
        return self.network().edges

    def network(self) -> Network:
        """The couplings, in the order of `members`, as everything that shows them takes them."""
        is_coupling = self.orders > 1
        return Network.of_couplings(
            self.variables,
            self.members[is_coupling],
            self.values[is_coupling],
            fields=self.h,
            layout=self.layout,
        )

    def __getitem__(self, term: object) -> float:
        """The coefficient of a term, by names or positions in any order; 0 if it is absent."""
        return self._terms.get(self._term(term), 0.0)

    def __contains__(self, term: object) -> bool:
        try:
            return self._term(term) in self._terms
        except InputError:
            return False

    def __iter__(self) -> Iterator[Term]:
        return iter(self._terms)

    def _term(self, key: object) -> Term:
        term = checked_term(spins_named(key, self._position_of_name))
        if term[-1] >= self.n_spins:
            raise PositionError(
                f"The model has {self.n_spins} spins, so there is no position {term[-1]}. For a "
                f"spin of that name, write '{term[-1]}' in quotes."
            )
        return term

    @cached_property
    def _position_of_name(self) -> dict[Hashable, int]:
        return positions_by_name(self.names)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Model):
            return False
        return self.names == other.names and self._terms == other._terms

    def describe(self) -> str:
        n_terms = np.bincount(self.orders, minlength=3)
        text = f"Model: {self.n_spins:,} spins, {n_terms[1]:,} fields, {n_terms[2]:,} couplings"
        if self.order > 2:
            text += f", {n_terms[3:].sum():,} higher-order terms"
        return text

    def __repr__(self) -> str:
        return f"<{self.describe()}>"

    def _repr_html_(self) -> str:
        return display.summary(self.describe(), display.strongest_terms(self))


def _members_of(terms: list[Term]) -> np.ndarray:
    if len(set(terms)) < len(terms):
        repeated, _ = Counter(terms).most_common(1)[0]
        raise InputError(f"The term {repeated} is given twice, in different orders.")
    width = max([2, *map(len, terms)])
    rows = [term + (-1,) * (width - len(term)) for term in terms]
    return np.array(rows, np.int64).reshape(-1, width)


def _finite(values: ArrayLike, what: str) -> np.ndarray:
    try:
        array = np.array(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be numbers: {error}.") from None
    if not np.isfinite(array).all():
        raise InputError(f"{what} must be finite, without NaN or infinity.")
    return array


def _frozen(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array
