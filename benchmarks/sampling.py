"""Our samplers beside dwave-samplers, on one core."""

import time

import dimod
import numpy as np
from common import best_time, milliseconds, print_table
from dwave.samplers import SimulatedAnnealingSampler, TreeDecompositionSampler

import isingviz as iv
from isingviz.base.job import Job
from isingviz.sampling.markov.moves import SingleFlips


def as_bqm(model):
    """dimod's P ~ exp(-E) has the opposite sign."""
    return dimod.BQM(-model.h, {edge: -model[edge] for edge in model.edges}, 0, "SPIN")


def updates(name, model, n_sweeps=200):
    move = SingleFlips(model, np.random.default_rng(0))
    result = np.empty((1, model.n_spins, move.width), np.int8)
    ours = best_time(lambda: move.snapshots(move.batches[0], n_sweeps, result, Job()))
    # Its default acceptance rule and sweep order, which are its fastest.
    options = {"num_reads": move.width, "num_sweeps": n_sweeps, "beta_range": [1, 1], "seed": 0}
    bqm = as_bqm(model)
    peer = best_time(lambda: SimulatedAnnealingSampler().sample(bqm, **options), repeats=3)
    millions = model.n_spins * move.width * n_sweeps / 1e6
    return {
        "model": name,
        "dwave-samplers": f"{millions / peer:,.0f}",
        "ours": f"{millions / ours:,.0f}",
        "speed-up": f"{peer / ours:.0f}x",
    }


def independent(name, model, n_samples=20_000):
    """The peer's sweeps double from 1 until its mean energy is right to 3 standard errors."""
    bqm, start = as_bqm(model), time.perf_counter()
    spins = iv.sample(model, n_samples, seed=0, threads=1, method="markov").spins
    ours, energies = time.perf_counter() - start, bqm.energies((spins[:4000], range(model.n_spins)))
    options = {
        "num_reads": 200,
        "beta_range": [1, 1],
        "proposal_acceptance_criteria": "Gibbs",
        "seed": 0,
    }
    for n_sweeps in 2 ** np.arange(14):
        start = time.perf_counter()
        reads = SimulatedAnnealingSampler().sample(bqm, num_sweeps=int(n_sweeps), **options)
        peer = time.perf_counter() - start
        if abs(reads.record.energy.mean() - energies.mean()) < 3 * energies.std() / np.sqrt(200):
            break
    rates = 200 / peer, n_samples / ours
    return {
        "model": name,
        "dwave-samplers": f"{rates[0]:,.0f}",
        "ours": f"{rates[1]:,.0f}",
        "speed-up": f"{rates[1] / rates[0]:.0f}x",
    }


def exact(name, model, n_samples=10_000):
    bqm = as_bqm(model)
    ours = best_time(lambda: iv.sample(model, n_samples, seed=0, threads=1, method="exact"))
    peer = best_time(
        lambda: TreeDecompositionSampler().sample(
            bqm, num_reads=n_samples, beta=1, marginals=False
        ),
        repeats=3,
    )
    return {
        "model": name,
        "dwave-samplers": milliseconds(peer),
        "ours": milliseconds(ours),
        "speed-up": f"{peer / ours:.0f}x",
    }


def main():
    real = {"coupling": (-0.6, 0.6), "fields": (-0.2, 0.2), "seed": 1}
    chains = {
        "32x32 lattice": iv.models.lattice(32, **real),
        "6-regular, 2,048 spins": iv.models.random_regular(2048, 6, **real),
    }
    print_table(
        "Markov chains: million spin updates a second", (updates(*case) for case in chains.items())
    )
    chains["32x32 ferromagnet at 0.5"] = iv.models.lattice(32, coupling=0.5)
    iv.sample(chains["32x32 ferromagnet at 0.5"], 10, seed=0)
    print_table(
        "Independent samples a second, our mixing checks included",
        [independent(*case) for case in chains.items()],
    )
    small = {
        "10x10 open lattice": iv.models.lattice(10, periodic=False, **real),
        "tree, 200 spins": iv.models.tree(200, seed=1),
    }
    print_table("10,000 exact samples", (exact(*case) for case in small.items()))
