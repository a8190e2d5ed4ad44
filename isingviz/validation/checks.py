"""Does the fitted model give back the data's statistics, and predict rows that it has not seen?"""

import threading
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from isingviz.base.blas import serial_blas
from isingviz.base.errors import InputError
from isingviz.base.job import Job, Progress
from isingviz.base.seeds import generator
from isingviz.base.wording import listing
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.resampling import N_FOLDS, folds, unit_of_row
from isingviz.core.samples import Samples
from isingviz.core.shifts import Shifts
from isingviz.inference.loss import held_out_loss
from isingviz.sampling import sample
from isingviz.sampling.imputation import completed
from isingviz.sampling.shifted import ShiftedSampler
from isingviz.validation.refitting import fitted_samples, refit, with_structure
from isingviz.validation.statistics import (
    ACTIVE_COUNT,
    STATISTIC_TITLES,
    Averages,
    CheckedStatistics,
)

_FALSE_ALARM_RATE = 0.05  # for the whole table
_FEWEST_SAMPLES = 2 * N_FOLDS
# A needless parameter for each variable, fitted to m rows, adds about 1 / (2 m) to a loss near 0.7.
# So this share of the loss is the cost of one for every 15 rows.
_CLEARLY_WORSE = 0.05

# With four simulated rows for each real one, the simulation adds a quarter to the data's variance.
_SIMULATED_PER_SAMPLE = 4
_FEWEST_SIMULATED = 20_000
_MOST_SIMULATED = 200_000  # a limit on the work


@dataclass(frozen=True)
class ModelCheck:
    """How a fit compares with its data. `str` gives the verdict.

    Attributes:
        table: a row for each statistic: its `kind` and `label`, its value in the `data` and in the
            `model`, the `stderr` of their difference, and whether it is `off`, at 5% for the whole
            table.
        loss: the held-out mean of -ln P(spin | the others).
        independent_loss: the same for a model of independent variables.
    """

    table: pd.DataFrame
    loss: float
    independent_loss: float

    @property
    def passed(self) -> bool:
        return not self.table.off.any()

    @property
    def predicts_badly(self) -> bool:
        """Whether the held-out loss is clearly worse than that of independent variables."""
        return self.loss > (1 + _CLEARLY_WORSE) * self.independent_loss

    def __str__(self) -> str:
        return f"{self._verdict()} {self.on_the_loss()}"

    def on_the_loss(self) -> str:
        return (
            f"Its held-out loss is {self.loss:.4f}, against {self.independent_loss:.4f} for "
            "independent variables with the same means in every row."
        )

    def _verdict(self) -> str:
        if self.passed:
            everything = listing(STATISTIC_TITLES.values())
            return f"The model gives back the data's {everything} within sampling error."
        missed = listing(
            f"{STATISTIC_TITLES[kind]} ({is_off.sum()} of {len(is_off)})"
            for kind, is_off in self.table.groupby("kind", sort=False).off
            if is_off.any()
        )
        return f"The model misses some of the data's {missed} by more than sampling error."


