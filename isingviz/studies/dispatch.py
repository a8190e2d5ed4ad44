"""Where trials run: in the caller, on any executor or on a Dask cluster."""

import os
import threading
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from isingviz.base.errors import InputError
from isingviz.base.job import Job
from isingviz.studies.checkpoint import Checkpoint
from isingviz.studies.trial import Outcome, Trial, run_trial

# Yields a trial, and is sent its outcome before it chooses the next.
TrialSource = Generator[Trial, Outcome, None]
CheckpointPath = str | os.PathLike[str]

CANCEL_POLL_SECONDS = 0.1  # the longest that a wait for an executor goes without a look at `cancel`
_CONNECT_SECONDS = 10  # the longest wait for a Dask scheduler


class _Request(NamedTuple):
    source: TrialSource
    trial: Trial


def dispatch(
    sources: Sequence[TrialSource],
    *,
    executor: Any = None,
    checkpoint: CheckpointPath | None = None,
    cancel: threading.Event | None = None,
) -> Iterator[tuple[Trial, Outcome]]:
    """Run the sources side by side, yielding each trial once its source has had the outcome.

    Args:
        sources: each has one trial under way at a time.
        executor: a `concurrent.futures` executor or a Dask client. By default the caller works.
        checkpoint: a file that keeps each trial as it finishes, and spares those that it holds.
        cancel: once set, `Cancelled` is raised between trials.
    """
    pool = as_executor(executor)
    job = Job(cancel=cancel)
    with closing(Checkpoint(checkpoint)) as saved, closing(_TrialQueue(pool, saved)) as queue:
        for source in sources:
            queue.ask(source)
        while queue.has_work():
            job.check()
            finished = queue.step()
            if finished is not None:
                request, outcome = finished
                queue.ask(request.source, outcome)
                yield request.trial, outcome


class _TrialQueue:
    """The trials that wait, and those that run on the executor."""

    def __init__(self, executor: Executor | None, checkpoint: Checkpoint) -> None:
        self._executor = executor
        self._checkpoint = checkpoint
        self._waiting: deque[_Request] = deque()
        self._running: dict[Future[Outcome], _Request] = {}
        self._finished: SimpleQueue[Future[Outcome]] = SimpleQueue()

    def ask(self, source: TrialSource, last_outcome: Outcome | None = None) -> None:
        """Queue the source's next trial, if it has one."""
        try:
            trial = next(source) if last_outcome is None else source.send(last_outcome)
        except StopIteration:
            return
        self._waiting.append(_Request(source, trial))

    def has_work(self) -> bool:
        return bool(self._waiting or self._running)

    def step(self) -> tuple[_Request, Outcome] | None:
        """Start a trial, or else wait a moment for one. Gives the trial that ended, if any did."""
        return self._start_next() if self._waiting else self._collect_next()

    def close(self) -> None:
        for future in self._running:
            future.cancel()

    def _start_next(self) -> tuple[_Request, Outcome] | None:
        request = self._waiting.popleft()
        outcome = self._checkpoint.get(request.trial)
        if outcome is not None:
            return request, outcome
        if self._executor is None:
            return self._saved(request, run_trial(request.trial))
        future = self._executor.submit(run_trial, request.trial)
        self._running[future] = request
        future.add_done_callback(self._finished.put)
        return None

    def _collect_next(self) -> tuple[_Request, Outcome] | None:
        try:
            future = self._finished.get(timeout=CANCEL_POLL_SECONDS)
        except Empty:
            return None
        return self._saved(self._running.pop(future), future.result())

    def _saved(self, request: _Request, outcome: Outcome) -> tuple[_Request, Outcome]:
        self._checkpoint.put(request.trial, outcome)
        return request, outcome


def as_executor(executor: Any) -> Executor | None:
    """What the user gave as `executor`, with a Dask client turned into an ordinary one."""
    if hasattr(executor, "get_executor"):
        return executor.get_executor(pure=False)
    if executor is not None and not hasattr(executor, "submit"):
        raise InputError("executor must be a concurrent.futures executor or a Dask client.")
    return executor


@contextmanager
def workers(scheduler: str | None = None, threads: int | None = None) -> Iterator[Any]:
    """An executor: the Dask cluster at the address `scheduler`, or else so many `threads`."""
    if scheduler is None:
        with ThreadPoolExecutor(Job(threads).threads) as executor:
            yield executor
    else:
        with _dask_client(scheduler) as client:
            yield client


def _dask_client(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A cluster needs Dask: pip install 'isingviz[dask]'.") from None
    try:
        return Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}: {error}") from None
