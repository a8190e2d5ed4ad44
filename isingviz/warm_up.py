"""Run as a program, this compiles the kernels into numba's cache, so that no later call has to wait."""

import numpy as np

import isingviz as iv


def warm_up() -> None:
    """In the opposite order to the first page, which another process may be compiling at the same time."""

    model = iv.models.lattice(3, fields=0.1)
    samples = iv.Samples(
        np.random.default_rng(0).choice([-1, 1], (200, 9)) | np.random.default_rng(1).choice([-1, 1], (200, 1))
    )
    iv.learn(samples, structure=model)
    iv.learn(samples)
    iv.sample(model, 10, seed=0, method="markov")
    for method in ("rise", "chow-liu", "greedy", "max-likelihood"):
        iv.learn(np.where(np.eye(200, 9), np.nan, samples.spins), method)
    iv.learn(iv.sample_counts(iv.models.tree(3), 10), "closed-form")


if __name__ == "__main__":
    warm_up()
