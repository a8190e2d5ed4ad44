"""How often the centralities' intervals cover the truth, and their tests find false differences."""

import numpy as np
from common import print_table

import isingviz as iv
from isingviz.validation.centrality import MEASURE_TITLES

N_TABLES = 20
RESAMPLES = 40
N_SPINS = 12
BLOCKS = np.repeat(np.arange(3), 4)


def ring(rng, sizes=(0.2, 0.45)):
    upper = np.zeros((N_SPINS, N_SPINS))
    spins = np.arange(N_SPINS)
    upper[spins, np.roll(spins, 1)] = rng.uniform(*sizes, N_SPINS)
    return upper


def faint_ring(rng):
    return ring(rng, (0.05, 0.2))


def some_weak(rng):
    shape = (N_SPINS, N_SPINS)
    return np.triu((rng.random(shape) < 0.25) * rng.uniform(0.03, 0.35, shape), 1)


def blocks(rng, spread=0.7):
    sizes = np.where(BLOCKS[:, None] == BLOCKS, 0.18, 0.035)
    return np.triu(sizes * rng.uniform(1 - spread, 1 + spread, sizes.shape), 1)


def bootstraps(network, n_rows, background="auto"):
    """The truth and the resamples of each table."""
    for seed in range(N_TABLES):
        rng = np.random.default_rng(seed)
        upper = network(rng)
        truth = iv.Model.from_arrays(upper + upper.T, rng.uniform(-0.2, 0, N_SPINS))
        samples = iv.sample(truth, n_rows, seed=seed)
        own = dict(enumerate(BLOCKS))
        fit = iv.learn(samples, background=background)
        resamples = iv.studies.resample(fit, samples, RESAMPLES, communities=own)
        yield iv.centrality(truth, communities=own), resamples


def coverage(name, network, n_rows, background="auto"):
    covers = {measure: [] for measure in MEASURE_TITLES}
    for truth, resamples in bootstraps(network, n_rows, background):
        table = resamples.centrality
        for measure, found in covers.items():
            found += list(truth[measure].between(table[f"{measure}_low"], table[f"{measure}_high"]))
    shares = {MEASURE_TITLES[measure]: f"{np.mean(own):.0%}" for measure, own in covers.items()}
    return {"network": name, "rows": n_rows} | shares


def false_differences(name, network, n_rows):
    """All variables of these networks have the same strength, and all edges of a ring one size."""
    tests = {"strength": [], "edges": []}
    for _, resamples in bootstraps(network, n_rows):
        for measure, found in tests.items():
            found.append(resamples.differences(measure))
    row = {"network": name}
    for measure, tables in tests.items():
        uncorrected = np.concatenate([table.p_uncorrected for table in tables])
        row[f"{measure}: tests"] = f"{np.mean(uncorrected <= 0.05):.1%}"
        row[f"{measure}: tables"] = sum((table.p_value <= 0.05).any() for table in tables)
    return row


def main():
    cases = [("ring", ring, 1000), ("blocks", blocks, 500), ("some weak", some_weak, 500)]
    cases += [("faint ring", faint_ring, 300), ("the same, all pairs", faint_ring, 300, "always")]
    print_table("95% intervals cover", (coverage(*case) for case in cases))
    alike = [
        ("even ring", lambda rng: ring(rng, (0.3, 0.3)), 1000),
        ("even faint ring", lambda rng: ring(rng, (0.15, 0.15)), 500),
    ]
    print_table(f"False differences in {N_TABLES} tables", (false_differences(*x) for x in alike))


if __name__ == "__main__":
    main()