@serial_blas()
def check_model(
    fit: Fit,
    samples: Any,
    *,
    structure: Any = None,
    seed: int = 0,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> ModelCheck:
    """Compare the samples with simulations of the fit, and cross-validate its method.

    Up to 1,000 statistics of each kind are compared. Missing cells are drawn from the fit. With
    groups or covariates, it is simulated for rows like the samples', and predicts each row with its
    own fields. Weights count in every mean, and clusters stay whole.

    Args:
        fit: what `learn` gave.
        samples: what `learn` was given.
        structure: the terms to fit in each fold, as for `learn`, in place of `fit.structure`. A fit
            that was saved in format 1 does not record them.
        seed: for the simulation, the missing cells and the choice of statistics.
        progress, cancel: as for `learn`.
    """
    rng = generator(seed)
    job = Job(progress=progress, cancel=cancel)
    samples = completed(fitted_samples(fit, samples), fit.model, rng, fit.shifts)
    if samples.n_samples < _FEWEST_SAMPLES:
        raise InputError(f"A model check needs at least {_FEWEST_SAMPLES} samples.")
    fit = with_structure(fit, structure)
    table = _compared_statistics(fit, samples, rng, job.part(0.6))
    loss, independent_loss = _held_out_losses(fit, samples, job.part(0.4))
    return ModelCheck(table, loss, independent_loss)


def _compared_statistics(
    fit: Fit, samples: Samples, rng: np.random.Generator, job: Job
) -> pd.DataFrame:
    """The table that `ModelCheck` describes."""
    simulated = _simulated(fit, samples, rng, job.part(1 / 3))
    statistics = CheckedStatistics(samples.names, rng)
    in_data = statistics.averages(samples, job.part(1 / 3))
    in_model = statistics.averages(simulated, job.part(1 / 3))
    table = statistics.table().assign(
        data=in_data.mean,
        model=in_model.mean,
        stderr=_stderr_of_difference(in_data, in_model, samples),
    )
    never_occurs = (table.kind == ACTIVE_COUNT) & (table.data + table.model == 0)
    table = table[~never_occurs].reset_index(drop=True)
    # Each kind has an equal share of the false alarms, or a thousand triples would hide a miss in
    # the few means or counts.
    n_tests = table.kind.nunique() * table.groupby("kind").kind.transform("size").to_numpy()
    allowed = _critical_t(samples, n_tests) * table.stderr
    return table.assign(off=(table.data - table.model).abs() > allowed)


def _simulated(fit: Fit, samples: Samples, rng: np.random.Generator, job: Job) -> Samples:
    wanted = _SIMULATED_PER_SAMPLE * samples.n_samples
    n_simulated = int(np.clip(wanted, _FEWEST_SIMULATED, _MOST_SIMULATED))

    def sampler(model: Model, n_draws: int) -> Samples:
        part = job.part(n_draws / n_simulated)
        return sample(model, n_draws, seed=rng, progress=part.report, cancel=job.cancel)

    if fit.shifts is None:
        return sampler(fit.model, n_simulated)
    shifted = ShiftedSampler(fit.shifts, samples.rows)
    return shifted.draw(fit.model, n_simulated, sampler=sampler, rng=rng, job=job)


def _stderr_of_difference(in_data: Averages, in_model: Averages, samples: Samples) -> np.ndarray:
    n_samples = samples.n_samples
    # A rare event's variance shows in the data if it is too common there, and in the model if it
    # is too rare. One more event is allowed for, in case neither has any.
    variance = np.maximum(in_data.variance, in_model.variance) + 1 / n_samples

    # What the dependence of the rows costs each statistic, as its blocks show it. Blocks that
    # hardly hold the event show nothing, so the inflation of a field stands in.
    inflation = np.maximum(in_data.variance_of_mean * n_samples / (in_data.variance + 1e-12), 1)
    is_too_rare = in_data.variance < in_model.variance / 2
    of_a_field = samples.dependence.field_inflation * samples.rows.weighting_inflation
    inflation[is_too_rare] = np.maximum(inflation[is_too_rare], of_a_field)
    return np.sqrt(variance * inflation / n_samples + in_model.variance_of_mean)


def _critical_t(samples: Samples, n_tests: np.ndarray) -> np.ndarray:
    """Student's two-sided critical value, with a Bonferroni correction."""
    units = unit_of_row(samples)
    n_independent = samples.n_samples if units is None else units.max() + 1
    degrees_of_freedom = max(n_independent - 1, 1)
    return -special.stdtrit(degrees_of_freedom, _FALSE_ALARM_RATE / 2 / n_tests)


def _held_out_losses(fit: Fit, samples: Samples, job: Job) -> tuple[float, float]:
    """By cross-validation: the loss of the fit's method, and that of independent variables."""
    losses = []
    independent_losses = []
    sizes = []
    for training, test in folds(samples):
        refitted = refit(fit, training, job.cancel, progress=job.part(1 / N_FOLDS).report)
        losses.append(held_out_loss(refitted.model, test, _shifts_for(test, refitted, training)))
        independent_losses.append(held_out_loss(_independent_model(training), test))
        weights = test.rows.weights
        sizes.append(test.n_samples if weights is None else test.counts @ weights)
    loss = np.average(losses, weights=sizes)
    independent_loss = np.average(independent_losses, weights=sizes)
    return float(loss), float(independent_loss)


def _shifts_for(test: Samples, refitted: Fit, training: Samples) -> Shifts | None:
    """Groups that are clusters too are held out whole, and are then predicted as average ones."""
    group = test.rows.group
    if refitted.shifts is None or group is None:
        return refitted.shifts
    is_new = test.rows.group_sizes().keys().isdisjoint(training.rows.group_sizes())
    return refitted.shifts.without(group.column) if is_new else refitted.shifts


def _independent_model(samples: Samples) -> Model:
    # Half a sample more of each value keeps the field of a constant variable finite.
    means = samples.rows.masses @ samples.spins / (samples.n_samples + 1)
    return Model({(spin,): field for spin, field in enumerate(np.arctanh(means))})
