"""Visitors share one process, so long jobs make way for short ones."""

import threading
import time
from collections.abc import Callable
from typing import Self

_SHORT_SECONDS, _SLICE_SECONDS = 0.7, 0.03
_DEFERENCE = 4  # slices that a long job sits out while short ones are about
_started: dict["Share", float] = {}
_last_short = 0.0


class Share(threading.Event):
    """A job's cancel event. Jobs look at it often, and that is where a long one waits its turn.

    Long jobs together take what one would alone, and a fifth of that while others are moving sliders.
    """

    def __init__(self, has_left: Callable[[], bool] = bool) -> None:
        super().__init__()
        self._has_left, self._resumed = has_left, time.monotonic()

    def __enter__(self) -> Self:
        global _last_short
        _started[self] = _last_short = time.monotonic()
        return self

    def __exit__(self, *_: object) -> None:
        del _started[self]

    def is_stopped(self) -> bool:
        return super().is_set()

    def is_set(self) -> bool:
        now = time.monotonic()
        if (worked := now - self._resumed) > _SLICE_SECONDS:
            if self._has_left():
                self.set()
            if now - _started.get(self, now) > _SHORT_SECONDS:
                n_long = sum(now - start > _SHORT_SECONDS for start in list(_started.values()))
                self.wait(
                    min(worked, 0.5)
                    * (n_long - 1 + _DEFERENCE * (now - _last_short < _SHORT_SECONDS))
                )
            self._resumed = time.monotonic()
        return self.is_stopped()
