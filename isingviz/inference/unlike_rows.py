"""`auto`'s fits of rows that are not alike, by the engine in `engines/dense/adjusted`."""

from collections.abc import Callable
from dataclasses import replace

from isingviz.core.fit import Fit
from isingviz.core.resampling import has_own_inflations
from isingviz.core.samples import Samples
from isingviz.inference.engines.dense import Adjusted, AdjustedFitter
from isingviz.inference.gap_patterns import GapPattern
from isingviz.inference.gap_start import first_filling
from isingviz.inference.method import Method, Task


def are_unlike(samples: Samples) -> bool:
    """Whether the rows differ in their fields or weights, or their terms in their inflation."""
    rows = samples.rows
    return rows.has_predictors or rows.weights is not None or has_own_inflations(samples)


def fit_adjusted(
    method: Method, task: Task, how: Callable[[AdjustedFitter], Adjusted]
) -> tuple[Fit, Adjusted]:
    """In the name of `method`, with what the engine gave. No spin may be constant."""
    samples = task.samples
    gaps = GapPattern.of(samples)
    found = how(
        AdjustedFitter(
            samples, task.job, n_seen=gaps.n_measuring, first_filling=first_filling(gaps)
        )
    )
    fit = method.fit_of(found.model, task, stderr=found.stderr)
    return replace(fit, shifts=found.shifts, established=found.established), found
