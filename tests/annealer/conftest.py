import dimod
import numpy as np
import pytest
from dwave.samplers import TreeDecompositionSampler


class Hardware(dimod.Sampler, dimod.Structured):
    """An exact sampler with two biases, which behaves as hardware does.

    It enforces its limits, counts equal reads together, returns the columns in another order, and
    fails once it has had `calls` calls.
    """

    nodelist = tuple("dcba")
    edgelist = (("b", "a"), ("b", "c"), ("d", "c"))

    def __init__(self, beta=5, calls=np.inf):
        self.beta = beta
        self.calls = calls
        self.done = 0

    @property
    def parameters(self):
        return {"num_reads": [], "auto_scale": []}

    @property
    def properties(self):
        return {"h_range": [-0.2, 0.2], "j_range": [-0.1, 0.1], "num_reads_range": [1, 3000]}

    def sample(self, bqm, num_reads, auto_scale=True):
        assert not auto_scale
        assert num_reads <= 3000
        assert max(map(abs, bqm.linear.values())) <= 0.2
        assert max(map(abs, bqm.quadratic.values())) <= 0.1
        if self.done >= self.calls:
            raise ConnectionError("the queue closed")
        biased = bqm + dimod.BQM({"a": 0.03}, {("c", "d"): -0.02}, 0, "SPIN")
        exact = TreeDecompositionSampler()
        reads = exact.sample(biased, num_reads=num_reads, beta=self.beta, seed=self.done)
        self.done += 1
        counted = reads.aggregate()
        return dimod.SampleSet.from_samples_bqm(
            (counted.record.sample[:, ::-1], list(counted.variables)[::-1]),
            bqm,
            num_occurrences=counted.record.num_occurrences,
            sort_labels=False,
        )


@pytest.fixture
def hardware():
    """Makes a stand-in for a real chip."""
    return Hardware


@pytest.fixture
def rms():
    return lambda values: np.sqrt(np.mean(np.square(values)))
