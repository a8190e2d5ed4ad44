"""All that is said about one fit of real data, for the page, the command and the report alike."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from isingviz.base.errors import Cancelled, IsingError
from isingviz.base.job import Job, Progress
from isingviz.core.fit import Fit
from isingviz.core.network import Network
from isingviz.core.samples import Samples
from isingviz.io.write.tables import edge_table
from isingviz.models.layouts import layout_of_strongest
from isingviz.validation.bootstrap import resample
from isingviz.validation.case_dropping import (
    FEWEST_SUBSAMPLES,
    FEWEST_VARIABLES,
    SHARES,
    CaseDropping,
    drop_cases,
)
from isingviz.validation.centrality import Communities, centrality, own_labels
from isingviz.validation.checks import ModelCheck, check_model
from isingviz.validation.comparison import Comparison, with_differing_flagged
from isingviz.validation.edge_standing import n_weak_couplings, noun_for
from isingviz.validation.groups import compare_groups
from isingviz.validation.refitting import matching_samples, with_structure
from isingviz.validation.resamples import Resamples
from isingviz.validation.stability import on_stability, with_unstable_flagged
from isingviz.validation.verdict import Verdict, verdict_on

# Resamples. Fewer mean a quick look, which is spared case dropping and the tests of differences.
FEWEST_TO_RANK = 50


@dataclass(frozen=True)
class Analysis:
    """A fit with its checks. `verdict` says whether to trust it, and `findings` adds the details.

    Attributes:
        fit, samples: what was analysed. This fit flags the couplings that are unstable in the
            bootstrap, or differ between the groups.
        layout: (x, y) for each variable, at which to draw it.
        edges: the fit's `edge_table`, with the bootstrap's columns once `repeats` is above 0.
        repeats: the number of bootstrap fits.
        check: the model check, if it was done.
        comparison: of the samples' groups, if it was done.
        problems: a sentence on each step that could not be done.
        is_finished: False while `analysis_steps` has more to give.
        communities: the user's own, if they named any.
        resamples: the bootstrap's fits, once `repeats` is above 0.
        case_dropping: how stable the centralities are, if that was measured.
    """

    fit: Fit
    samples: Samples
    layout: np.ndarray
    edges: pd.DataFrame
    repeats: int = 0
    check: ModelCheck | None = None
    comparison: Comparison | None = None
    problems: tuple[str, ...] = ()
    is_finished: bool = True
    communities: Communities | None = None
    resamples: Resamples | None = None
    case_dropping: CaseDropping | None = None

    @cached_property
    def centrality(self) -> pd.DataFrame:
        """The fit's `iv.centrality` in its samples, with intervals once there are `resamples`."""
        if self.resamples is not None:
            return self.resamples.centrality
        return centrality(self.fit, self.samples, communities=self.communities)

    @cached_property
    def couplings(self) -> Network:
        """The couplings that the rows of `edges` describe, in the same order."""
        return self.fit.network.strongest()

    @property
    def n_weak(self) -> int:
        """How many couplings the model has that the data do not establish."""
        return n_weak_couplings(self.fit.network)

    @property
    def is_pairwise(self) -> bool:
        """Whether every row of `edges` is an edge, and none a term of three variables or more."""
        return self.couplings.order == 2

    @property
    def noun(self) -> str:
        """What to call a row of `edges`."""
        return noun_for(self.couplings)

    @cached_property
    def verdict(self) -> Verdict:
        """The answer to "Can I trust it?", by the steps that have been done."""
        return verdict_on(
            self.fit,
            self.check,
            is_resampled=bool(self.repeats),
            comparison=self.comparison,
            has_groups=len(self.samples.rows.group_sizes()) > 1,
        )

    @property
    def findings(self) -> list[str]:
        """The verdict, and then the `outcomes`."""
        return [str(self.verdict), *self.outcomes]

    @cached_property
    def outcomes(self) -> list[str]:
        """The outcome of each step, in sentences."""
        sentences = []
        if self.check is not None:
            sentences.append(str(self.check))
        if self.comparison is not None:
            sentences.append(str(self.comparison))
            if not self.is_pairwise:
                sentences.append("The groups were compared in pairs only, not in larger terms.")
        if self.repeats and len(self.edges):
            sentences.append(on_stability(self.edges, self.repeats, self.noun))
        if self.case_dropping is not None:
            sentences.append(str(self.case_dropping))
        return [*sentences, *self.problems]


