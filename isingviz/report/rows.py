"""How the rows were treated, in words for a paper."""

from collections.abc import Iterator

import numpy as np

from isingviz.base.wording import counted, finding_and_advice, listing
from isingviz.core.samples import Samples
from isingviz.core.variable import coding_notes
from isingviz.validation.analysis import Analysis
from isingviz.validation.refitting import fitted_samples

_CODING = "The value {up} was coded as +1, and {down} as -1{where}."
_NOT_BINARY = "Left out, as not two-valued: "
_LEFT_OUT = "Left out "


def on_the_rows(analysis: Analysis) -> Iterator[str]:
    """What was left out or filled in, and each way in which the rows are not alike."""
    samples = analysis.samples
    used = fitted_samples(analysis.fit, samples)
    yield from coding_notes(samples.variables, _CODING)
    yield from _on_what_was_left_out(samples)
    yield from _on_gaps(samples, used)
    if used.n_missing and (analysis.check is not None or analysis.repeats):
        yield "The checks below filled those cells from the fitted model, which favours it."
    yield from _on_fields(samples, used)
    yield from _on_dependence(used)
    yield from (finding_and_advice(caveat)[0] for caveat in _on_unlike_rows(analysis))


def _on_unlike_rows(analysis: Analysis) -> list[str]:
    """The caveats on differences between rows that the fit did not allow for, or only roughly."""
    openings = ("The column ", "The clusters differ", "The means of ", "Each group or category")
    return [caveat for caveat in analysis.fit.caveats if caveat.startswith(openings)]


def _on_what_was_left_out(samples: Samples) -> Iterator[str]:
    for note in (*samples.notes, *samples.caveats):
        if note.startswith(_NOT_BINARY):
            names = note.removeprefix(_NOT_BINARY).removesuffix(".")
            yield f"Columns that were not binary ({names}) were left out."
        elif note.startswith(_LEFT_OUT):
            yield f"The fit left out {note.removeprefix(_LEFT_OUT)}"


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
        n_ungrouped = used.n_samples - sum(used.rows.group_sizes().values())
        if n_ungrouped:
            yield f"A further set of fields served the {counted(n_ungrouped, 'row')} in no group."
    if used.covariates is not None:
        kinds = [
            f"{name} ({'by category' if hasattr(column, 'cat') else 'linearly'})"
            for name, column in used.covariates.items()
        ]
        yield f"The fields were adjusted for {listing(kinds, most=len(kinds))}."
    if used.rows.covariate_caveats:
        yield "Covariate values that lay far enough out to decide an effect were taken as missing."
    for name, n_lacking in used.rows.n_lacking_covariates().items():
        yield f"An indicator stood in for {name} in the {counted(n_lacking, 'row')} that lacked it."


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
