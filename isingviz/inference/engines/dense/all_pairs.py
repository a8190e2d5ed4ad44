"""Every pair under a learned prior: from samples, gaps and all, to a model with its errors."""

from typing import NamedTuple

import numpy as np

from isingviz.base.job import Job
from isingviz.core.model import Model
from isingviz.core.network import Z_95
from isingviz.core.resampling import joined
from isingviz.core.samples import Samples
from isingviz.inference.engines.dense.conditionals import Conditionals, as_model
from isingviz.inference.engines.dense.filling import DRAWS_PER_ROUND, em_rounds, shares_seen
from isingviz.inference.engines.dense.matching import Matching
from isingviz.inference.engines.dense.misfit import Misfit
from isingviz.inference.engines.dense.prior import Cavity, Prior
from isingviz.inference.engines.dense.propagation import Propagation
from isingviz.inference.engines.dense.quadratic import of_pairs

MAX_ALL_PAIRS_SPINS = 250  # the Hessian takes N^3 numbers, and N^4 operations to invert
ESTABLISHED_CHANCE = 0.95  # that a coupling is not zero, and has the sign that is reported

# A coupling is reported because its estimate came out large, and the prior's shape is itself
# uncertain. Neither is in the posterior variance, so that of a reported coupling is raised by this
# factor, up to the variance that the data alone give. Tuned for coverage on small, dense data.
_SELECTION_WIDENING = 2.0

_PROPAGATION_SHARE = 0.5  # of the progress bar


class AllPairs(NamedTuple):
    """The model has its fields first, and then every pair.

    Attributes:
        established: for each term, whether the data establish it. Fields count as established.
        misfit: None if the model's moments were not, or could not be, compared with the data's.
    """

    model: Model
    stderr: Model
    established: np.ndarray
    misfit: Misfit | None


def fit_all_pairs(
    samples: Samples,
    job: Job,
    *,
    n_seen: np.ndarray,
    first_filling: Model | None,
    match_moments: bool,
) -> AllPairs:
    """Fit by expectation propagation, and then match the data's moments.

    Args:
        samples: of two spins or more, none of them constant.
        n_seen: `[i, j]`, the samples that measure that pair, or on the diagonal that spin.
        first_filling: the model to draw the gaps from at first; None for independent spins.
        match_moments: without it, this is quicker, and the same pairs are established.
    """
    # Half a sample more of each value keeps the means inside -1 and 1.
    centres = samples.counts @ samples.spins / (n_seen.diagonal() + 1)
    seen = shares_seen(n_seen, samples)
    propagation = Propagation(centres)
    stage = job.part(_PROPAGATION_SHARE)
    if samples.n_missing:
        completed, prior = _run_em(propagation, samples, of_pairs(seen), first_filling, stage)
    else:
        completed = samples.compacted()
        prior = propagation.run(Conditionals.of(completed, centres, stage), stage, lambda own: own)
    stage.finish()

    theta, misfit = propagation.theta, None
    if match_moments:
        theta, misfit = Matching(propagation, completed, job.part(1 - _PROPAGATION_SHARE)).run()
    model = as_model(theta, centres, samples.names)

    is_established, variances = judged(prior, propagation.cavity, of_pairs(theta))
    dependence = samples.dependence
    of_fields = field_variances(propagation) / seen.diagonal()
    of_fields *= dependence.field_inflation / dependence.inflation
    return AllPairs(
        model=model,
        stderr=model.with_values(np.sqrt(np.append(of_fields, variances))),
        established=np.append(np.ones(samples.n_spins, bool), is_established),
        misfit=misfit,
    )


def _run_em(
    propagation: Propagation,
    samples: Samples,
    seen: np.ndarray,
    first_filling: Model | None,
    job: Job,
) -> tuple[Samples, Prior]:
    """Draw the gaps from the model and refit, a few times. Returns the last completions."""

    def fitted() -> tuple[Model, None]:
        return as_model(propagation.theta, propagation.centres, samples.names), None

    dependence = samples.dependence
    worth_one = dependence._replace(inflation=DRAWS_PER_ROUND * dependence.inflation, block=1)
    rounds = em_rounds(
        samples, seen, job, centres=propagation.centres, first_filling=first_filling, fitted=fitted
    )
    for drawn in rounds:
        completed = joined(drawn.completions, worth_one).merged()
        conditionals = Conditionals.of(completed, propagation.centres, job)
        prior = propagation.run(conditionals, drawn.job, drawn.filling.of_observed)
    return completed, prior


def judged(prior: Prior, cavity: Cavity, couplings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whether each pair is established, and its variance."""
    posterior = prior.posterior(cavity)
    signs = np.sign(couplings)
    # A background that all pairs share would otherwise establish pairs that show nothing.
    has_own_evidence = signs * cavity.means > Z_95 * np.sqrt(cavity.variances)
    is_established = has_own_evidence & (posterior.chance_of_sign(signs) > ESTABLISHED_CHANCE)
    widened = np.minimum(_SELECTION_WIDENING * posterior.variance, cavity.variances)
    variances = np.maximum(posterior.variance, np.where(is_established, widened, 0))
    return is_established, variances


def field_variances(propagation: Propagation) -> np.ndarray:
    """Of h_i, which is the centred field less sum_j J_ij m_j."""
    covariances = propagation.curvature.inverse_blocks
    weights = np.tile(-propagation.centres, (len(covariances), 1))
    np.fill_diagonal(weights, 1)
    # Q has half of each conditional. A coupling is in two of them, but a field only in one.
    # So the variance that the field has given its couplings is counted twice.
    own_precisions = np.einsum("iii->i", propagation.curvature.blocks)
    counted_twice = 1 / (own_precisions + propagation.sites.precisions.diagonal()) / 2
    return np.einsum("ia,iab,ib->i", weights, covariances, weights) - counted_twice
