"""An Ising model with terms of any order."""

from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from numbers import Integral
from types import MappingProxyType
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from isingviz.base.errors import InputError, require_count
from isingviz.core import display
from isingviz.core.names import checked_names

Term = tuple[int, ...]

MAX_MODEL_SPINS = 10_000_000
MAX_DENSE_SPINS = 20_000


class Model:
    """P(s) ~ exp(sum of value * product of the term's spins), for s = +-1. Models never change.

    Attributes:
        members: a row of ascending spin indices for each term, padded with -1 to at least two columns.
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
        keys = [_checked_term(term) for term in terms]
        if len(set(keys)) < len(keys):
            repeated = next(key for key in keys if keys.count(key) > 1)
            raise InputError(f"The term {repeated} is given twice, in different orders.")
        width = max([2, *map(len, keys)])
        members = np.array([key + (-1,) * (width - len(key)) for key in keys], np.int64).reshape(
            -1, width
        )
        names = None if names is None else tuple(names)
        if n_spins is None:
            n_spins = int(members.max(initial=-1)) + 1 if names is None else len(names)
        self._set(members, list(terms.values()), n_spins, names, None, None)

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
        model._set(members, values, n_spins, names, ties, layout)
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
        spins, pairs = np.flatnonzero(fields), np.argwhere(np.triu(J))
        values = np.concatenate([fields[spins], J[pairs[:, 0], pairs[:, 1]]])
        return cls.from_members(pairwise_members(spins, pairs), values, len(J), names=names)

    def _set(
        self,
        members: np.ndarray,
        values: ArrayLike,
        n_spins: int,
        names: Iterable[Hashable] | None,
        ties: np.ndarray | None,
        layout: np.ndarray | None,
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
        """Only the terms that `kept` marks."""
        return self.from_members(
            self.members[kept],
            self.values[kept],
            self.n_spins,
            names=self.names,
            ties=self.ties[kept],
            layout=self.layout,
        )

    def of_spins(self, spins: np.ndarray) -> Self:
        """Only the terms within these ascending spins, which are numbered afresh."""
        places = np.full(self.n_spins + 1, -2)
        places[spins], places[-1] = np.arange(len(spins)), -1
        members = places[self.members]
        kept = (members > -2).all(axis=1)
        layout = None if self.layout is None else self.layout[spins]
        names = [self.names[spin] for spin in spins]
        return self.from_members(
            members[kept], self.values[kept], len(spins), names=names, layout=layout
        )

    @property
    def terms(self) -> Mapping[Term, float]:
        return MappingProxyType(self._terms)

    @cached_property
    def _terms(self) -> dict[Term, float]:
        rows = zip(self.members.tolist(), self.orders.tolist(), self.values.tolist(), strict=True)
        return {tuple(row[:order]): value for row, order, value in rows}

    @cached_property
    def orders(self) -> np.ndarray:
        """The number of spins in each term."""
        return _frozen(np.sum([column >= 0 for column in self.members.T], axis=0))

    @property
    def order(self) -> int:
        """The number of spins in the largest term."""
        return int(self.orders.max(initial=0))

    @property
    def h(self) -> np.ndarray:
        fields = np.zeros(self.n_spins)
        fields[self.members[self.orders == 1, 0]] = self.values[self.orders == 1]
        return _frozen(fields)

    @cached_property
    def J(self) -> np.ndarray:
        if self.n_spins > MAX_DENSE_SPINS:
            raise InputError(
                f"A dense J is limited to {MAX_DENSE_SPINS:,} spins; read `terms` instead."
            )
        couplings = np.zeros((self.n_spins, self.n_spins))
        i, j = self.members[self.orders == 2, :2].T
        couplings[i, j] = couplings[j, i] = self.values[self.orders == 2]
        return _frozen(couplings)

    def adjacency(self) -> np.ndarray:
        """Which pairs are terms, whatever their values."""
        return self.with_values(np.ones(len(self.values))).J != 0

    @property
    def edges(self) -> list[tuple[int, int]]:
        """The pairs i < j with a non-zero coupling, in order."""
        i, j = self.members[(self.orders == 2) & (self.values != 0), :2].T.tolist()
        return sorted(zip(i, j, strict=True))

    def __getitem__(self, term: int | Term) -> float:
        """The coefficient of a term, in any order of its spins; zero if the model lacks it."""
        key = _checked_term(term)
        if key[-1] >= self.n_spins:
            raise IndexError(f"The model has {self.n_spins} spins, so there is no spin {key[-1]}.")
        return self._terms.get(key, 0.0)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Model) and self.names == other.names and self._terms == other._terms
        )

    def __repr__(self) -> str:
        counts = np.bincount(self.orders, minlength=3)
        higher = f", {counts[3:].sum():,} higher-order terms" if len(counts) > 3 else ""
        return f"<Model: {self.n_spins:,} spins, {counts[1]:,} fields, {counts[2]:,} couplings{higher}>"

    def _repr_html_(self) -> str:
        return display.summary([repr(self).strip("<>")], display.strongest_terms(self))


def pairwise_members(spins: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The `members` of a model with fields on `spins` and then couplings on `pairs`."""
    return np.concatenate([np.column_stack([spins, np.full(len(spins), -1)]), pairs.reshape(-1, 2)])


def sorted_members(members: np.ndarray) -> np.ndarray:
    """Rows of spins and -1, in any order, as `members`."""
    ordered = np.sort(np.where(members < 0, MAX_MODEL_SPINS, members), axis=-1)
    return np.where(ordered == MAX_MODEL_SPINS, -1, ordered)


def _checked_term(term: object) -> Term:
    spins = term if isinstance(term, tuple | frozenset) else (term,)
    if not spins or not all(
        isinstance(spin, Integral) and 0 <= int(spin) < MAX_MODEL_SPINS for spin in spins
    ):
        raise InputError(
            f"A term is a tuple of spin indices from 0 to {MAX_MODEL_SPINS - 1:,}, such as (0, 1), not {term!r}."
        )
    if len(set(spins)) < len(spins):
        raise InputError(f"The term {term!r} repeats a spin.")
    return tuple(sorted(map(int, spins)))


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
