"""Threads, progress and cancellation for one long computation."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import ContextVar
from typing import TypeVar

import numba

from isingviz.base.errors import Cancelled, InputError, require_count

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[float], object]

_FEWEST_HELPERS = 32  # more than the cores, since the jobs of all visitors share one pool
_helpers = ThreadPoolExecutor(
    max(_FEWEST_HELPERS, numba.config.NUMBA_NUM_THREADS), thread_name_prefix="isingviz"
)
# The errors so far of each `map` that this thread is working for, outermost first.
_errors_of_maps: ContextVar[tuple[list[BaseException], ...]] = ContextVar("errors", default=())


class Job:
    """What a long call passes down to its parts.

    Args:
        threads: by default every core that the process may use, or NUMBA_NUM_THREADS if it is set.
        progress: called with the share done, from 0 to 1.
        cancel: once it is set, `check` raises `Cancelled`.
    """

    def __init__(
        self,
        threads: int | None = None,
        progress: Progress | None = None,
        cancel: threading.Event | None = None,
    ) -> None:
        if progress is not None and not callable(progress):
            raise InputError("progress must be a function that takes the share done.")
        if threads is None:
            threads = numba.config.NUMBA_NUM_THREADS
        self.threads = require_count("threads", threads)
        self.cancel = cancel
        self._progress = progress
        self._done = 0.0
        self._lock = threading.Lock()

    def check(self) -> None:
        """Raise `Cancelled` if the user asked for that, or a `map` around this work has failed."""
        is_cancelled = self.cancel is not None and self.cancel.is_set()
        if is_cancelled or any(_errors_of_maps.get()):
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
        if self._progress is None:
            return Job(self.threads, cancel=self.cancel)
        before = self._done
        return Job(self.threads, lambda done: self.report(before + share * done), self.cancel)

    def rest(self) -> "Job":
        """A job for the last stage, which makes up all that is left of this one."""
        return self.part(1 - self._done)

    def finish(self) -> None:
        self.advance(1.0)

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """The results in order, from several threads. The first error stops the rest and is raised.

        The caller works too, and never waits for a helper to start, so calls may nest.
        """
        tasks = list(enumerate(items))
        pending = iter(tasks)
        results: dict[int, Result] = {}
        errors: list[BaseException] = []
        enclosing = _errors_of_maps.get()

        def work() -> None:
            token = _errors_of_maps.set((*enclosing, errors))
            try:
                for index, item in pending:
                    self.check()
                    results[index] = function(item)
            except BaseException as error:
                errors.append(error)
            finally:
                _errors_of_maps.reset(token)

        n_helpers = min(self.threads, len(tasks)) - 1
        helpers = [_helpers.submit(work) for _ in range(n_helpers)]
        work()
        started = [helper for helper in helpers if not helper.cancel()]
        wait(started)
        if errors:
            raise errors[0]
        return [results[index] for index in range(len(tasks))]
