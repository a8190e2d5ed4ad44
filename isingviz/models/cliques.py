"""Models with every term inside given groups of spins."""

from collections.abc import Iterable
from itertools import combinations

from isingviz.base.errors import require_count
from isingviz.base.seeds import Seed, generator
from isingviz.core.model import Model
from isingviz.core.terms import Term
from isingviz.models.values import Values, checked_beta, draw, random_signs

MAX_CLIQUE_SPINS = 12  # a clique of k spins has 2^k - 1 terms, which makes 4,095


def from_cliques(
    cliques: Iterable[Iterable[int]],
    *,
    couplings: Values = (-0.5, 0.5),
    fields: Values | None = None,
    glass: bool = False,
    beta: float = 1.0,
    seed: Seed = None,
) -> Model:
    """A model with a term for each non-empty subset of each clique.

    Args:
        cliques: groups of spin positions. The cliques of a chordal graph give a junction tree.
        couplings: one number, or a range (low, high) to draw each coupling from.
        fields: the same for the fields, which by default are drawn as the couplings are.
        glass: whether each term gets a random sign, but for `fields` that are given.
        beta: the inverse temperature, which multiplies every term.
        seed: the same seed gives the same model.
    """
    terms = _terms_within(cliques)
    model = Model(dict.fromkeys(terms, 0.0))
    rng = generator(seed)
    values = draw("couplings", couplings, len(terms), rng)
    if glass:
        values *= random_signs(len(terms), rng)
    if fields is not None:
        is_field = model.orders == 1
        values[is_field] = draw("fields", fields, int(is_field.sum()), rng)
    return model.with_values(checked_beta(beta) * values)


def _terms_within(cliques: Iterable[Iterable[int]]) -> list[Term]:
    """Each subset once, the smaller ones first."""
    terms: set[Term] = set()
    for clique in cliques:
        spins = sorted(clique)
        require_count("The size of a clique", len(spins), most=MAX_CLIQUE_SPINS)
        for order in range(1, len(spins) + 1):
            terms.update(combinations(spins, order))
    return sorted(terms, key=lambda term: (len(term), term))
