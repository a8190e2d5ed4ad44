"""From samples whose rows are not alike, gaps and all, to a model with its effects and errors."""

from collections.abc import Iterator
from dataclasses import replace
from math import comb
from typing import NamedTuple

import numpy as np

from isingviz.base.job import Job
from isingviz.core.model import Model
from isingviz.core.resampling import unit_of_row
from isingviz.core.rows import Dependence
from isingviz.core.samples import Samples
from isingviz.core.shifts import Predictors, Shifts
from isingviz.inference.engines.dense.adjusted.conditionals import ShiftedConditionals
from isingviz.inference.engines.dense.adjusted.inflations import Inflations
from isingviz.inference.engines.dense.adjusted.stepwise import (
    search_pairs,
    without_the_clearly_absent,
)
from isingviz.inference.engines.dense.all_pairs import field_variances, judged
from isingviz.inference.engines.dense.conditionals import as_model
from isingviz.inference.engines.dense.filling import (
    DRAWS_PER_ROUND,
    Filling,
    em_rounds,
    shares_seen,
)
from isingviz.inference.engines.dense.matching import Matching
from isingviz.inference.engines.dense.misfit import Misfit
from isingviz.inference.engines.dense.prior import Cavity
from isingviz.inference.engines.dense.propagation import Propagation
from isingviz.inference.engines.dense.quadratic import of_pairs
from isingviz.inference.engines.sparse import FEW_ROWS_STDERR, PRIOR_PRECISION, Leftover

_FITTING_SHARE = 0.5  # of the progress bar, if the moments are then matched
_SETTLING_SHARE = 0.5  # of a round, for its first fit
_SHARE_PER_FIT = 0.1  # of what is left of a round of the search


class Adjusted(NamedTuple):
    """The model has the fields of an average row first, and then its pairs.

    Attributes:
        established: for each term, if every pair was fitted.
        misfit: None if the model's moments were not, or could not be, compared with the data's.
        leftover: the signal in the pairs that a search left out.
    """

    model: Model
    stderr: Model
    shifts: Shifts | None
    established: np.ndarray | None = None
    misfit: Misfit | None = None
    leftover: Leftover = Leftover()


