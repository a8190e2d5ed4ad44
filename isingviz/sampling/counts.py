"""Count tables of forests and periodic chains, at a cost that is the same for any sample size."""

from typing import NamedTuple

import numpy as np

from isingviz.base.errors import InputError, require_count
from isingviz.base.seeds import Seed, generator
from isingviz.core.counts import Counts
from isingviz.core.model import Model
from isingviz.exact.elimination import Elimination
from isingviz.exact.ordering import Ordering, forest_ordering
from isingviz.exact.ring import Ring

MAX_COUNTED_SAMPLES = 10**12
_NO_PARENT = -1  # as the padding of a cluster, this is a spin that is always +1


class DrawnTables(NamedTuple):
    """What `Counts` holds, for several sets of samples at once."""

    clusters: np.ndarray
    tables: np.ndarray  # [repeat, cluster, state]


def sample_counts(model: Model, n_samples: int, *, seed: Seed = None) -> Counts:
    """The counts that exact samples would give, for `iv.learn(counts, "closed-form")`.

    Args:
        model: a forest or a periodic chain.
        n_samples: up to 10^12.
        seed: the same seed gives the same counts.
    """
    if not isinstance(model, Model):
        raise InputError(f"sample_counts takes a Model, not {type(model).__name__}.")
    n_samples = require_count("n_samples", n_samples, most=MAX_COUNTED_SAMPLES)
    drawn = draw_tables(model, n_samples, repeats=1, rng=generator(seed))
    if drawn is None:
        raise InputError(
            "Counts can be drawn directly only for forests and periodic chains; use iv.sample."
        )
    return Counts(model, drawn.clusters, drawn.tables[0], n_samples)


def can_draw_tables(model: Model) -> bool:
    """Whether the model is a periodic chain or a forest."""
    return Ring.of(model) is not None or forest_ordering(model) is not None


def draw_tables(
    model: Model, n_samples: int, repeats: int, rng: np.random.Generator
) -> DrawnTables | None:
    """The tables of `repeats` sets of `n_samples` samples, or None unless `can_draw_tables`."""
    ring = Ring.of(model)
    if ring is not None:
        pooled = ring.draw_tables(model.values[ring.first_terms], n_samples, repeats, rng)
        return DrawnTables(ring.windows[:1], pooled[:, None])
    ordering = forest_ordering(model)
    if ordering is None:
        return None
    return _forest_tables(model, ordering, n_samples=n_samples, repeats=repeats, rng=rng)


def _forest_tables(
    model: Model, ordering: Ordering, *, n_samples: int, repeats: int, rng: np.random.Generator
) -> DrawnTables:
    """From the roots down, split each of a parent's two counts by the child's conditional."""
    elimination = Elimination(model, ordering)
    table_start = elimination.buckets.table_start
    parents = [next(iter(separator), _NO_PARENT) for separator in ordering.separators]
    spin_counts = np.zeros((model.n_spins + 1, 2, repeats), np.int64)  # [spin, state, repeat]
    spin_counts[_NO_PARENT, 0] = n_samples
    tables = np.empty((model.n_spins, 2, 2, repeats), np.int64)  # [rank, parent, child, repeat]
    for rank in reversed(range(model.n_spins)):
        parent_counts = spin_counts[parents[rank]]
        probability_up = elimination.probability_up[table_start[rank] : table_start[rank + 1]]
        n_up = rng.binomial(parent_counts, probability_up[:, None])
        tables[rank, :, 0] = n_up
        tables[rank, :, 1] = parent_counts - n_up
        spin_counts[ordering.spins[rank]] = tables[rank, 0] + tables[rank, 1]
    clusters = np.column_stack([ordering.spins, parents])
    return DrawnTables(clusters, tables.reshape(-1, 4, repeats).transpose(2, 0, 1))
