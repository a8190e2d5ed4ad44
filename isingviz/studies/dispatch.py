"""Where trials run: in the caller, on any executor or on a Dask cluster, with a checkpoint to resume from."""

import os
import threading
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from queue import Empty, SimpleQueue
from typing import Any

from isingviz.base.errors import InputError
from isingviz.base.job import Job
from isingviz.studies.checkpoint import Checkpoint
from isingviz.studies.trial import Outcome, Trial, run_trial

# Yields a trial, and is sent its outcome before it chooses the next.
Line = Generator[Trial, Any, None]


def dispatch(
    lines: Sequence[Line],
    executor: Any = None,
    checkpoint: str | os.PathLike[str] | None = None,
    cancel: threading.Event | None = None,
) -> Iterator[tuple[int, Trial, Outcome]]:
    """Run the lines side by side, yielding the number of a line with each trial that it has been told about.

    Args:
        executor: any `concurrent.futures` executor or a Dask client. Without one, trials run in the caller.
        checkpoint: a file that keeps each trial as it finishes, and spares those that it already holds.
    """
    if hasattr(executor, "get_executor"):
        executor = executor.get_executor(pure=False)
    if executor is not None and not hasattr(executor, "submit"):
        raise InputError("executor must be a concurrent.futures executor or a Dask client.")
    job, finished = Job(cancel=cancel), SimpleQueue[Future]()
    waiting = deque(
        (number, trial) for number, line in enumerate(lines) if (trial := next(line, None))
    )
    running: dict[Future, tuple[int, Trial]] = {}
    with closing(Checkpoint(checkpoint)) as saved:
        try:
            while waiting or running:
                job.check()
                if waiting:
                    number, trial = waiting.popleft()
                    outcome = saved.get(trial)
                    if outcome is None and executor is not None:
                        future = executor.submit(run_trial, trial)
                        running[future] = number, trial
                        future.add_done_callback(finished.put)
                        continue
                    outcome = outcome or saved.put(trial, run_trial(trial))
                else:
                    try:
                        future = finished.get(timeout=0.1)
                    except Empty:
                        continue
                    number, trial = running.pop(future)
                    outcome = saved.put(trial, future.result())
                try:
                    waiting.append((number, lines[number].send(outcome)))
                except StopIteration:
                    lines[number].close()
                yield number, trial, outcome
        finally:
            for future in running:
                future.cancel()


@contextmanager
def workers(scheduler: str | None = None, threads: int | None = None) -> Iterator[Any]:
    """An executor: the Dask cluster at the address `scheduler`, or else threads."""
    if scheduler is None:
        with ThreadPoolExecutor(Job(threads).threads) as executor:
            yield executor
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A cluster needs Dask: pip install 'isingviz[dask]'.") from None
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}: {error}") from None
    with client:
        yield client
