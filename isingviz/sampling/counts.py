"""Count tables of forests and periodic chains, drawn at a cost that does not depend on the sample count."""

import numpy as np

from isingviz.base.errors import InputError, require_count
from isingviz.base.seeds import Seed, generator
from isingviz.core.counts import Counts
from isingviz.core.model import Model
from isingviz.exact.elimination import Elimination
from isingviz.exact.ordering import Ordering, forest_ordering
from isingviz.exact.ring import Ring

MAX_COUNTED_SAMPLES = 10**12


def sample_counts(model: Model, n_samples: int, *, seed: Seed = None) -> Counts:
    """The counts that `n_samples` exact samples would give, for `iv.learn(counts, "closed-form")`."""
    n_samples = require_count("n_samples", n_samples, most=MAX_COUNTED_SAMPLES)
    drawn = draw_tables(model, n_samples, 1, generator(seed))
    if drawn is None:
        raise InputError(
            "Counts can be drawn directly only for forests and periodic chains; use iv.sample."
        )
    return Counts(model, drawn[0], drawn[1][0], n_samples)


def draw_tables(
    model: Model, n_samples: int, repeats: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray] | None:
    """The `clusters` of `Counts` and their `tables` for each repeat, or None if the model needs whole samples."""
    if ring := Ring.of(model):
        return ring.windows[:1], ring.draw_tables(
            model.values[ring.first_terms], n_samples, repeats, rng
        )[:, None]
    ordering = forest_ordering(model)
    return _forest_tables(model, ordering, n_samples, repeats, rng) if ordering else None


def can_draw_tables(model: Model) -> bool:
    return bool(Ring.of(model) or forest_ordering(model))


def _forest_tables(
    model: Model, ordering: Ordering, n_samples: int, repeats: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """From the roots down, split each of a parent's two counts by the child's conditional."""
    elimination = Elimination(model, ordering)
    parents = [next(iter(separator), -1) for separator in ordering.separators]
    # The extra last row is the parent of the roots, which is always +1.
    totals = np.zeros((model.n_spins + 1, 2, repeats), np.int64)
    totals[-1, 0] = n_samples
    tables = np.empty((model.n_spins, 2, 2, repeats), np.int64)
    starts = elimination.buckets.table_start
    for v in reversed(range(model.n_spins)):
        parent = totals[parents[v]]
        up = rng.binomial(parent, elimination.probability_up[starts[v] : starts[v + 1], None])
        tables[v, :, 0], tables[v, :, 1] = up, parent - up
        totals[ordering.spins[v]] = tables[v, 0] + tables[v, 1]
    return np.column_stack([ordering.spins, parents]), tables.reshape(-1, 4, repeats).transpose(
        2, 0, 1
    )
