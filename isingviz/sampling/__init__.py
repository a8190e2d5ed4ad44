"""Samples of a model: exact where its treewidth allows, and from checked Markov chains elsewhere."""

import threading

from isingviz.base.errors import InputError, require_count
from isingviz.base.job import Job, Progress
from isingviz.base.seeds import Seed, generator
from isingviz.core.decoding.sources import MAX_SAMPLE_CELLS
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.exact.elimination import Elimination
from isingviz.exact.ordering import find_ordering
from isingviz.sampling.counts import sample_counts
from isingviz.sampling.markov.chains import sample_chains

__all__ = ["sample", "sample_counts"]

METHODS = ("auto", "exact", "markov")


def sample(
    model: Model,
    n_samples: int,
    *,
    seed: Seed = None,
    method: str = "auto",
    effort: float = 1.0,
    threads: int | None = None,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> Samples:
    """Draw `n_samples` rows from P(s) ~ exp(sum g phi). The result's `notes` say how.

    Args:
        seed: gives the same samples on any number of threads.
        method: "auto", or "exact" or "markov" to insist on one.
        effort: scales the work spent on mixing before `MixingError` is raised.
        threads, progress, cancel: as for `learn`.
    """
    if not isinstance(model, Model):
        raise InputError(f"sample takes a Model, not {type(model).__name__}.")
    n_samples = require_count("n_samples", n_samples, most=MAX_SAMPLE_CELLS // model.n_spins)
    if method not in METHODS:
        raise InputError(f"method must be one of {', '.join(METHODS)}, not {method!r}.")
    if not effort > 0:
        raise InputError(f"effort must be above 0, not {effort!r}.")
    rng, job = generator(seed), Job(threads, progress, cancel)
    model = model.with_terms(model.values != 0)
    ordering = None if method == "markov" else find_ordering(model)
    if ordering is not None:
        spins, how = (
            Elimination(model, ordering).sample(n_samples, rng, job),
            "Simulated by exact, independent draws.",
        )
    elif method == "exact":
        raise InputError(
            'The treewidth of this model is too large for exact sampling; use method="auto".'
        )
    else:
        spins, how = sample_chains(model, n_samples, rng, effort, job)
    job.finish()
    caveats = []
    if ordering is None and model.order > 2:
        caveats.append(
            "The Markov chains mixed, but terms of three or more spins can hide a phase that no chain ever visits."
        )
    return Samples.trusted(spins, model.variables, notes=[how], caveats=caveats)
