"""The default method: the graph that the data prove, with standard errors, and nothing to tune.

It searches for a sparse graph first; `engines/sparse/search.py` tells how that adds and drops an
edge. If the pairs left out still hold signal, the edges found have absorbed it and are too large.
Then, or if most pairs are edges, it fits every pair instead; see `engines/dense/all_pairs.py`.

Rows that are not alike get the same two stages from `engines/dense/adjusted`.
"""

from collections.abc import Iterator
from dataclasses import replace
from math import comb
from typing import Any

import numpy as np
import param

from isingviz.base.errors import InputError
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.inference.engines.dense import MAX_ALL_PAIRS_SPINS
from isingviz.inference.engines.sparse import fit_terms, search_terms
from isingviz.inference.every_pair import fit_every_pair
from isingviz.inference.gap_patterns import GapPattern
from isingviz.inference.gaps import StochasticEM
from isingviz.inference.method import Method, Stage, Task, order_option
from isingviz.inference.reliability import with_doubts
from isingviz.inference.selection import ebic_penalty
from isingviz.inference.unlike_rows import are_unlike, fit_adjusted
from isingviz.inference.varied import VariedMethod, fit_varied_spins

_SPARSE_NOTE = "A sparse graph suffices: the pairs without an edge show no more signal than chance."
_DENSE_NOTE = (
    "The data hold more than a sparse graph, so every pair was fitted, under a prior learned from "
    "them, and the edges are the pairs that they establish."
)
_FORCED_NOTE = (
    "As asked, every pair was fitted, under a prior learned from the data, and the edges are the "
    "pairs that they establish."
)
_LEFTOVER_SIGNAL = (
    "The pairs without an edge hold more signal than chance would give, so the edges absorb it: "
    "they are too large, their intervals too narrow, and the model may not give back the data. "
    f"Fitting every pair cures that, for up to {MAX_ALL_PAIRS_SPINS} variables and order 2; see "
    "the option `background`."
)
_CROWDED_DEGREE = 12  # the mean degree from which a graph is not called sparse, and a search slow
_SPARSE_DEGREE = 3  # up to which it is, however few the spins
_SEARCH_SHARE = 0.3  # of the progress bar, if a fit of every pair may follow
_DRAFT_SHARE = 0.2


