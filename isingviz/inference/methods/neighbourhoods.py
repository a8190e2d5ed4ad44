"""Two searches for each spin's neighbours by conditional influence, with the couplings fitted afterwards.

The influence of j on i given a set U is the sum, over the states of U, of the size of their covariance within
that state. It is zero, but for noise, once U holds all of i's neighbours.
"""

from dataclasses import replace
from itertools import combinations
from math import comb

import numpy as np
import param

from isingviz.base.errors import InputError
from isingviz.base.wording import listing
from isingviz.core.fit import Fit
from isingviz.inference.degenerate import VariedMethod
from isingviz.inference.engines.design import Design
from isingviz.inference.method import Task
from isingviz.inference.methods.auto import fit_terms
from isingviz.inference.selection import ebic_penalty
from isingviz.kernels.stars import influences

MAX_WORK = 2e10  # rows times conditioning sets times words: about a minute


class Tests:
    """Of one spin against all others, in standard deviations above the influence that noise gives."""

    def __init__(self, design: Design, spin: int, allowed: np.ndarray, task: Task) -> None:
        self._design, self._spin, self._task, self.allowed = design, spin, task, allowed
        self.bar = np.sqrt(ebic_penalty(comb(design.n_columns, 2), 1)) - np.sqrt(2 / np.pi)

    def given(self, sets: list) -> np.ndarray:
        """A row for each of these sets of one size."""
        self._task.job.check()
        result = np.empty((len(sets), self._design.n_columns))
        inflation, given = (
            self._task.samples.dependence.inflation,
            np.array(sets, np.int64).reshape(len(sets), -1),
        )
        influences(self._design.words, self._design.weights, inflation, self._spin, given, result)
        return np.where(self.allowed, result, 0)


class NeighbourhoodMethod(VariedMethod):
    """A pair is an edge if either spin chooses the other. A structure limits the candidates."""

    finds_structure = True
    needs_threshold = False
    max_spins = 5_000

    def n_sets(self, n_candidates: int) -> int:
        """How many conditioning sets one spin may need."""
        raise NotImplementedError

    def neighbours(self, tests: Tests) -> tuple[list[int], bool]:
        """The spin's neighbours, and whether they leave no influence unexplained."""
        raise NotImplementedError

    def fit_varied(self, task: Task) -> Fit:
        samples, n_spins = task.samples.compacted(), task.samples.n_spins
        allowed = (
            ~np.eye(n_spins, dtype=bool) if task.structure is None else task.structure.adjacency()
        )
        design = Design.of(samples.spins, samples.counts.astype(float), task.job)
        n_sets = sum(self.n_sets(count) for count in allowed.sum(axis=1).tolist())
        if n_sets * (len(samples.spins) + 500) * (len(design.words) + 1) > MAX_WORK:
            raise InputError(
                f"{self.title} would test up to {n_sets:,} neighbourhoods on {len(samples.spins):,} rows, which "
                "would take too long. Lower `degree`, or use auto."
            )

        def search(spin: int) -> tuple[list[int], bool]:
            found = self.neighbours(Tests(design, spin, allowed[spin], task))
            task.job.advance(0.9 / n_spins)
            return found

        results = task.job.map(search, range(n_spins))
        edges = sorted(
            {(min(i, j), max(i, j)) for i, (near, _) in enumerate(results) for j in near}
        )
        fit = fit_terms(task, np.array(edges, np.int64).reshape(-1, 2), self)
        assert fit.stderr is not None
        weak = (fit.model.orders > 1) & (np.abs(fit.model.values) < 3 * fit.stderr.values)
        if doubtful := list(fit.model.with_terms(weak).terms):
            named = listing(f"({samples.names[i]}, {samples.names[j]})" for i, j in doubtful)
            caveat = f"Chosen by the search, but within noise of zero in the fit, so probably false: {named}."
            fit = replace(
                fit, caveats=[caveat, *fit.caveats], unreliable=sorted({*fit.unreliable, *doubtful})
            )
        if unexplained := [
            samples.names[spin] for spin, (_, explained) in enumerate(results) if not explained
        ]:
            caveat = f"No set of at most {self.degree} neighbours explains {listing(unexplained)}. Raise `degree`."
            return replace(fit, caveats=[caveat, *fit.caveats])
        return fit


def _degree_option(default: int, most: int) -> param.Integer:
    return param.Integer(
        default,
        bounds=(1, most),
        softbounds=(1, 12),
        precedence=1,
        doc="The most neighbours that a spin may have.",
    )


class Greedy(NeighbourhoodMethod):
    key = "greedy"
    title = "Greedy"
    summary = "Adds the spin of greatest conditional influence until none is left, then prunes the needless ones."
    fails_when = "Each neighbour splits the samples in two, so high degrees and cold models starve its tests."
    citation = "Bresler, Symposium on Theory of Computing (2015)"

    degree = _degree_option(12, 30)

    def n_sets(self, n_candidates: int) -> int:
        return 2 * min(self.degree, n_candidates)

    def neighbours(self, tests: Tests) -> tuple[list[int], bool]:
        near: list[int] = []
        while (influence := tests.given([near])[0]).max() > tests.bar and len(near) < self.degree:
            near.append(int(influence.argmax()))
        while near:
            without = [near[:k] + near[k + 1 :] for k in range(len(near))]
            own = tests.given(without)[np.arange(len(near)), near]
            if own.min() > tests.bar:
                break
            near = without[own.argmin()]
        return near, bool(influence.max() <= tests.bar)


class NeighbourhoodSearch(NeighbourhoodMethod):
    key = "neighbourhood-search"
    title = "Neighbourhood search"
    summary = (
        "Tries every small set of spins, for the smallest that screens a spin from all the rest."
    )
    fails_when = "The number of sets grows as the spins to the power of the degree, so it serves small models only."
    citation = "Bresler, Mossel and Sly, SIAM Journal on Computing 42, 563 (2013)"

    degree = _degree_option(4, 12)

    def n_sets(self, n_candidates: int) -> int:
        return sum(comb(n_candidates, size) for size in range(self.degree + 1))

    def neighbours(self, tests: Tests) -> tuple[list[int], bool]:
        candidates = np.flatnonzero(tests.allowed).tolist()
        for size in range(min(self.degree, len(candidates)) + 1):
            sets = list(combinations(candidates, size))
            left = np.concatenate(
                [tests.given(sets[k : k + 256]).max(axis=1) for k in range(0, len(sets), 256)]
            )
            if left.min() <= tests.bar:
                break
        return list(sets[left.argmin()]), bool(left.min() <= tests.bar)