class AdjustedFitter:
    """Makes one fit, by one of `of_given_pairs`, `search` and `of_all_pairs`.

    Args:
        samples: with no constant spin.
        n_seen: `[i, j]`, the samples that measure that pair, or on the diagonal that spin.
        first_filling: the model to draw the gaps from at first; None for independent spins.
    """

    def __init__(
        self, samples: Samples, job: Job, *, n_seen: np.ndarray, first_filling: Model | None
    ) -> None:
        self._samples = samples
        self._job = job
        self._n_pairs = comb(samples.n_spins, 2)
        self._seen = shares_seen(n_seen, samples)
        self._is_measured = of_pairs(n_seen) > 0
        self._first_filling = first_filling
        # Half a sample more of each value keeps the means inside -1 and 1.
        masses = samples.rows.masses
        self._propagation = Propagation(
            masses @ samples.spins / (masses @ np.abs(samples.spins) + 1)
        )
        self._completed: Samples
        self._conditionals: ShiftedConditionals
        self._filling: Filling

    def of_given_pairs(self, is_present: np.ndarray) -> Adjusted:
        """Of the marked pairs, in order."""
        for job in self._completions(self._job):
            self._fit(is_present, job)
        return self._sparse_result(is_present, self._inflations())

    def search(self, penalty: float, *, most_edges: float) -> Adjusted:
        """Of the pairs whose chi-square exceeds the penalty.

        It stops at a rough answer if the first fit shows that `most_edges` would not be enough.
        """
        z = np.sqrt(penalty)
        is_present = self._is_measured

        def chi_squares(is_present: np.ndarray) -> np.ndarray:
            part = job.rest().part(_SHARE_PER_FIT)
            return self._fit(is_present, part) * self._is_measured / factors

        for n_done, job in enumerate(self._completions(self._job)):
            plain = self._fit(is_present, job.part(_SETTLING_SHARE))
            inflations = self._inflations()
            factors = inflations.widened(z)[: self._n_pairs]
            if not n_done:
                leftover = Leftover.beyond(most_edges, (plain / factors)[self._is_measured])
                is_proved = is_present & (plain / factors > penalty)
                if leftover.exceeds_chance or np.count_nonzero(is_proved) > most_edges:
                    self._fit(is_proved, job.rest())
                    return self._sparse_result(is_proved, inflations)._replace(leftover=leftover)
                is_present = is_present & without_the_clearly_absent(plain / factors, penalty)
            is_present = search_pairs(is_present, chi_squares, penalty, self._samples.n_spins)

        inflations = self._inflations()
        scores = self._fit(is_present, self._job.rest()) / inflations.widened()[: self._n_pairs]
        z_scores = np.copysign(np.sqrt(scores), self._propagation.cavity.means)
        leftover = Leftover.of(z_scores[~is_present & self._is_measured])
        return self._sparse_result(is_present, inflations)._replace(leftover=leftover)

    def of_all_pairs(self, *, match_moments: bool) -> Adjusted:
        """Under a learned prior, as the dense engine fits them."""
        if not self._n_pairs:
            return self.of_given_pairs(self._is_measured)
        propagation = self._propagation
        stage = self._job.part(_FITTING_SHARE)
        for job in self._completions(stage):
            propagation.settle(self._conditionals, job.part(_SETTLING_SHARE))
            factors = self._inflations().widened()
            propagation.inflations = factors[: self._n_pairs]
            prior = propagation.run(self._conditionals, job.rest(), self._filling.of_observed)

        theta, misfit = propagation.theta, None
        shifts = self._shifts(factors)
        if match_moments:
            # The sites allow for each pair's inflation already.
            completed = self._completed
            completed = completed.with_rows(replace(completed.rows, dependence=Dependence()))
            job = self._job.part(1 - _FITTING_SHARE)
            theta, misfit = Matching(propagation, completed, job, shifts).run()
        is_established, variances = judged(prior, propagation.cavity, of_pairs(theta))
        model = as_model(theta, propagation.centres, self._samples.names)
        established = np.append(np.ones(model.n_spins, bool), is_established)
        return Adjusted(model, self._stderr(model, variances, factors), shifts, established, misfit)

    def _completions(self, job: Job) -> Iterator[Job]:
        """Make ready each round of EM, or the one round of samples without gaps."""
        samples = self._samples
        centres = self._propagation.centres
        seen = of_pairs(self._seen)
        if not samples.n_missing:
            self._completed = samples.compacted() if unit_of_row(samples) is None else samples
            self._conditionals = ShiftedConditionals([self._completed], centres, None, job)
            self._filling = Filling(np.zeros(self._n_pairs), seen, centres)
            yield job
            job.finish()
            return

        def fitted() -> tuple[Model, Shifts | None]:
            model = as_model(self._propagation.theta, centres, samples.names)
            return model, self._conditionals.shifts()

        rounds = em_rounds(
            samples, seen, job, centres=centres, first_filling=self._first_filling, fitted=fitted
        )
        for drawn in rounds:
            self._completed = drawn.completions[0]
            self._conditionals = ShiftedConditionals(drawn.completions, centres, drawn.shifts, job)
            self._filling = drawn.filling
            yield drawn.job

    def _fit(self, is_present: np.ndarray, job: Job) -> np.ndarray:
        """Fit these pairs. Returns every pair's chi-square, before its inflation."""
        propagation = self._propagation
        propagation.keep_only(is_present, self._samples.n_samples)
        means, variances = propagation.settle(self._conditionals, job)
        seen = of_pairs(self._seen)
        filled = (1 - seen) / DRAWS_PER_ROUND
        # Filled cells repeat their model. So they tell nothing of a present pair, and their noise
        # builds up from round to round. Of an absent pair, they hide the signal and noise alike.
        if_present = (1 + filled / (2 - seen)) / seen
        variances = variances * np.where(is_present, if_present, seen + filled)
        propagation.cavity = Cavity(means, variances)
        return means**2 / variances

    def _covariances(self) -> np.ndarray:
        return self._conditionals.star_covariances(self._propagation.curvature.inverse_blocks)

    def _inflations(self) -> Inflations:
        return Inflations.of(self._completed, self._conditionals, self._covariances(), self._job)

    def _sparse_result(self, is_present: np.ndarray, inflations: Inflations) -> Adjusted:
        propagation = self._propagation
        factors = inflations.widened()
        expected = propagation.cavity.variances * factors[: self._n_pairs]
        sandwich = expected * inflations.if_alike[: self._n_pairs] / propagation.data_precisions
        # A state that never occurs adds nothing to a sandwich, as in the sparse engine.
        has_few_rows = expected > FEW_ROWS_STDERR**2
        variances = np.where(has_few_rows, np.maximum(sandwich, expected), sandwich)
        # The weak prior bounds the error of a coupling that the data do not.
        variances /= 1 + variances * of_pairs(propagation.sites.precisions)
        model = as_model(propagation.theta, propagation.centres, self._samples.names)
        stderr = self._stderr(model, variances, factors)
        kept = np.append(np.ones(model.n_spins, bool), is_present)
        model = model.with_terms(kept)
        return Adjusted(model, model.with_values(stderr.values[kept]), self._shifts(factors))

    def _stderr(self, model: Model, pair_variances: np.ndarray, factors: np.ndarray) -> Model:
        of_fields = field_variances(self._propagation) / self._seen.diagonal()
        of_fields *= factors[self._n_pairs :][: model.n_spins]
        return model.with_values(np.sqrt(np.append(of_fields, pair_variances)))

    def _shifts(self, factors: np.ndarray) -> Shifts | None:
        n_spins = self._samples.n_spins
        variances = self._conditionals.effect_variances(self._covariances())
        variances *= factors[self._n_pairs + n_spins :].reshape(variances.shape)
        if self._samples.n_missing and variances.size:
            variances *= _cost_of_gaps_to_effects(self._samples)
        return self._conditionals.shifts(variances)


def _cost_of_gaps_to_effects(samples: Samples) -> np.ndarray:
    """`[spin, predictor]`: the variance of a regression on the rows that have the spin, over all's.

    It is large where a spin is never seen in a group.
    """
    predictors = Predictors.of(samples.rows).centred
    design = np.column_stack([np.ones(len(predictors)), predictors / predictors.std(axis=0)])
    ridge = PRIOR_PRECISION * np.eye(design.shape[1])

    def variances(masses: np.ndarray) -> np.ndarray:
        return np.linalg.inv((design.T * masses) @ design + ridge).diagonal()[1:]

    masses = samples.rows.masses
    return np.array([variances(masses * is_seen) for is_seen in samples.spins.T != 0]) / variances(
        masses
    )
