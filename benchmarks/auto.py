"""`auto` beside the screening methods: the samples that it needs, its time, and its intervals."""

import time

import numpy as np
from common import best_time, data_file, milliseconds, print_table

import isingviz as iv
from isingviz.studies.trial import simulate

lattice, regular = iv.models.lattice, iv.models.random_regular
ONE, TWO = {"weak_edges": [0.4], "seed": 1}, {"weak_edges": [0.4, -0.4], "glass": True, "seed": 1}
CASES = {
    "ferromagnetic lattice 0.7": lattice(4, coupling=0.7, **ONE),
    "ferromagnetic lattice 0.9": lattice(4, coupling=0.9, **ONE),
    "glass lattice 1.2": lattice(4, coupling=1.2, **TWO),
    "3-regular ferromagnet 1.0": regular(16, coupling=1.0, **ONE),
    "ferromagnetic lattice 0.4": lattice(4, coupling=0.4),
    "ferromagnetic lattice 0.6": lattice(4, coupling=0.6, **ONE),
    "the same at 0.7, fields ±0.3": lattice(4, coupling=0.7, fields=(-0.3, 0.3), **ONE),
    "the same at 0.7, weak edge -0.4": lattice(4, coupling=0.7, weak_edges=[-0.4], seed=1),
    "glass lattice 0.7": lattice(4, coupling=0.7, **TWO),
    "3-regular glass 1.0": regular(16, coupling=1.0, **TWO),
    "3-regular glass 0.4 to 1": regular(16, coupling=(0.4, 1), **TWO),
    "6x6 ferromagnet 0.7": lattice(6, coupling=0.7, **ONE),
    "6x6 glass 0.7": lattice(6, coupling=0.7, **TWO),
    "a hub with 15 leaves": iv.Model({(0, leaf): 0.4 for leaf in range(1, 16)}),
    "10x10 glass 0.4": lattice(10, glass=True, seed=1),
    "glass 0.4, fields -1.5 to -0.5": lattice(4, glass=True, fields=(-1.5, -0.5), seed=1),
}


def samples_needed(model, method, start=250.0, limit=np.inf):
    """The first size, on a grid of ratio 1.26, at which 95 of 100 fits give the exact graph."""
    options, size = {} if method == "auto" else {"threshold": 0.2}, start
    while size < limit:
        failures = 0
        for seed in range(100):
            failures += (
                iv.learn(simulate(model, round(size), seed), method, **options).edges != model.edges
            )
            if failures > 5:
                break
        else:
            return size
        size *= 1.26
    return np.inf


def gain(name, model):
    ours, best, winner = samples_needed(model, "auto"), np.inf, None
    for method in ("rple", "rise", "logrise"):
        if (needed := samples_needed(model, method, ours / 1.26**4, best * 0.99)) < best:
            best, winner = needed, method
    return {
        "model": name,
        "auto": f"{ours:,.0f}",
        "best other": f"{best:,.0f} ({winner})",
        "gain": f"{best / ours:.1f}",
    }


def speed(name, model, n_samples):
    samples = iv.sample(model, n_samples, seed=2)
    auto, rple = (
        best_time(lambda key=key: iv.learn(samples, key, threads=1), 3) for key in ("auto", "rple")
    )
    return {
        "model": name,
        "samples": f"{n_samples:,}",
        "auto": milliseconds(auto),
        "auto / RPLE": f"{auto / rple:.1f}",
        "exact graph": iv.learn(samples).edges == model.edges,
    }


def weak_edge(value):
    model = iv.Model({**lattice(4, glass=True, fields=(-0.3, 0.3), seed=1).terms, (0, 5): value})
    fits = [
        fit for seed in range(400) if (0, 5) in (fit := iv.learn(simulate(model, 4000, seed))).edges
    ]
    holds = np.array([abs(fit.model[0, 5] - value) <= 1.96 * fit.stderr[0, 5] for fit in fits])
    flagged = np.array([(0, 5) in fit.unreliable for fit in fits])
    return {
        "coupling": value,
        "found": f"{len(fits) / 400:.0%}",
        "of those, covered": f"{holds.mean():.0%}",
        "flagged": f"{flagged.mean():.0%}",
    }


def main():
    rows = [
        speed("10x10 glass", lattice(10, glass=True, seed=1), 10_000),
        speed("10x10 glass", lattice(10, glass=True, seed=1), 100_000),
        speed("20x20 glass", lattice(20, glass=True, seed=1), 10_000),
        speed("4-regular, 1,000 spins", regular(1000, 4, coupling=0.3, glass=True, seed=1), 10_000),
    ]
    print_table("auto, on one core", rows)
    if path := data_file("dwave2x_lanl/dwave_samples.zip"):
        samples, start = iv.read_samples(path), time.perf_counter()
        n_edges = len(iv.learn(samples).edges)
        print(f"\n{n_edges} edges of the D-Wave 2X reads in {time.perf_counter() - start:.1f} s")
    print_table(
        "A weak edge, from 4,000 samples", (weak_edge(value) for value in (0.05, 0.08, 0.11, 0.14))
    )
    print_table("Samples for 95% exact recovery", (gain(*case) for case in CASES.items()))
