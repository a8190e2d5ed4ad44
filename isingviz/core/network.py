"""Who interacts with whom: all that tables, plots, the bootstrap and recovery see of a result."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from isingviz.base.errors import InputError
from isingviz.base.wording import TERM_SEPARATOR, term_label
from isingviz.core.names import Names, positions_by_name
from isingviz.core.subsets import find, term_keys, values_at
from isingviz.core.terms import Term, as_terms, orders_of, spins_named
from isingviz.core.variable import Variables

Z_95 = 1.96  # standard errors from an estimate to each end of its 95% interval
_ARROW = " \N{RIGHTWARDS ARROW} "
_BY_COUPLING = (
    "members",
    "strength",
    "signed",
    "stderr",
    "established",
    "reliable",
    "smallest_cells",
)


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """The couplings of a model or a fit, whatever its kind. A coupling joins two or more variables.

    `network["mood", "sleep"]` is the strength of one, by names or by positions.

    Attributes:
        variables: the nodes.
        members: for each coupling, the positions of its variables, padded with -1.
        strength: for each coupling. Where it is `signed`, a positive one makes its variables agree.
        signed: for each coupling, whether its strength has a sign.
        stderr: for each coupling, or None if the method gives no errors.
        established: for each coupling, whether the result claims it. These are the ones shown.
        reliable: for each coupling, whether its value and interval can be trusted.
        fields: for each variable, its own leaning to +1.
        hidden: for each variable, whether it was never observed.
        directed: whether each row of `members` is a source and then its target.
        layout: (x, y) for each variable, where the model has a natural drawing.
        smallest_cells: for each pair, the samples in the rarest of its four states, where known.
    """

    variables: Variables
    members: np.ndarray
    strength: np.ndarray
    signed: np.ndarray
    stderr: np.ndarray | None
    established: np.ndarray
    reliable: np.ndarray
    fields: np.ndarray
    hidden: np.ndarray
    directed: bool = False
    layout: np.ndarray | None = None
    smallest_cells: np.ndarray | None = None

    @classmethod
    def of_couplings(
        cls,
        variables: Variables,
        members: np.ndarray,
        strength: np.ndarray,
        *,
        fields: np.ndarray | None = None,
        layout: np.ndarray | None = None,
    ) -> Self:
        """Signed couplings without errors among observed variables. Those not 0 are established."""
        return cls(
            variables=variables,
            members=members,
            strength=strength,
            signed=np.ones(len(members), bool),
            stderr=None,
            established=strength != 0,
            reliable=np.ones(len(members), bool),
            fields=np.zeros(len(variables)) if fields is None else fields,
            hidden=np.zeros(len(variables), bool),
            layout=layout,
        )

    @classmethod
    def of_matrix(cls, variables: Variables, matrix: np.ndarray) -> Self:
        """The pairs of a symmetric matrix that are not 0, such as correlations."""
        first, second = np.nonzero(np.triu(matrix, 1))
        return cls.of_couplings(variables, np.column_stack([first, second]), matrix[first, second])

    @cached_property
    def names(self) -> Names:
        return tuple(variable.name for variable in self.variables)

    @cached_property
    def orders(self) -> np.ndarray:
        """The number of variables in each coupling."""
        return orders_of(self.members)

    @property
    def order(self) -> int:
        """The number of variables in the largest coupling, and at least 2."""
        return int(self.orders.max(initial=2))

    @property
    def terms(self) -> list[Term]:
        return as_terms(self.members)

    @property
    def edges(self) -> list[tuple[int, int]]:
        """The established pairs, in order."""
        first, second = self.members[self.established & (self.orders == 2), :2].T.tolist()
        return sorted(zip(first, second, strict=True))

    @property
    def labels(self) -> list[str]:
        """Each coupling, written with the names of its variables."""
        separator = _ARROW if self.directed else TERM_SEPARATOR
        return [term_label(row, self.names, separator) for row in self.members.tolist()]

    def take(self, couplings: np.ndarray) -> Self:
        """These couplings, given as positions or as a mask, among the same variables."""
        arrays = {name: getattr(self, name) for name in _BY_COUPLING}
        taken = {name: array[couplings] for name, array in arrays.items() if array is not None}
        return replace(self, **taken)

    def pairs(self) -> Self:
        """Only the couplings of two variables."""
        return self if self.order == 2 else self.take(self.orders == 2)

    def larger(self) -> Self:
        """Only the couplings of three variables or more."""
        return self.take(self.orders > 2)

    def strongest(self, most: int | None = None) -> Self:
        """The established couplings, strongest first, and no more than `most` of them."""
        kept = np.flatnonzero(self.established)
        sizes = np.abs(self.strength[kept])
        if most is not None and most < len(kept):
            # A dense fit has millions of pairs, too many to sort while a slider moves.
            top = np.sort(np.argpartition(-sizes, most)[:most])
            kept = kept[top]
            sizes = sizes[top]
        return self.take(kept[np.argsort(-sizes, kind="stable")])

    def find(self, members: np.ndarray) -> np.ndarray:
        """The position here of each of these couplings, or -1."""
        return find(self._keys(members), self._keys(self.members))

    def strength_of(self, members: np.ndarray) -> np.ndarray:
        """Of each of these couplings, and 0 for those that are not here."""
        return values_at(self.strength, self.find(members))

    def matrix(self) -> np.ndarray:
        """The strengths of the pairs as a square array, for drawing. A source is a row."""
        pairs = self.pairs()
        first, second = pairs.members[:, :2].T
        matrix = np.zeros((len(self.variables), len(self.variables)))
        matrix[first, second] = pairs.strength
        if not self.directed:
            matrix[second, first] = pairs.strength
        return matrix

    def __getitem__(self, coupling: object) -> float:
        position = self._position(coupling)
        return 0.0 if position is None else float(self.strength[position])

    def __contains__(self, coupling: object) -> bool:
        try:
            return self._position(coupling) is not None
        except InputError:
            return False

    __iter__ = None  # or Python would iterate by calling __getitem__ with 0, 1, 2 and so on

    def __repr__(self) -> str:
        return (
            f"<Network: {len(self.variables):,} variables, "
            f"{np.count_nonzero(self.established):,} established couplings>"
        )

    def _position(self, coupling: object) -> int | None:
        spins = spins_named(coupling, self._position_of_name)
        if not all(spin in range(len(self.variables)) for spin in spins):
            raise InputError(f"There are {len(self.variables)} variables, and so no {coupling!r}.")
        return self._position_of_term.get(spins if self.directed else tuple(sorted(spins)))

    @cached_property
    def _position_of_name(self) -> dict[Hashable, int]:
        return positions_by_name(self.names)

    @cached_property
    def _position_of_term(self) -> dict[Term, int]:
        return {term: position for position, term in enumerate(self.terms)}

    def _keys(self, members: np.ndarray) -> np.ndarray:
        """A term's key ignores the order of its spins, so a source is counted twice."""
        if self.directed:
            members = np.column_stack([members, members[:, 0]])
        return term_keys(members)
