"""Work off the event loop, where the latest input wins."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

import panel as pn

from isingviz.base.errors import Cancelled
from isingviz.views.framework.scheduler import Turn

Work = Callable[[Turn], Iterator[Any]]
Callback = Callable[[], None]
_Deliver = Callable[[Callable[[Any], None], Any], None]

_QUIET_SECONDS = 0.3  # work that ends sooner shows no progress, which would only flicker


class Runner:
    """Runs one piece of work at a time on a thread, and hands its results to the event loop.

    Where there is no event loop, as in a script, the work runs at once in the caller.

    Args:
        on_busy: called now and then with the share done, and with None when the work has ended.

    Attributes:
        loaded: set once the browser has the page. Panel loses the changes that are made earlier,
            so results are held back until then.
    """

    def __init__(self, on_busy: Callable[[float | None], None] = lambda _: None) -> None:
        self.loaded = threading.Event()
        self._on_busy = on_busy
        self._latest = Turn(self._visitor_has_left)
        self._one_at_a_time = threading.Lock()
        self._inbox: SimpleQueue[Callback] = SimpleQueue()
        self._call_on_loop = _event_loop_caller()
        self._session_context = None
        if is_served():
            self._session_context = pn.state.curdoc.session_context
            pn.state.onload(self._on_load)
            pn.state.on_session_destroyed(lambda _: self.cancel())
        else:
            self.loaded.set()

    def submit(
        self,
        work: Work,
        *,
        on_result: Callable[[Any], None],
        on_error: Callable[[Exception], None],
        wait: bool = False,
    ) -> None:
        """Cancel the earlier work, of which nothing more is delivered, and start this.

        Args:
            work: yields results.
            on_result: called on the event loop with each of them.
            on_error: called on the event loop if the work raises.
            wait: do it all in the caller, even where there is an event loop.
        """
        self.cancel()
        turn = Turn(self._visitor_has_left)
        self._latest = turn
        in_caller = wait or self._call_on_loop is None
        deliver = partial(self._deliver, turn, in_caller)
        run = partial(
            self._run, work, turn, deliver=deliver, on_result=on_result, on_error=on_error
        )
        if in_caller:
            run()
        else:
            threading.Thread(target=run, daemon=True).start()

    def take_first(self) -> None:
        """Wait a moment for the first result, so that a quick one is sent as part of the page."""
        with suppress(Empty):
            callback = self._inbox.get(timeout=_QUIET_SECONDS)
            callback()

    def cancel(self) -> None:
        self._latest.cancelled.set()

    def _run(
        self,
        work: Work,
        turn: Turn,
        *,
        deliver: _Deliver,
        on_result: Callable[[Any], None],
        on_error: Callable[[Exception], None],
    ) -> None:
        with self._showing_progress(turn, deliver), self._one_at_a_time, turn:
            if turn.cancelled.is_set():
                return
            try:
                for result in work(turn):
                    deliver(on_result, result)
            except Cancelled:
                pass
            except Exception as error:
                deliver(on_error, error)

    @contextmanager
    def _showing_progress(self, turn: Turn, deliver: _Deliver) -> Iterator[None]:
        finished = threading.Event()

        def report() -> None:
            while not finished.wait(_QUIET_SECONDS):
                deliver(self._on_busy, turn.done)

        reporter = threading.Thread(target=report, daemon=True)
        reporter.start()
        try:
            yield
        finally:
            finished.set()
            reporter.join()
            deliver(self._on_busy, None)

    def _deliver(
        self, turn: Turn, in_caller: bool, callback: Callable[[Any], None], value: Any
    ) -> None:
        def unless_cancelled() -> None:
            if not turn.cancelled.is_set():
                callback(value)

        if in_caller:
            unless_cancelled()
        else:
            self._inbox.put(unless_cancelled)
            self._wake_loop()

    def _wake_loop(self) -> None:
        if self.loaded.is_set() and self._call_on_loop is not None:
            with suppress(RuntimeError):  # the loop has closed
                self._call_on_loop(self._empty_inbox)

    def _empty_inbox(self) -> None:
        while not self._inbox.empty():
            callback = self._inbox.get()
            callback()

    def _on_load(self) -> None:
        self.loaded.set()
        self._wake_loop()

    def _visitor_has_left(self) -> bool:
        """The server itself notices a closed tab only much later."""
        if self._session_context is None or not self.loaded.is_set():
            return False
        session = self._session_context.session
        return session is not None and session.connection_count == 0


def is_served() -> bool:
    """Whether this code runs for a visitor of a server, and not in a notebook or a script."""
    return pn.state.curdoc is not None and pn.state.curdoc.session_context is not None


def _event_loop_caller() -> Callable[[Callback], Any] | None:
    """How another thread gets a callback onto the loop that owns the page, if there is one."""
    try:
        loop = asyncio.get_running_loop()
    except RuntimeError:
        return None
    if not is_served():
        return loop.call_soon_threadsafe
    document = pn.state.curdoc
    return lambda callback: loop.call_soon_threadsafe(_call_in_session, document, callback)


def _call_in_session(document: Any, callback: Callback) -> None:
    """Only for the loop's own thread: while Panel holds events, it can lose another thread's."""
    with suppress(RuntimeError, AttributeError):  # the session has closed
        document.add_next_tick_callback(callback)