class Auto(VariedMethod):
    """Given a structure, it fits all of those terms and searches for none."""

    key = "auto"
    title = "Auto"
    summary = (
        "A search for the graph that the data prove, by joint pseudo-likelihood with standard "
        "errors, or a fit of every pair where a sparse graph is not enough."
    )
    fails_when = (
        "Couplings too weak to prove get no edge. Beyond 250 spins it leaves them out, and then "
        "overstates the rest."
    )
    citation = (
        "Besag, The Statistician 24, 179 (1975); Barber and Drton, Electron. J. Statist. 9, 567 "
        "(2015)"
    )
    needs_threshold = False
    takes_gaps = True
    max_spins = 10_000
    max_adjusted_spins = MAX_ALL_PAIRS_SPINS

    order = order_option()
    background = param.Selector(
        objects={"Where needed": "auto", "Always": "always", "Never": "never"},
        precedence=3,
        label="Fit the weak pairs too",
        doc="Whether pairs too weak to prove get a coupling as well. Left out, they inflate the "
        "edges.",
    )
    match_moments = param.Boolean(
        True,
        precedence=-1,
        doc="After fitting every pair, match the data's means and correlations. Without it, the "
        "edges are the same, and come sooner.",
    )

    @classmethod
    def suits(cls, model: Model) -> bool:
        return True

    @classmethod
    def options_to_repeat(cls, fit: Fit, *, edges_only: bool) -> dict[str, Any]:
        """A resample has twice the noise, which must not pass for a background."""
        background = "never" if fit.established is None else "always"
        options = fit.options | {"background": background}
        return options | ({"match_moments": False} if edges_only else {})

    def fit(self, task: Task) -> Fit:
        return next(self._stages(task, with_drafts=False)).fit

    def stages(self, task: Task) -> Iterator[Stage]:
        return self._stages(task, with_drafts=True)

    def _stages(self, task: Task, *, with_drafts: bool) -> Iterator[Stage]:
        if not self._fits_pairs_alone(task):
            task = replace(task, samples=_pooled_for_larger_terms(task.samples))
        gaps = GapPattern.of(task.samples) if task.samples.n_missing else None

        def stage(fit: Fit, *notes: str, is_draft: bool = False) -> Stage:
            fit = replace(fit, notes=list(notes))
            return Stage(fit if gaps is None else gaps.explained(fit), is_draft)

        if task.structure is not None:
            yield stage(self._fit_sparse(task, gaps))
            return
        if self.background == "always":
            yield stage(self._fit_all_pairs(task, match_moments=self.match_moments), _FORCED_NOTE)
            return

        sparse = self._fit_sparse(task, gaps)
        has_leftover = _LEFTOVER_SIGNAL in sparse.caveats
        is_dense = has_leftover or _joins_most_pairs(sparse, gaps)
        if not (is_dense and self._would_fit_all_pairs(task.samples)):
            yield stage(sparse) if has_leftover else stage(sparse, _SPARSE_NOTE)
            return

        if with_drafts and sparse.edges:
            yield stage(sparse, is_draft=True)
        elif with_drafts and self.match_moments:
            # The search gave up on a crowded graph. Matching the moments takes most of the time.
            draft = replace(task, job=task.job.part(_DRAFT_SHARE))
            yield stage(self._fit_all_pairs(draft, match_moments=False), _DENSE_NOTE, is_draft=True)
        yield stage(self._fit_all_pairs(task, match_moments=self.match_moments), _DENSE_NOTE)

    def _fit_sparse(self, task: Task, gaps: GapPattern | None) -> Fit:
        can_adjust = self._fits_pairs_alone(task) and task.samples.n_spins <= MAX_ALL_PAIRS_SPINS
        if can_adjust and are_unlike(task.samples):
            return fit_varied_spins(self, task, self._fit_unlike_rows)
        if gaps is None:
            return super().fit(task)
        penalty = self._penalty(task.samples)
        em = StochasticEM(task, super().fit, gaps)
        if task.structure is not None:
            return with_doubts(em.fit(task.structure))
        would_go_on = self._would_fit_all_pairs(task.samples)
        found = em.search(until=lambda fit: would_go_on and _LEFTOVER_SIGNAL in fit.caveats)
        has_leftover = _LEFTOVER_SIGNAL in found.caveats
        if has_leftover and would_go_on:
            return found
        fit = with_doubts(em.fit(found.model, penalty), penalty)
        return fit.with_caveat(_LEFTOVER_SIGNAL) if has_leftover else fit

    def _fit_unlike_rows(self, task: Task) -> Fit:
        samples = task.samples
        if task.structure is not None:
            is_present = task.structure.adjacency()[np.triu_indices(samples.n_spins, 1)]
            fit, _ = fit_adjusted(self, task, lambda fitter: fitter.of_given_pairs(is_present))
            return with_doubts(fit)
        most_edges = np.inf
        if self._would_fit_all_pairs(samples):
            task = replace(task, job=task.job.part(_SEARCH_SHARE))
            most_edges = _CROWDED_DEGREE * samples.n_spins / 2
        penalty = self._penalty(samples)
        fit, found = fit_adjusted(
            self, task, lambda fitter: fitter.search(penalty, most_edges=most_edges)
        )
        fit = with_doubts(fit, penalty)
        has_leftover = found.leftover.exceeds_chance or len(fit.edges) > most_edges
        return fit.with_caveat(_LEFTOVER_SIGNAL) if has_leftover else fit

    def _fits_pairs_alone(self, task: Task) -> bool:
        return (self.order if task.structure is None else task.structure.order) <= 2

    def fit_varied(self, task: Task) -> Fit:
        """The sparse fit of samples without gaps."""
        if task.structure is not None:
            return fit_couplings(self, task, task.structure.members[task.structure.orders > 1])
        samples = task.samples
        penalty = self._penalty(samples)
        would_go_on = self._would_fit_all_pairs(samples)
        found = search_terms(
            samples,
            self.order,
            penalty,
            task.job.part(_SEARCH_SHARE) if would_go_on else task.job,
            most_degree=_CROWDED_DEGREE if would_go_on else np.inf,
        )
        if found is None:
            return self.fit_of(Model({}, names=samples.names), task, caveats=[_LEFTOVER_SIGNAL])
        model, stderr = found.optimum.model_and_errors()
        fit = with_doubts(self.fit_of(model, task, stderr=stderr), penalty)
        return fit.with_caveat(_LEFTOVER_SIGNAL) if found.leftover.exceeds_chance else fit

    def _fit_all_pairs(self, task: Task, *, match_moments: bool) -> Fit:
        if not self._can_fit_all_pairs(task.samples.n_spins):
            raise InputError(
                f"Every pair can be fitted for up to {MAX_ALL_PAIRS_SPINS} variables, at order 2. "
                "Set `background` to auto or never."
            )
        rest = replace(task, job=task.job.rest())
        return fit_every_pair(self, rest, match_moments=match_moments)

    def _would_fit_all_pairs(self, samples: Samples) -> bool:
        return self.background == "auto" and self._can_fit_all_pairs(samples.n_spins)

    def _can_fit_all_pairs(self, n_spins: int) -> bool:
        return self.order == 2 and n_spins <= MAX_ALL_PAIRS_SPINS

    def _penalty(self, samples: Samples) -> float:
        n_candidates = sum(comb(samples.n_spins, size) for size in range(2, self.order + 1))
        return ebic_penalty(n_candidates, samples.n_effective)


def _joins_most_pairs(fit: Fit, gaps: GapPattern | None) -> bool:
    """Such a graph is not sparse, and leaves too few pairs out for their signal to show."""
    n_spins = fit.model.n_spins
    n_pairs = comb(n_spins, 2)
    if gaps is not None:
        n_pairs -= int(gaps.is_unmeasured.sum()) // 2
    n_edges = int((fit.model.orders == 2).sum())
    return 2 * n_edges > max(n_pairs, _SPARSE_DEGREE * n_spins)


def _pooled_for_larger_terms(samples: Samples) -> Samples:
    if samples.rows.demanding_roles:
        raise InputError(
            f"With `{samples.rows.demanding_roles[0]}`, only pairs can be fitted, and no terms of "
            "three spins or more."
        )
    return samples.pooled()


def fit_couplings(method: Method, task: Task, couplings: np.ndarray) -> Fit:
    """What `auto` gives for these couplings and all fields, in the name of `method`."""
    model, stderr = fit_terms(task.samples, couplings, task.job).model_and_errors()
    return with_doubts(method.fit_of(model, task, stderr=stderr))
