"""How the rows were treated, in words for a paper."""

from collections.abc import Iterator

import numpy as np

from isingviz.base.wording import listing
from isingviz.core.samples import Samples
from isingviz.core.variable import coding_notes
from isingviz.validation.analysis import Analysis
from isingviz.validation.refitting import fitted_samples


def on_the_rows(analysis: Analysis) -> Iterator[str]:
    """What was left out or filled in, and each way in which the rows are not alike."""
    samples = analysis.samples
    used = fitted_samples(analysis.fit, samples)
    yield from (note for note in (*samples.notes, *samples.caveats) if note.startswith("Left out"))
    yield from coding_notes(samples.variables)
    yield from _on_gaps(samples, used)
    if used.n_missing and (analysis.check is not None or analysis.repeats):
        yield "The checks below filled those cells from the fitted model, which favours it."
    yield from _on_fields(samples, used)
    yield from _on_dependence(used)
    on_columns = [caveat for caveat in samples.caveats if caveat.startswith("The column ")]
    yield from map(without_advice, [*on_columns, *samples.drift_caveats])


def without_advice(caveat: str) -> str:
    """A caveat without its last sentence, which tells the user, not the reader, what to do."""
    return caveat.rpartition(". ")[0] + "."


def _on_gaps(given: Samples, used: Samples) -> Iterator[str]:
    if used.n_missing:
        yield (
            f"The {used.n_missing:,} missing cells were taken as missing at random and imputed "
            "under the model by stochastic EM (Nielsen, Bernoulli 6, 457 (2000)), and standard "
            "errors include that uncertainty."
        )
    elif given.n_missing:
        n_left_out = given.n_samples - used.n_samples
        yield f"The {n_left_out:,} samples with a missing cell were left out."


def _on_fields(given: Samples, used: Samples) -> Iterator[str]:
    group = given.rows.group
    if group is not None and used.rows.group is None:
        yield f"The groups in the column {group.column} were pooled for the fit."
    elif group is not None:
        yield (
            f"The column {group.column} split the rows into {len(used.rows.group_sizes())} groups. "
            "Each had its own fields, and all shared the couplings."
        )
    if used.covariates is not None:
        kinds = [
            f"{name} ({'by category' if hasattr(column, 'cat') else 'linearly'})"
            for name, column in used.covariates.items()
        ]
        yield f"The fields were adjusted for {listing(kinds, most=len(kinds))}."
    yield from used.rows.caveats()


def _on_dependence(used: Samples) -> Iterator[str]:
    rows = used.rows
    if rows.weights is not None:
        worth = used.n_samples / rows.weighting_inflation
        yield (
            f"The rows were weighted, which made them worth {worth:,.0f} of equal weight (Kish "
            "1965), and standard errors allow for the weights."
        )
    if rows.cluster is not None:
        yield (
            f"Only the {len(np.unique(rows.cluster)):,} clusters were taken as independent: "
            "standard errors allow for them, and folds and resamples kept each whole."
        )
    if rows.series is not None:
        yield f"The rows formed {len(np.unique(rows.series)):,} separate series."
    if used.dependence.is_series:
        slowest = " for the slowest pair" if used.dependence.is_uneven else ""
        yield (
            f"The rows were treated as a time series worth {used.n_effective:,.0f} independent "
            f"samples{slowest}, and resampled in blocks of {used.dependence.block:,} (Carlstein, "
            "Annals of Statistics 14, 1171 (1986))."
        )
