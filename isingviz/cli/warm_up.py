"""Run as a program, this compiles the kernels into numba's cache, so that no later call has to wait."""

import numpy as np

import isingviz as iv
from isingviz.base.job import Job
from isingviz.inference.engines.features import Features
from isingviz.inference.engines.sparse.joint import Joint
from isingviz.inference.engines.sparse.search import Search


def warm_up() -> None:
    """The server compiles the sampler and the screening solver first, so this begins with what follows them."""
    rng, model = np.random.default_rng(0), iv.models.tree(9, seed=0)
    samples, pairs = iv.Samples(rng.random((200, 9)) < rng.random((200, 1))), np.array(model.edges)
    iv.learn(samples, structure=model)
    Search(
        Joint(Features.of_terms(pairs, samples, Job()), pairs, 1.0, Job()), np.zeros(17), 10
    ).run()
    iv.learn(np.where(np.eye(200, 9), np.nan, samples.spins))
    iv.sample(model, 10, seed=0, method="markov")
    for method in ("chow-liu", "greedy", "max-likelihood"):
        iv.learn(samples, method)
    iv.learn(iv.sample_counts(model, 10), "closed-form")


if __name__ == "__main__":
    warm_up()
