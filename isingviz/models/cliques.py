"""Models with every term inside given groups of spins."""

from collections.abc import Iterable
from itertools import combinations

from isingviz.base.errors import require_count
from isingviz.base.seeds import Seed, generator
from isingviz.core.model import Model
from isingviz.models.chains import MAX_REACH
from isingviz.models.values import Values, checked_beta, draw


def from_cliques(
    cliques: Iterable[Iterable[int]],
    *,
    couplings: Values = (-0.5, 0.5),
    fields: Values | None = None,
    beta: float = 1.0,
    seed: Seed = None,
) -> Model:
    """A term for each non-empty subset of each clique. The cliques of a chordal graph give a junction tree.

    `fields` default to the same range as `couplings`.
    """
    subsets: set[tuple[int, ...]] = set()
    for clique in map(sorted, cliques):
        size = require_count("The size of a clique", len(clique), most=MAX_REACH)
        subsets.update(term for order in range(1, size + 1) for term in combinations(clique, order))
    model, rng = (
        Model(dict.fromkeys(sorted(subsets, key=lambda term: (len(term), term)), 0.0)),
        generator(seed),
    )
    values = draw("couplings", couplings, len(subsets), rng)
    if fields is not None:
        values[model.orders == 1] = draw("fields", fields, int((model.orders == 1).sum()), rng)
    return model.with_values(checked_beta(beta) * values)
