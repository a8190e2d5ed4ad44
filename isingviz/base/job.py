"""Threads, progress and cancellation for one long computation."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

import numba

from isingviz.base.errors import Cancelled, InputError, require_count

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[float], object]

_helpers = ThreadPoolExecutor(
    max(32, numba.config.NUMBA_NUM_THREADS), thread_name_prefix="isingviz"
)


class Job:
    """`threads` defaults to every core the process may use, or to NUMBA_NUM_THREADS where that is set."""

    def __init__(
        self,
        threads: int | None = None,
        progress: Progress | None = None,
        cancel: threading.Event | None = None,
    ) -> None:
        self.threads = (
            numba.config.NUMBA_NUM_THREADS if threads is None else require_count("threads", threads)
        )
        if progress is not None and not callable(progress):
            raise InputError("progress must be a function that takes the share done.")
        self._progress = progress
        self.cancel = cancel
        self._failed = False
        self._done = 0.0
        self._lock = threading.Lock()

    def check(self) -> None:
        """Raise `Cancelled` if the work should stop."""
        if self._failed or (self.cancel is not None and self.cancel.is_set()):
            raise Cancelled("Cancelled.")

    def advance(self, share: float) -> None:
        """Report that a further `share` of the whole job is done."""
        if self._progress is not None:
            with self._lock:
                self._done = min(1.0, self._done + share)
                self._progress(self._done)
        self.check()

    def report(self, done: float) -> None:
        """Report the share done in all, so that this job can be another call's `progress`."""
        self.advance(max(0.0, done - self._done))

    def part(self, share: float) -> "Job":
        """A job for a stage that makes up the next `share` of this one."""
        before = self._done
        return Job(
            self.threads,
            self._progress and (lambda done: self.report(before + share * done)),
            self.cancel,
        )

    def finish(self) -> None:
        self.advance(1.0)

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """Results in order. The caller works too and never waits for a helper to start, so calls may nest."""
        tasks = list(enumerate(items))
        pending = iter(tasks)
        results: dict[int, Result] = {}
        errors: list[BaseException] = []

        def work() -> None:
            try:
                for index, item in pending:
                    self.check()
                    results[index] = function(item)
            except BaseException as error:
                errors.append(error)
                self._failed = True

        helpers = [_helpers.submit(work) for _ in range(min(self.threads, len(tasks)) - 1)]
        work()
        wait([helper for helper in helpers if not helper.cancel()])
        if errors:
            raise errors[0]
        return [results[index] for index in range(len(tasks))]
