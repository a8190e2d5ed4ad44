"""What fields for many groups cost: the bias from few rows in each, then time and memory.

The limits in `core/levels.py` come from this.
"""

import itertools
import time
import tracemalloc

import numpy as np
from common import print_table
from scipy import special

import isingviz as iv

BLOCK = iv.Model({(0, 1): 0.5, (1, 2): -0.4, (3, 4): 0.3}, n_spins=6)
SPREAD = 0.5  # of the field that a site adds to all of its variables
N_TABLES = 10


def sites(n_sites, n_rows_each, n_blocks, seed):
    """Exact draws of unconnected blocks."""
    rng = np.random.default_rng(seed)
    site = np.repeat(np.arange(n_sites), n_rows_each)
    states = np.array(list(itertools.product([-1, 1], repeat=BLOCK.n_spins)))
    energies = np.einsum("si,ij,sj->s", states, BLOCK.J, states) / 2
    shifts = rng.normal(0, SPREAD, (n_sites, 1)) * states.sum(axis=1)
    chances = special.softmax(energies + shifts, axis=1).cumsum(axis=1)[site]
    blocks = [(chances < rng.random((len(site), 1))).sum(axis=1) for _ in range(n_blocks)]
    return iv.Samples(np.hstack([states[drawn] for drawn in blocks]), group=site, independent=True)


def bias(n_sites, n_rows_each, n_blocks=3):
    truth = np.kron(np.eye(n_blocks), BLOCK.J)
    excess, covered, n_false, n_false_pooled = [], [], [], []
    for seed in range(N_TABLES):
        samples = sites(n_sites, n_rows_each, n_blocks, seed)
        fit = iv.learn(samples, match_moments=False)
        found = [edge for edge in fit.edges if truth[edge]]
        excess += [fit.model[edge] / truth[edge] - 1 for edge in found]
        covered += [abs(fit.model[edge] - truth[edge]) < 1.96 * fit.stderr[edge] for edge in found]
        n_false.append(len(fit.edges) - len(found))
        pooled = iv.learn(samples.pooled(), match_moments=False)
        n_false_pooled.append(sum(not truth[edge] for edge in pooled.edges))
    return {
        "sites": n_sites,
        "rows in each": n_rows_each,
        "edges too large by": f"{np.mean(excess):.0%}",
        "intervals cover": f"{np.mean(covered):.0%}",
        "false edges": f"{np.mean(n_false):.1f}",
        "if pooled": f"{np.mean(n_false_pooled):.1f}",
    }


def cost(n_sites, n_rows=10_000, n_blocks=5):
    samples = sites(n_sites, n_rows // n_sites, n_blocks, seed=0)
    tracemalloc.start()
    start = time.process_time()
    iv.learn(samples, threads=1)
    seconds = time.process_time() - start
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return {"sites": n_sites, "one core": f"{seconds:.1f} s", "memory": f"{megabytes:.0f} MB"}


def main():
    sizes = ((100, 5), (100, 10), (100, 20), (30, 60))
    print_table("18 variables", (bias(*size) for size in sizes))
    print_table("10,000 rows of 30 variables", map(cost, (20, 100, 200)))
