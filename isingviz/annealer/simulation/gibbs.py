"""Our sampling kernels as a dimod sampler."""

import threading
from typing import Any

import dimod
import numpy as np

from isingviz.base.errors import InputError, require_count
from isingviz.base.job import Job
from isingviz.base.seeds import Seed, generator
from isingviz.core.decoding.sources import MAX_SAMPLE_CELLS
from isingviz.io.bqm import from_bqm, sampleset_of
from isingviz.sampling import sample
from isingviz.sampling.markov.chains import sweep_chains

_MAX_EXACT = 80


class GibbsSampler(dimod.Sampler):
    """Draws from P ~ exp(-beta E)."""

    @property
    def parameters(self) -> dict[str, list[str]]:
        return {
            name: [] for name in ("beta", "num_reads", "num_sweeps", "seed", "threads", "cancel")
        }

    @property
    def properties(self) -> dict[str, Any]:
        return {}

    def sample(
        self,
        bqm: dimod.BQM,
        *,
        beta: float = 1.0,
        num_reads: int = 1,
        num_sweeps: int | None = None,
        seed: Seed = None,
        threads: int | None = None,
        cancel: threading.Event | None = None,
        **unknown: Any,
    ) -> dimod.SampleSet:
        """Without `num_sweeps`, the reads are as `iv.sample` gives them: exact, or from chains seen to mix.

        With it, each read ends a chain of its own after that many heat-bath sweeps from a random start.
        """
        self.remove_unknown_kwargs(**unknown)
        num_reads = require_count(
            "num_reads", num_reads, most=MAX_SAMPLE_CELLS // max(1, bqm.num_variables)
        )
        if not 0 <= beta < np.inf:
            raise InputError(f"beta must be a finite number of at least 0, not {beta!r}.")
        if not bqm.num_variables:
            return sampleset_of(bqm, np.empty((num_reads, 0), np.int8), beta=beta)
        model = from_bqm(bqm, beta)
        if num_sweeps is None:
            # On a chip of a few cells, exact tables already cost more than chains.
            method = "auto" if model.n_spins <= _MAX_EXACT else "markov"
            spins = sample(
                model, num_reads, seed=seed, method=method, threads=threads, cancel=cancel
            ).spins
        else:
            num_sweeps, job = (
                require_count("num_sweeps", num_sweeps, least=0),
                Job(threads, cancel=cancel),
            )
            spins = sweep_chains(model, num_reads, num_sweeps, generator(seed), job)
        return sampleset_of(bqm, spins, threads=threads, beta=beta)
