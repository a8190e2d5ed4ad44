"""Several methods, fitted to the same samples and judged against the truth."""

import math
import threading
from collections.abc import Generator, Iterable, Iterator, Sized
from concurrent.futures import Executor, wait
from contextlib import closing
from typing import Any, NamedTuple

from isingviz.base.errors import InputError, require_count
from isingviz.base.job import Job, Progress
from isingviz.core.model import Model
from isingviz.inference.method import method_named
from isingviz.studies.contest import judge, observe
from isingviz.studies.dispatch import CANCEL_POLL_SECONDS, as_executor
from isingviz.studies.sweep import SweepPoint
from isingviz.studies.trial import at_beta

_Row = dict[str, Any]
_POINTS_WANTED = "points must be a list of (beta, n_samples), such as [(0.5, 1000), (1.0, 1000)]"


def race(
    model: Model,
    methods: str | Iterable[str],
    points: Iterable[tuple[float, int]],
    *,
    seed: int = 0,
    hidden: Iterable[int] = (),
    executor: Any = None,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> Iterator[dict[str, Any]]:
    """Fit several methods to the same samples, each with its default options and on one core.

    Args:
        model: the truth.
        methods: keys of `METHODS`.
        points: pairs (beta, n_samples), where beta multiplies the model.
        seed: of the samples.
        hidden: the positions of spins to leave out of the samples. The truth is then the exact
            model of the others.
        executor: as for `sweep`. Fits that run side by side may take more `seconds`.
        progress, cancel: as for `sweep`.

    Returns:
        An iterator with a row for each method at each point, in that order. A row has the point,
        the fields of `JudgedFit` but the fit, and `told_structure`, which marks a method that
        cannot run without the true graph.
    """
    methods = [methods] if isinstance(methods, str) else list(methods)
    for method in methods:
        method_named(method)
    if not isinstance(points, Iterable):
        raise InputError(f"{_POINTS_WANTED}, not {points!r}.")
    pool = as_executor(executor)
    job = Job(progress=progress, cancel=cancel)
    contest = _Contest(model, list(hidden), seed)
    checked = map(_checked_point, points)
    if not isinstance(points, Sized) and pool is None and progress is None:
        # An iterator may be endless, so it is read only as far as the caller reads rows.
        return contest.rows(methods, checked, cancel)
    listed = list(checked)
    if pool is None:
        rows = contest.rows(methods, listed, cancel)
    else:
        rows = contest.rows_on(pool, methods, listed, job)
    return _with_progress(rows, len(listed) * len(methods), job)


def _checked_point(point: Any) -> SweepPoint:
    try:
        beta, n_samples = point
    except (TypeError, ValueError):
        raise InputError(f"{_POINTS_WANTED}, but one of them is {point!r}.") from None
    if not _is_finite_number(beta):
        raise InputError(f"{_POINTS_WANTED}, but one has the beta {beta!r}.")
    return SweepPoint(beta, require_count(f"n_samples in the point {point!r}", n_samples))


def _is_finite_number(value: Any) -> bool:
    try:
        return math.isfinite(value)
    except TypeError:
        return False


def _with_progress(rows: Generator[_Row, None, None], n_rows: int, job: Job) -> Iterator[_Row]:
    with closing(rows):
        for n_done, row in enumerate(rows, start=1):
            job.report(n_done / n_rows)
            yield row


class _Contest(NamedTuple):
    """What every fit of one race shares."""

    model: Model
    hidden: list[int]
    seed: int

    def rows(
        self, methods: list[str], points: Iterable[SweepPoint], cancel: threading.Event | None
    ) -> Generator[_Row, None, None]:
        for point in points:
            model = at_beta(self.model, point.beta)
            samples, truth = observe(model, point.n_samples, self.seed, self.hidden, cancel=cancel)
            for method in methods:
                judged = judge(samples, truth, method, threads=1, cancel=cancel)._asdict()
                del judged["fit"]
                told_structure = method_named(method).needs_structure
                yield {**point._asdict(), **judged, "told_structure": told_structure}

    def rows_on(
        self, executor: Executor, methods: list[str], points: list[SweepPoint], job: Job
    ) -> Generator[_Row, None, None]:
        futures = [
            executor.submit(_one_row, self, method, point) for point in points for method in methods
        ]
        try:
            for future in futures:
                while not wait([future], timeout=CANCEL_POLL_SECONDS).done:
                    job.check()
                yield future.result()
        finally:
            for future in futures:
                future.cancel()


def _one_row(contest: _Contest, method: str, point: SweepPoint) -> _Row:
    """A worker draws the point's samples itself, so that none need be sent or held."""
    return next(contest.rows([method], [point], cancel=None))