def analyse(
    fit: Fit,
    samples: Any,
    *,
    repeats: int = 200,
    check: bool = True,
    structure: Any = None,
    communities: Communities | None = None,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> Analysis:
    """Check the model, compare the samples' groups if they have any, and run the bootstrap.

    A step that cannot be done is named in the result's `problems`, and the others still run.

    Args:
        fit: what `learn` gave.
        samples: what `learn` was given.
        repeats: the number of bootstrap fits, or 0 for none. From 50, `drop_cases` runs too, with
            as many fits again, and at least 120.
        check: whether to run `check_model`.
        structure: the terms that the method was told to fit, as for `learn`, in place of
            `fit.structure`. A fit that was saved in format 1 does not record them.
        communities: your own, as for `iv.centrality`.
        progress, cancel: as for `learn`.
    """
    *_, finished = analysis_steps(
        fit,
        samples,
        repeats=repeats,
        check=check,
        structure=structure,
        communities=communities,
        progress=progress,
        cancel=cancel,
    )
    return finished


def analysis_steps(
    fit: Fit,
    samples: Any,
    *,
    repeats: int = 200,
    check: bool = True,
    structure: Any = None,
    communities: Communities | None = None,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> Iterator[Analysis]:
    """The work of `analyse`, for a page to draw: the fit alone, and then again after each step."""
    samples = matching_samples(fit, samples)
    fit = with_structure(fit, structure)
    job = Job(progress=progress, cancel=cancel)
    if communities is not None:
        own_labels(communities, samples.names)  # refused before any work
    layout = layout_of_strongest(fit.network)
    analysis = Analysis(fit, samples, layout, edge_table(fit), communities=communities)

    steps: dict[str, Callable[[Analysis, Job], Analysis]] = {}
    if check:
        steps["model check"] = _with_check
    if samples.rows.group is not None:
        steps["comparison of the groups"] = _with_comparison
    if repeats and len(analysis.edges):
        steps["bootstrap"] = partial(_with_bootstrap, repeats=repeats)
        if repeats >= FEWEST_TO_RANK and samples.n_spins >= FEWEST_VARIABLES:
            steps["case dropping"] = partial(_with_case_dropping, repeats=repeats)
    for name, step in steps.items():
        yield replace(analysis, is_finished=False)
        try:
            analysis = step(analysis, job.part(1 / len(steps)))
        except Cancelled:
            raise
        except IsingError as error:
            analysis = _with_problem(analysis, f"The {name} could not be done. {error}")
    yield analysis


def _with_check(analysis: Analysis, job: Job) -> Analysis:
    check = check_model(analysis.fit, analysis.samples, progress=job.report, cancel=job.cancel)
    return replace(analysis, check=check)


def _with_comparison(analysis: Analysis, job: Job) -> Analysis:
    comparison = compare_groups(analysis.samples, progress=job.report, cancel=job.cancel)
    fit = with_differing_flagged(analysis.fit, comparison)
    return replace(analysis, fit=fit, edges=edge_table(fit), comparison=comparison)


def _with_bootstrap(analysis: Analysis, job: Job, repeats: int) -> Analysis:
    resamples = resample(
        analysis.fit,
        analysis.samples,
        repeats,
        communities=analysis.communities,
        progress=job.report,
        cancel=job.cancel,
    )
    fit = with_unstable_flagged(analysis.fit, resamples.edges)
    return replace(analysis, fit=fit, edges=resamples.edges, repeats=repeats, resamples=resamples)


def _with_case_dropping(analysis: Analysis, job: Job, repeats: int) -> Analysis:
    case_dropping = drop_cases(
        analysis.fit,
        analysis.samples,
        max(repeats // len(SHARES), FEWEST_SUBSAMPLES),
        communities=analysis.communities,
        progress=job.report,
        cancel=job.cancel,
    )
    return replace(analysis, case_dropping=case_dropping)


def _with_problem(analysis: Analysis, problem: str) -> Analysis:
    return replace(analysis, problems=(*analysis.problems, problem))
