"""Every family of models that the command or a page offers, and their menus.

A page takes both its choices and its models from one menu:

    family = param.Selector(objects=LOCALITY_MENU.choices)
    model = LOCALITY_MENU["ring"].build(16, beta=1.0, seed=1)

To add a family, write a `Builder` for it (a `partial` of a function in `iv.models` often is one),
make a `Family` of that, and list the family in each menu that should offer it. Flags, links and
widgets follow from the menus.

A key belongs to its menu: "tree" is `TREE` in one and `UNIFORM_TREE` in another. Users keep keys in
links and scripts, so neither a key nor the model that it gives for a seed may change.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from math import isqrt, sqrt
from typing import Any, Protocol

from isingviz.base.errors import InputError
from isingviz.base.seeds import Seed
from isingviz.base.wording import listing
from isingviz.core.model import Model
from isingviz.models.chains import chain
from isingviz.models.cliques import from_cliques
from isingviz.models.garden import garden
from isingviz.models.graphs import erdos_renyi, lattice, random_regular, tree
from isingviz.models.layouts import ring_layout
from isingviz.models.values import Values

WEAK_COUPLING = 0.4  # the weakest coupling in the benchmarks of Lokhov et al. (2018)
_DEGREE = 3  # of the random graphs
_FEWEST_SPINS_FOR_TRIPLES = 5  # on a smaller ring, the terms of `chain` coincide


class Builder(Protocol):
    """Draws a model of about `size` spins. What is left out takes the family's own default.

    Args:
        size: the number of spins, which is rounded to one that the family allows.
        fields: one number, or a range (low, high) to draw each field from.
        glass: whether each coupling gets a random sign.
        beta: the inverse temperature, which multiplies every term but a weak edge.
        seed: the same seed gives the same model.
    """

    def __call__(
        self,
        size: int,
        /,
        *,
        fields: Values = ...,
        glass: bool = ...,
        beta: float = ...,
        seed: Seed = ...,
    ) -> Model: ...


@dataclass(frozen=True)
class Family:
    """A kind of model: its `key` in flags and links, its `title` in a menu, and its builder."""

    key: str
    title: str
    build: Builder


class Menu:
    """The families that one command or page offers, in order. The first is the default."""

    def __init__(self, *families: Family) -> None:
        self._families = {family.key: family for family in families}
        if not len(families) == len(self._families) == len(self.choices):
            raise ValueError("The families of one menu need distinct keys and titles.")

    @property
    def choices(self) -> dict[str, str]:
        """The key for each title, as `param.Selector` takes its `objects`."""
        return {family.title: family.key for family in self}

    def without(self, left_out: Family) -> "Menu":
        return Menu(*(family for family in self if family is not left_out))

    def __getitem__(self, key: str) -> Family:
        if key not in self._families:
            keys = listing(self._families, most=len(self._families))
            raise InputError(f"There is no family {key!r} here; the families are {keys}.")
        return self._families[key]

    def __iter__(self) -> Iterator[Family]:
        return iter(self._families.values())


# Each builder turns a size into the shape that a function of `iv.models` takes, and hands that
# function all other options.


def _even(size: int) -> int:
    return size + size % 2


def _periodic_triples(size: int, **options: Any) -> Model:
    return chain(max(size, _FEWEST_SPINS_FOR_TRIPLES), reach=3, **options)


def _chain_of_period_two(size: int, **options: Any) -> Model:
    return chain(_even(size), reach=4, period=2, **options)


def _nearest_rectangle(size: int, **options: Any) -> Model:
    rows = isqrt(size)
    return lattice(rows, round(size / rows), **options)


def _largest_square(size: int, **options: Any) -> Model:
    return lattice(isqrt(size), **options)


def _nearest_square(size: int, **options: Any) -> Model:
    return lattice(round(sqrt(size)), **options)


def _regular_graph(size: int, **options: Any) -> Model:
    return random_regular(_even(size), _DEGREE, **options)


def _garden(_size: int, **options: Any) -> Model:
    return garden(**options)


def _overlapping_triples(size: int, *, closed: bool, **options: Any) -> Model:
    starts = range(size if closed else size - 2)
    triples = [(start, (start + 1) % size, (start + 2) % size) for start in starts]
    model = from_cliques(triples, **options)
    return Model.from_members(model.members, model.values, size, layout=ring_layout(size))


def _with_weak_edges(build: Builder, *weak_edges: float) -> Builder:
    """Couplings of size beta, but for the weak edges, which keep their values at any beta."""
    options: dict[str, Any] = {"coupling": 1.0, "weak_edges": weak_edges}
    return partial(build, **options)


def _always_glass(build: Builder) -> Builder:
    def build_glass(size: int, **options: Any) -> Model:
        return build(size, **options | {"glass": True})

    return build_glass


# For general use. Recipe gives them their fields.
TREE = Family("tree", "Random tree", tree)
CHAIN = Family("chain", "Periodic chain", partial(chain, couplings=(0.3, 0.8)))
PERIODIC_TRIPLES = Family(
    "triples", "Chain with three-spin terms", partial(_periodic_triples, couplings=(0.2, 0.35))
)
LATTICE = Family("lattice", "Open lattice", partial(_nearest_rectangle, periodic=False))
TORUS = Family("torus", "Periodic lattice", partial(_nearest_rectangle, periodic=True))
REGULAR = Family("regular", "3-regular graph", _regular_graph)
ERDOS_RENYI = Family("erdos-renyi", "Erdős-Rényi graph", partial(erdos_renyi, mean_degree=_DEGREE))
GARDEN = Family("garden", "A garden: clouds, rain and a wet lawn", _garden)

# The five cases on which Lokhov et al. (2018) count the samples that a graph needs.
FERRO_LATTICE = Family(
    "ferro-lattice",
    "Ferromagnetic lattice, one weak edge",
    _with_weak_edges(TORUS.build, WEAK_COUPLING),
)
FRUSTRATED_LATTICE = Family(
    "hardest",
    "The same, frustrated: the hardest case",
    _with_weak_edges(TORUS.build, -WEAK_COUPLING),
)
GLASS_LATTICE = Family(
    "glass-lattice",
    "Glass lattice, two weak edges",
    _always_glass(_with_weak_edges(TORUS.build, WEAK_COUPLING, -WEAK_COUPLING)),
)
FERRO_REGULAR = Family(
    "ferro-regular",
    "Ferromagnetic 3-regular, one weak edge",
    _with_weak_edges(REGULAR.build, WEAK_COUPLING),
)
GLASS_REGULAR = Family(
    "glass-regular",
    "Glass 3-regular, two weak edges",
    _always_glass(_with_weak_edges(REGULAR.build, WEAK_COUPLING, -WEAK_COUPLING)),
)

# As in Mastromatteo's figures, every coupling and field is drawn uniformly from 0 to 1. A chain
# draws its fields from the range of its couplings.
_UNIT_RANGE = (0.0, 1.0)
UNIFORM_TREE = Family(
    "tree", "Random tree", partial(tree, couplings=_UNIT_RANGE, fields=_UNIT_RANGE)
)
UNIFORM_CHAIN = Family(
    "chain", "Chain, reach 4 and period 2", partial(_chain_of_period_two, couplings=_UNIT_RANGE)
)
UNIFORM_PAIRS = Family(
    "pairs", "Chain of pairs", partial(chain, couplings=_UNIT_RANGE, fields=_UNIT_RANGE)
)
UNIFORM_LATTICE = Family(
    "lattice",
    "Open lattice",
    partial(_largest_square, periodic=False, coupling=_UNIT_RANGE, fields=_UNIT_RANGE),
)

# Small models with a field on every spin, so that each spin has a term to nudge.
_SMALL_FIELDS = (-0.2, 0.2)
_triples = partial(_overlapping_triples, couplings=(0, 0.35), fields=_SMALL_FIELDS)
STRONG_TREE = Family(
    "tree", "Random tree", partial(tree, couplings=(0.7, 1.2), fields=_SMALL_FIELDS)
)
OPEN_TRIPLES = Family("triples", "Open chain of triples", partial(_triples, closed=False))
RING_OF_TRIPLES = Family("ring", "Ring of triples", partial(_triples, closed=True))
UNEVEN_LATTICE = Family(
    "lattice",
    "Open lattice",
    partial(_nearest_square, periodic=False, coupling=(0.3, 0.6), fields=_SMALL_FIELDS),
)

# `Recipe`, and so `isingviz sample` and the Reconstruct page.
RECIPE_MENU = Menu(
    TREE,
    CHAIN,
    PERIODIC_TRIPLES,
    LATTICE,
    TORUS,
    REGULAR,
    ERDOS_RENYI,
    GARDEN,
    FERRO_LATTICE,
    FRUSTRATED_LATTICE,
    GLASS_LATTICE,
    FERRO_REGULAR,
    GLASS_REGULAR,
)
# The Methods page, whose methods fit pairs alone.
PAIRWISE_MENU = RECIPE_MENU.without(PERIODIC_TRIPLES)
# The Precision page, and the presets of `isingviz study`.
PRECISION_MENU = Menu(UNIFORM_TREE, UNIFORM_CHAIN, UNIFORM_PAIRS, UNIFORM_LATTICE)
# The Locality page.
LOCALITY_MENU = Menu(STRONG_TREE, OPEN_TRIPLES, RING_OF_TRIPLES, UNEVEN_LATTICE)
