"""Reading in another process, which is watched for its memory and time.

On a damaged file a compiled library may crash, hang, or take memory without bound. That must not
end a notebook or the app's server. The process is kept for the next file, since it is slow to
start. What is pickled here is our own request and reply, never the file.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from isingviz.base.errors import InputError

# Generous for an honest file: deflate packs by at most 1,032 to 1, and a reader may make a copy.
_BASE_BYTES = 2**30
_BYTES_PER_FILE_BYTE = 2000
_SHARE_OF_FREE_MEMORY = 0.8
_BASE_SECONDS = 60.0
_SECONDS_PER_FILE_BYTE = 3e-5  # for R's text, which is unpacked and parsed in Python
_SECONDS_BETWEEN_LOOKS = 0.02
_PROGRAM = f"from {__name__} import serve; serve()"

_idle: list["subprocess.Popen[bytes]"] = []


def run_apart(read: Callable[..., Any], path: Path, *arguments: Any) -> Any:
    """What `read(path, *arguments)` gives or raises, or an error that says why it gave nothing."""
    process = _ready_process()
    watch = _Watch(process, path.stat().st_size)
    watch.start()
    reply = None
    try:
        with suppress(EOFError, OSError, pickle.UnpicklingError):  # the process has ended
            reply = _exchange(process, (read, path.absolute(), *arguments))
    finally:
        watch.stop()
        # One that has grown may keep its memory, which would count against the next file.
        if reply is None or watch.has_killed or _idle or watch.peak_bytes > _BASE_BYTES / 2:
            _end(process)
        else:
            _idle.append(process)
    if reply is None:
        raise InputError(f"{path.name} is damaged or too large: its reader {watch.verdict}.")
    if isinstance(reply, Exception):
        raise reply
    return reply


def serve() -> None:
    """Answer requests until the process that sends them has ended."""
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a library may print
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        read, *arguments = pickle.load(sys.stdin.buffer)
        try:
            reply = read(*arguments)
        except Exception as error:
            reply = error
        pickle.dump(reply, replies, pickle.HIGHEST_PROTOCOL)
        replies.flush()
        del reply


class _Watch(threading.Thread):
    """Kills the process once it takes more than a file of this size could need."""

    def __init__(self, process: "subprocess.Popen[bytes]", n_bytes: int) -> None:
        import psutil

        super().__init__(daemon=True)
        self._process = process
        self._is_over = threading.Event()
        self._most_bytes = min(
            _BASE_BYTES + _BYTES_PER_FILE_BYTE * n_bytes,
            max(_BASE_BYTES, _SHARE_OF_FREE_MEMORY * psutil.virtual_memory().available),
        )
        self._most_seconds = _BASE_SECONDS + _SECONDS_PER_FILE_BYTE * n_bytes
        self.verdict = "crashed"
        self.has_killed = False
        self.peak_bytes = 0

    def run(self) -> None:
        import psutil

        deadline = time.monotonic() + self._most_seconds
        with suppress(psutil.Error):  # the process has ended by itself
            while not self._is_over.wait(_SECONDS_BETWEEN_LOOKS):
                # On Windows, a virtual environment's Python runs as the child of a launcher.
                launched = psutil.Process(self._process.pid)
                family = [launched, *launched.children()] if os.name == "nt" else [launched]
                n_bytes = sum(member.memory_info().rss for member in family)
                self.peak_bytes = max(self.peak_bytes, n_bytes)
                if n_bytes > self._most_bytes:
                    self.verdict = f"was stopped at {self._most_bytes / 2**30:.1f} GiB of memory"
                elif time.monotonic() > deadline:
                    self.verdict = f"was stopped after {self._most_seconds:.0f} s"
                else:
                    continue
                self.has_killed = True
                self._process.kill()
                return

    def stop(self) -> None:
        self._is_over.set()
        self.join()


def _ready_process() -> "subprocess.Popen[bytes]":
    with suppress(IndexError):  # none is idle
        process = _idle.pop()
        if process.poll() is None:
            return process
        _end(process)
    # multiprocessing would run the user's script again, or fork a process that has threads.
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _PROGRAM],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
    )


def _exchange(process: Any, request: tuple[Any, ...]) -> Any:
    pickle.dump(request, process.stdin)
    process.stdin.flush()
    return pickle.load(process.stdout)


def _end(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), process:  # which closes its pipes, and waits
        process.kill()


@atexit.register
def _end_idle() -> None:
    while _idle:
        _end(_idle.pop())


if hasattr(os, "register_at_fork"):  # a forked copy must not write to its parent's pipes
    os.register_at_fork(after_in_child=_idle.clear)
