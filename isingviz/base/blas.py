"""Holding BLAS to one thread.

numpy and scipy each bring a pool of BLAS threads. On the many small products of a fit they fight each other and
`Job`'s threads, and take up to thirty times longer.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import scipy.linalg  # noqa: F401  (the controller sees only libraries that are loaded)
from threadpoolctl import ThreadpoolController

_controller = ThreadpoolController().select(user_api="blas")
_lock, _limit = threading.Lock(), ExitStack()
_users = 0


@contextmanager
def serial_blas() -> Iterator[None]:
    """The setting belongs to the process, so the last of several overlapping users restores it."""
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_controller.limit(limits=1))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()
