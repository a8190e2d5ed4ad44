"""The fit of every pair under a learned prior, as `auto` and `predictive` give it."""

from dataclasses import replace

from isingviz.base.wording import LeadingCaveat
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.inference.engines.dense import Misfit, fit_all_pairs
from isingviz.inference.engines.sparse import fit_terms
from isingviz.inference.gap_patterns import GapPattern
from isingviz.inference.gap_start import first_filling
from isingviz.inference.method import Method, Task
from isingviz.inference.reliability import with_doubts, with_misfit
from isingviz.inference.unlike_rows import are_unlike, fit_adjusted
from isingviz.inference.varied import fit_varied_spins

_UNMATCHED = LeadingCaveat(
    "The model predicts each variable from the others, but it was not matched to the data's means "
    "and correlations, and may not give them back. To simulate from it, set `match_moments`."
)


def fit_every_pair(method: Method, task: Task, *, match_moments: bool) -> Fit:
    """In the name of `method`. The samples may have gaps, and constant or identical spins."""

    def judged(fit: Fit, misfit: Misfit | None) -> Fit:
        fit = with_doubts(fit)
        return with_misfit(fit, misfit) if match_moments else fit.with_caveat(_UNMATCHED)

    def fit_varied(task: Task) -> Fit:
        samples = task.samples
        if are_unlike(samples):
            fit, found = fit_adjusted(
                method, task, lambda fitter: fitter.of_all_pairs(match_moments=match_moments)
            )
            return judged(fit, found.misfit)
        if samples.n_spins < 2:
            no_couplings = Model({}, n_spins=1).members
            model, stderr = fit_terms(samples.complete(), no_couplings, task.job).model_and_errors()
            return method.fit_of(model, task, stderr=stderr)
        gaps = GapPattern.of(samples)
        model, stderr, established, misfit = fit_all_pairs(
            samples,
            task.job,
            n_seen=gaps.n_measuring,
            first_filling=first_filling(gaps),
            match_moments=match_moments,
        )
        fit = replace(method.fit_of(model, task, stderr=stderr), established=established)
        return judged(fit, misfit)

    return fit_varied_spins(method, task, fit_varied)
