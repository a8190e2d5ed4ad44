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

# On a chip of more than a few cells, exact tables cost more than chains.
_MOST_SPINS_SAMPLED_EXACTLY = 80


class GibbsSampler(dimod.Sampler):
    """Draws from P ~ exp(-beta E)."""

    @property
    def parameters(self) -> dict[str, list[str]]:
        names = ("beta", "num_reads", "num_sweeps", "seed", "threads", "cancel")
        return {name: [] for name in names}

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
        """Reads of a problem's Boltzmann distribution.

        Args:
            bqm: any problem.
            beta: the inverse temperature.
            num_reads: how many to draw.
            num_sweeps: without it, the reads are as `iv.sample` gives them: exact, or from chains
                seen to mix. With it, each read ends a chain of its own after that many heat-bath
                sweeps from a random start.
            seed: of the reads.
            threads: how many to use; all cores by default.
            cancel: once set, the call raises `Cancelled`.
            unknown: ignored with a warning, as dimod asks of every sampler.
        """
        self.remove_unknown_kwargs(**unknown)
        most_reads = MAX_SAMPLE_CELLS // max(1, bqm.num_variables)
        num_reads = require_count("num_reads", num_reads, most=most_reads)
        if not 0 <= beta < np.inf:
            raise InputError(f"beta must be a finite number of at least 0, not {beta!r}.")
        if not bqm.num_variables:
            return sampleset_of(bqm, np.empty((num_reads, 0), np.int8), info={"beta": beta})

        model = from_bqm(bqm, beta)
        if num_sweeps is None:
            method = "auto" if model.n_spins <= _MOST_SPINS_SAMPLED_EXACTLY else "markov"
            samples = sample(
                model, num_reads, seed=seed, method=method, threads=threads, cancel=cancel
            )
            spins = samples.spins
        else:
            num_sweeps = require_count("num_sweeps", num_sweeps, least=0)
            job = Job(threads, cancel=cancel)
            spins = sweep_chains(model, num_reads, num_sweeps, rng=generator(seed), job=job)
        return sampleset_of(bqm, spins, info={"beta": beta}, threads=threads)
