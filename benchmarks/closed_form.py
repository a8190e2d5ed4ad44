"""The paper's four studies, and the closed form on ever larger trees."""

import tracemalloc

from common import best_time, milliseconds, print_table

import isingviz as iv


def preset(name):
    seconds = best_time(iv.studies.PRESETS[name].run, repeats=3)
    rows = iv.studies.PRESETS[name].run().query("unobserved < 1e-6")
    ratio = rows.variance / rows.predicted
    return {
        "preset": name,
        "time": milliseconds(seconds),
        "simulated / predicted": f"{ratio.min():.2f} to {ratio.max():.2f}",
    }


def big_tree(n_spins):
    tree = iv.models.tree(n_spins, seed=1)
    samples = iv.sample(tree, 1000, seed=1)
    seconds = best_time(lambda: iv.learn(samples, "closed-form", structure=tree), repeats=3)
    tracemalloc.start()
    iv.learn(samples, "closed-form", structure=tree)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {
        "spins": f"{n_spins:,}",
        "time": milliseconds(seconds),
        "working memory": f"{peak / 1e6:.1f} MB",
    }


def main():
    print_table(
        "Presets: 50 spins, 20 points, 200 repeats, one core", map(preset, iv.studies.PRESETS)
    )
    print_table("A tree with errors, from 1,000 samples", map(big_tree, (1000, 10_000, 100_000)))
