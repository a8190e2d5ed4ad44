"""Two searches for each spin's neighbours by conditional influence. The couplings are fitted after.

The influence of j on i given a set U is the sum, over the states of U, of the size of their
covariance within that state. It is zero, but for noise, once U holds all of i's neighbours.
"""

from dataclasses import replace
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np
import param

from isingviz.base.errors import InputError
from isingviz.base.wording import listing
from isingviz.core.fit import Fit
from isingviz.inference.engines.design import Design
from isingviz.inference.method import Task
from isingviz.inference.methods.auto import fit_couplings
from isingviz.inference.reliability import flagged, within_noise
from isingviz.inference.selection import ebic_penalty
from isingviz.inference.varied import VariedMethod
from isingviz.kernels.stars import influences

MAX_TESTING_WORK = 2e10  # conditioning sets times rows times words: about a minute
_OVERHEAD_ROWS = 500  # the fixed work of one test, in rows
_SETS_PER_BATCH = 256
_MEAN_SIZE_OF_NOISE = np.sqrt(2 / np.pi)  # of a standard normal; the kernel has subtracted it
_NOISE_Z = 3
_SEARCH_SHARE = 0.9  # of the progress bar


class Neighbourhood(NamedTuple):
    spins: list[int]
    explains_all: bool  # whether no influence is left, given these


class InfluenceTests:
    """Of one spin against its `candidates`, in standard deviations above what noise gives.

    Attributes:
        critical: the influence that counts as real.
    """

    def __init__(self, design: Design, spin: int, allowed: np.ndarray, task: Task) -> None:
        self._design = design
        self._spin = spin
        self._allowed = allowed
        self._task = task
        self.candidates = np.flatnonzero(allowed).tolist()
        n_pairs = comb(design.n_columns, 2)
        self.critical = np.sqrt(ebic_penalty(n_pairs, n_samples=1)) - _MEAN_SIZE_OF_NOISE

    def given(self, sets: list) -> np.ndarray:
        """The influence `[set, spin]` that is left, for conditioning sets of one size."""
        self._task.job.check()
        design = self._design
        inflation = self._task.samples.dependence.inflation
        given = np.array(sets, np.int64).reshape(len(sets), -1)
        result = np.empty((len(sets), design.n_columns))
        influences(design.words, design.weights, inflation, self._spin, given, result)
        return np.where(self._allowed, result, 0)


class NeighbourhoodMethod(VariedMethod):
    """A pair is an edge if either spin chooses the other. A structure limits the candidates."""

    finds_structure = True
    needs_threshold = False
    max_spins = 5_000

    def n_sets(self, n_candidates: int) -> int:
        """How many conditioning sets one spin may need."""
        raise NotImplementedError

    def neighbourhood(self, tests: InfluenceTests) -> Neighbourhood:
        raise NotImplementedError

    def fit_varied(self, task: Task) -> Fit:
        neighbourhoods = self._neighbourhoods(task)
        edges = {
            (min(spin, other), max(spin, other))
            for spin, neighbourhood in enumerate(neighbourhoods)
            for other in neighbourhood.spins
        }
        fit = fit_couplings(self, task, np.array(sorted(edges), np.int64).reshape(-1, 2))
        fit = flagged(
            fit,
            within_noise(fit, _NOISE_Z),
            "Chosen by the search, but within noise of zero in the fit, so probably false: "
            "{terms}.",
        )
        fit = replace(fit, unreliable=sorted(fit.unreliable))
        unexplained = [
            name
            for name, neighbourhood in zip(task.samples.names, neighbourhoods, strict=True)
            if not neighbourhood.explains_all
        ]
        if not unexplained:
            return fit
        caveat = (
            f"No set of at most {self.degree} neighbours explains {listing(unexplained)}. Raise "
            "`degree`."
        )
        return replace(fit, caveats=[caveat, *fit.caveats])

    def _neighbourhoods(self, task: Task) -> list[Neighbourhood]:
        samples = task.samples.compacted()
        allowed = task.allowed_pairs()
        design = Design.of(samples.spins, samples.counts.astype(float), task.job)
        self._check_work(design, allowed)

        def search(spin: int) -> Neighbourhood:
            found = self.neighbourhood(InfluenceTests(design, spin, allowed[spin], task))
            task.job.advance(_SEARCH_SHARE / samples.n_spins)
            return found

        return task.job.map(search, range(samples.n_spins))

    def _check_work(self, design: Design, allowed: np.ndarray) -> None:
        n_sets = sum(self.n_sets(n_candidates) for n_candidates in allowed.sum(axis=1).tolist())
        work_per_set = (design.n_rows + _OVERHEAD_ROWS) * (len(design.words) + 1)
        if n_sets * work_per_set > MAX_TESTING_WORK:
            raise InputError(
                f"{self.title} would test up to {n_sets:,} neighbourhoods on {design.n_rows:,} "
                "rows, which would take too long. Lower `degree`, or use auto."
            )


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
    summary = (
        "Adds the spin of greatest conditional influence until none is left, then prunes the "
        "needless ones."
    )
    fails_when = (
        "Each neighbour splits the samples in two, so high degrees and cold models starve its "
        "tests."
    )
    citation = "Bresler, Symposium on Theory of Computing (2015)"

    degree = _degree_option(default=12, most=30)

    def n_sets(self, n_candidates: int) -> int:
        return 2 * min(self.degree, n_candidates)

    def neighbourhood(self, tests: InfluenceTests) -> Neighbourhood:
        neighbours: list[int] = []
        left = tests.given([neighbours])[0]
        while left.max() > tests.critical and len(neighbours) < self.degree:
            neighbours.append(int(left.argmax()))
            left = tests.given([neighbours])[0]
        return Neighbourhood(self._pruned(neighbours, tests), bool(left.max() <= tests.critical))

    @staticmethod
    def _pruned(neighbours: list[int], tests: InfluenceTests) -> list[int]:
        """Without those that have no influence given the others, weakest first."""
        while neighbours:
            others = [neighbours[:k] + neighbours[k + 1 :] for k in range(len(neighbours))]
            own_influence = tests.given(others)[np.arange(len(neighbours)), neighbours]
            if own_influence.min() > tests.critical:
                break
            neighbours = others[own_influence.argmin()]
        return neighbours


class NeighbourhoodSearch(NeighbourhoodMethod):
    key = "neighbourhood-search"
    title = "Neighbourhood search"
    summary = (
        "Tries every small set of spins, for the smallest that screens a spin from all the rest."
    )
    fails_when = (
        "The number of sets grows as the spins to the power of the degree, so it serves small "
        "models only."
    )
    citation = "Bresler, Mossel and Sly, SIAM Journal on Computing 42, 563 (2013)"

    degree = _degree_option(default=4, most=12)

    def n_sets(self, n_candidates: int) -> int:
        return sum(comb(n_candidates, size) for size in range(self.degree + 1))

    def neighbourhood(self, tests: InfluenceTests) -> Neighbourhood:
        for size in range(min(self.degree, len(tests.candidates)) + 1):
            sets = list(combinations(tests.candidates, size))
            starts = range(0, len(sets), _SETS_PER_BATCH)
            batches = [sets[start : start + _SETS_PER_BATCH] for start in starts]
            largest_left = np.concatenate([tests.given(batch).max(axis=1) for batch in batches])
            explains_all = bool(largest_left.min() <= tests.critical)
            if explains_all:
                break
        return Neighbourhood(list(sets[largest_left.argmin()]), explains_all)
