"""Work off the event loop, where the latest input wins."""

import asyncio
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

import panel as pn

from isingviz.base.errors import Cancelled
from isingviz.views.framework.scheduler import Share

Work = Callable[[threading.Event, Callable[[float], None]], Iterator[Any]]

_QUIET_SECONDS = 0.3  # work that ends sooner shows no progress, which would only flicker


class Runner:
    """Runs one piece of work at a time on a thread, and hands each result that it yields to the event loop.

    The work gets a cancel event and a progress callback. Where there is no event loop, as in a script, it
    runs at once in the caller.
    """

    def __init__(
        self,
        on_result: Callable[[Any], None],
        on_error: Callable[[Exception], None],
        on_busy: Callable[[float | None], None],
    ) -> None:
        self._on_result, self._on_error, self._on_busy = on_result, on_error, on_busy
        self._cancel = Share()
        self._context = pn.state.curdoc.session_context if is_served() else None
        self._turn = threading.Lock()
        self._schedule = _scheduler()
        self._inbox: SimpleQueue[Callable[[], None]] = SimpleQueue()
        # Panel loses the changes that are made while the browser is still loading the page.
        self.loaded = threading.Event()
        if not is_served():
            self.loaded.set()
        else:
            pn.state.onload(self._on_load)
            pn.state.on_session_destroyed(lambda _: self.cancel())

    def submit(self, work: Work, *, wait: bool = False) -> None:
        self.cancel()
        self._cancel = cancel = Share(self._has_left)
        if wait or self._schedule is None:
            self._run(work, cancel, lambda callback: callback())
        else:
            threading.Thread(target=self._run, args=(work, cancel, self._post), daemon=True).start()

    def take_first(self) -> None:
        """Wait a moment for the first result, so that a quick one is part of the page as it is sent."""
        with suppress(Empty):
            self._inbox.get(timeout=_QUIET_SECONDS)()

    def cancel(self) -> None:
        self._cancel.set()

    def _has_left(self) -> bool:
        """The server itself notices a closed tab only much later."""
        session = self._context and self._context.session
        return self.loaded.is_set() and session is not None and session.connection_count == 0

    def _post(self, callback: Callable[[], None]) -> None:
        self._inbox.put(callback)
        if self.loaded.is_set() and self._schedule is not None:
            self._schedule(self._drain)

    def _on_load(self) -> None:
        self.loaded.set()
        self._post(lambda: None)

    def _drain(self) -> None:
        while not self._inbox.empty():
            self._inbox.get()()

    def _run(
        self, work: Work, cancel: Share, schedule: Callable[[Callable[[], None]], Any]
    ) -> None:
        def deliver(callback: Callable[[Any], None], value: Any) -> None:
            def if_current() -> None:
                if cancel is self._cancel and not cancel.is_stopped():
                    callback(value)

            with suppress(RuntimeError, AttributeError):  # the session has closed
                schedule(if_current)

        finished, done = threading.Event(), [0.0]

        def report() -> None:
            while not finished.wait(_QUIET_SECONDS):
                deliver(self._on_busy, done[0])

        (reporter := threading.Thread(target=report, daemon=True)).start()
        with self._turn, cancel:
            try:
                for result in () if cancel.is_set() else work(cancel, partial(done.__setitem__, 0)):
                    deliver(self._on_result, result)
            except Cancelled:
                pass
            except Exception as error:
                deliver(self._on_error, error)
            finished.set()
            reporter.join()
            deliver(self._on_busy, None)


def is_served() -> bool:
    return pn.state.curdoc is not None and pn.state.curdoc.session_context is not None


def _scheduler() -> Callable[[Callable[[], None]], Any] | None:
    """How another thread gets a callback onto the loop that owns the page."""
    if is_served():
        return pn.state.curdoc.add_next_tick_callback
    try:
        return asyncio.get_running_loop().call_soon_threadsafe
    except RuntimeError:
        return None


class LastResult:
    """A cache of one entry, so that each stage of a page reruns only when its own inputs change."""

    def __init__(self) -> None:
        self._key: Hashable = object()
        self.value: Any = None

    def get(self, key: Hashable, compute: Callable[[], Any]) -> Any:
        if key != self._key:
            self.value, self._key = compute(), key
        return self.value
