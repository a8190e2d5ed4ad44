"""What chance does to groups whose rows can be exchanged: deal them again, and fit each deal."""

import numpy as np

from isingviz.base.job import Job
from isingviz.core.model import Model
from isingviz.core.resampling import joined
from isingviz.core.rows import Dependence, Rows
from isingviz.core.samples import Samples
from isingviz.inference.known_graph import PairEstimator
from isingviz.inference.learning import learn
from isingviz.sampling.imputation import completed
from isingviz.validation.contrasts import Contrasts, Differences, Summary
from isingviz.validation.matching import Groups
from isingviz.validation.permutations import BlockDealer, SampleDealer


def permuted_contrasts(
    given: Groups, permutations: int, rng: np.random.Generator, job: Job
) -> Contrasts:
    groups = given.samples
    dependence = max(group.dependence for group in groups)
    has_blocks = dependence.is_series or groups[0].rows.cluster is not None
    dealer_type = BlockDealer if has_blocks else SampleDealer
    groups = [dealer_type.prepared(group, dependence, rng) for group in groups]
    fit = learn(joined(groups, dependence), background="never", cancel=job.cancel)
    pool = _Pool(groups, dependence, fit.model, rng)
    is_edge = fit.network.strongest().find(pool.pairs) >= 0
    dealer: BlockDealer | SampleDealer
    if has_blocks:
        dealer = BlockDealer(groups, dependence.block)
    else:
        dealer = SampleDealer(pool.samples, pool.group_of_row)

    def permuted(stream: np.random.Generator) -> Summary:
        job.advance(1 / permutations)
        return pool.differences(dealer.deal(stream)).summary(is_edge)

    summaries = job.map(permuted, rng.spawn(permutations))
    return Contrasts(pool.pairs, is_edge, is_edge, pool.observed_differences(), summaries)


class _Pool:
    """The rows of one group after another, with their gaps filled from the pooled model."""

    def __init__(
        self, groups: list[Samples], dependence: Dependence, model: Model, rng: np.random.Generator
    ) -> None:
        # Group by group, since filling writes out the counted rows that have gaps.
        groups = [completed(group, model, rng) for group in groups]
        self.samples = joined(groups, dependence)
        self.group_of_row = np.repeat(np.arange(len(groups)), [len(own.rows) for own in groups])
        self._estimator = PairEstimator(model)
        self.pairs = np.column_stack(self._estimator.pairs)

    def observed_differences(self) -> Differences:
        groups = np.unique(self.group_of_row)
        return self.differences([self.samples.counts * (self.group_of_row == g) for g in groups])

    def differences(self, counts_by_group: list[np.ndarray]) -> Differences:
        """Between groups with these counts of each row."""
        estimates = np.array([self._estimate(counts) for counts in counts_by_group])
        return Differences.of(couplings=estimates[:, 0], variances=estimates[:, 1])

    def _estimate(self, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        # Quicker than `take`, whose checks and roles a deal does not need.
        dealt = np.flatnonzero(counts)
        spins = self.samples.spins.take(dealt, axis=0)
        rows = Rows(counts[dealt], independent=True)
        return self._estimator.estimate(Samples.trusted(spins, self.samples.variables, rows))
