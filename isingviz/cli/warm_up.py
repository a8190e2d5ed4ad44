"""Run as a program, this compiles the kernels into numba's cache, so that no later call waits."""

import numpy as np

import isingviz as iv

_N_SPINS = 9
_N_ROWS = 200


def warm_up() -> None:
    """The server starts on the sampler and the node-wise engine, so this starts on what follows."""
    rng = np.random.default_rng(0)
    model = iv.models.tree(_N_SPINS, seed=0)
    # A chance shared within each row couples all spins weakly, which takes the search through all
    # of its steps.
    samples = iv.Samples(rng.random((_N_ROWS, _N_SPINS)) < rng.random((_N_ROWS, 1)))
    iv.learn(samples, structure=model)
    iv.learn(samples, background="never")
    iv.learn(samples, background="always")
    iv.learn(np.where(np.eye(_N_ROWS, _N_SPINS), np.nan, samples.spins))
    iv.sample(model, 10, seed=0, method="markov")
    for method in ("chow-liu", "greedy", "max-likelihood"):
        iv.learn(samples, method)
    iv.learn(iv.sample_counts(model, 10), "closed-form")


if __name__ == "__main__":
    warm_up()
