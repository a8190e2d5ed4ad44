"""Visitors share one process, so long computations pause to make way for short ones.

Long ones together take the time that one would alone, and a fifth of that while other visitors are
moving sliders.
"""

import threading
import time
from collections.abc import Callable
from typing import Self, cast

_LONG_SECONDS = 0.7  # a computation that has run for longer is not following a slider
_SLICE_SECONDS = 0.03  # the least work between two pauses
_LONGEST_SLICE_SECONDS = 0.5  # a longer stretch of work earns no longer a pause
_SLICES_GIVEN_TO_SLIDERS = 4  # for each slice worked, which leaves long computations a fifth


class _Scheduler:
    """Knows when each running computation started."""

    def __init__(self) -> None:
        self._started: dict[object, float] = {}
        self._latest_start = 0.0

    def add(self, computation: object) -> None:
        self._latest_start = time.monotonic()
        self._started[computation] = self._latest_start

    def remove(self, computation: object) -> None:
        del self._started[computation]

    def slices_to_sit_out(self, computation: object) -> int:
        """For each slice that the computation has worked."""
        now = time.monotonic()
        if now - self._started.get(computation, now) <= _LONG_SECONDS:
            return 0
        starts = list(self._started.values())  # a copy, since other threads add and remove
        n_other_long = sum(now - start > _LONG_SECONDS for start in starts) - 1
        if now - self._latest_start < _LONG_SECONDS:
            return n_other_long + _SLICES_GIVEN_TO_SLIDERS
        return n_other_long


_scheduler = _Scheduler()


class Turn:
    """One computation's use of the process. It counts as running inside a `with` block.

    Args:
        visitor_has_left: asked between slices of work; once it is true, the turn is cancelled.

    Attributes:
        cancelled: set when the results are no longer wanted.
        done: the share of the work that was last reported.
    """

    def __init__(self, visitor_has_left: Callable[[], bool]) -> None:
        self.cancelled = threading.Event()
        self.done = 0.0
        self._visitor_has_left = visitor_has_left
        self._slice_start = time.monotonic()

    def __enter__(self) -> Self:
        _scheduler.add(self)
        return self

    def __exit__(self, *_: object) -> None:
        _scheduler.remove(self)

    def report(self, done: float) -> None:
        self.done = done

    def make_way(self) -> None:
        """After a slice of work, sleep for as long as others are due. Cancelling ends the sleep."""
        worked = time.monotonic() - self._slice_start
        if worked <= _SLICE_SECONDS:
            return
        if self._visitor_has_left():
            self.cancelled.set()
        n_slices = _scheduler.slices_to_sit_out(self)
        if n_slices:
            self.cancelled.wait(n_slices * min(worked, _LONGEST_SLICE_SECONDS))
        self._slice_start = time.monotonic()

    def pausing_cancel(self) -> threading.Event:
        """A `cancel` for the library's calls, which makes way whenever they look at it."""
        return cast(threading.Event, _PausingCancel(self))


class _PausingCancel:
    """The library calls `cancel.is_set()` often and from every thread, so that is where to pause.

    `progress` would not do: many calls report seldom or never, and a report holds a lock.
    """

    def __init__(self, turn: Turn) -> None:
        self._turn = turn

    def is_set(self) -> bool:
        self._turn.make_way()
        return self._turn.cancelled.is_set()
