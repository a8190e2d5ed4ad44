"""What the Precision page says above and below its plots."""

import numpy as np

from isingviz.inference.method import METHODS
from isingviz.plots import style
from isingviz.plots.curves import BAR_STDERRS
from isingviz.studies import Trial
from isingviz.studies.trial import uses_counts
from isingviz.views.framework import markup
from isingviz.views.pages.computing.precision import FROZEN, Variances

COLOURS = {"couplings": style.NEGATIVE, "fields": style.POSITIVE, "all": style.FOUND}
_NEGLIGIBLE_SHARE = 0.2  # of a variance: less than shows on a plot that spans decades


def score_of(result: Variances) -> str:
    trial = result.trial
    items = bound_tiles(result)
    frozen = result.by_beta.beta[result.by_beta.unobserved > FROZEN]
    if len(frozen):
        meaning = "is the β from which states go unobserved"
        items.append(markup.tile(f"{frozen.min():.2f}", meaning, style.MISSED))
    items.extend(_simulated_tiles(result))

    for kind in result.by_beta.terms.unique():
        items.append(markup.key(COLOURS[kind], "all parameters" if kind == "all" else kind))

    size = f"{trial.model.n_spins} spins, T = {trial.n_samples:,}"
    if result.is_capped:
        size += ", the most where whole samples are needed"
    return markup.tiles([*items, markup.quiet_remark(size)])


def bound_tiles(result: Variances, quantity: str = "g / β") -> list[str]:
    """The best beta, and the bound at the chosen one on the error of a coupling over beta."""
    best_beta, _ = result.best_beta()
    items = [markup.tile(f"{best_beta:.2f}", "is the best β")]
    error = result.least_error()
    if np.isfinite(error):
        meaning = f"is the bound on the error of {quantity} at β = {result.trial.beta:g}"
        items.append(markup.tile(f"±{error:.2g}", meaning, style.NEGATIVE))
    return items


def notes_on(trial: Trial) -> str:
    if uses_counts(trial.model, trial.method):
        how = (
            "The counts of each cluster are drawn directly, so a billion samples cost no more than "
            "a hundred."
        )
    else:
        how = "Whole samples are drawn exactly, and each data set is fitted."
    unobserved = (
        "Where states go unobserved, smoothing or a penalty holds the estimates, so points can "
        "fall below the line at the price of bias."
    )
    notes = [
        markup.method_note(METHODS[trial.method]),
        ("Simulation.", f"{how} {unobserved}"),
        ("Presets.", "They give Figures 2 to 5 of Mastromatteo (2013)."),
    ]
    return markup.notes(notes)


def _simulated_tiles(result: Variances) -> list[str]:
    """The method's own error at the chosen point, bias included, and how that compares."""
    row = result.simulated_here()
    if row is None or not np.isfinite(row.squared_error):
        return []
    error = np.sqrt(row.squared_error) / result.trial.beta
    excess = row.squared_error - row.predicted
    tolerance = _NEGLIGIBLE_SHARE * row.predicted + BAR_STDERRS * row.variance_stderr
    if np.isinf(row.predicted) or excess < -tolerance:
        comparison = "below the bound, as only a biased method can be"
    elif excess > tolerance:
        comparison = f"{error / result.least_error():.1f} times the bound"
    else:
        comparison = "close to the bound"
    return [markup.tile(f"±{error:.2g}", f"is this method's simulated error: {comparison}")]
