"""`sample`, which chooses between exact draws and Markov chains."""

import threading

from isingviz.base.errors import InputError, require_count
from isingviz.base.job import Job, Progress
from isingviz.base.seeds import Seed, generator
from isingviz.core.decoding.sources import MAX_SAMPLE_CELLS
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.exact.elimination import Elimination
from isingviz.exact.ordering import Ordering, find_ordering
from isingviz.exact.states import EXACT_DRAWS_NOTE
from isingviz.sampling.markov.chains import sample_chains

_SAMPLING_METHODS = ("auto", "exact", "markov")
_HIDDEN_PHASE_CAVEAT = (
    "The Markov chains mixed, but terms of three or more spins can hide a phase that no chain ever "
    "visits."
)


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
    """Draw rows from P(s) ~ exp(sum g phi). The result's `notes` say how.

    Args:
        model: with terms of any order.
        n_samples: the number of rows.
        seed: gives the same samples on any number of threads.
        method: "auto" is exact where the treewidth allows; "exact" or "markov" insists on one way.
        effort: scales the work spent on mixing before `MixingError` is raised.
        threads: by default every core that the process may use.
        progress: called with the share done, from 0 to 1.
        cancel: once it is set, the call raises `Cancelled`.
    """
    if not isinstance(model, Model):
        raise InputError(f"sample takes a Model, not {type(model).__name__}.")
    n_samples = require_count("n_samples", n_samples, most=MAX_SAMPLE_CELLS // model.n_spins)
    if method not in _SAMPLING_METHODS:
        raise InputError(f"method must be one of {', '.join(_SAMPLING_METHODS)}, not {method!r}.")
    if not effort > 0:
        raise InputError(f"effort must be above 0, not {effort!r}.")
    rng = generator(seed)
    job = Job(threads, progress, cancel)

    model = model.with_terms(model.values != 0)  # a zero term would only add to the treewidth
    ordering = _exact_ordering(model, method)
    caveats = []
    if ordering is not None:
        spins = Elimination(model, ordering).sample(n_samples, rng, job)
        note = EXACT_DRAWS_NOTE
    else:
        spins, note = sample_chains(model, n_samples, rng, effort=effort, job=job)
        if model.order > 2:
            caveats.append(_HIDDEN_PHASE_CAVEAT)
    job.finish()
    return Samples.trusted(spins, model.variables, notes=[note], caveats=caveats)


def _exact_ordering(model: Model, method: str) -> Ordering | None:
    """The order of elimination for exact draws, or None if Markov chains are to be used."""
    if method == "markov":
        return None
    ordering = find_ordering(model)
    if ordering is None and method == "exact":
        raise InputError(
            'The treewidth of this model is too large for exact sampling; use method="auto".'
        )
    return ordering
