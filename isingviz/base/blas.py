"""Holding BLAS to one thread.

numpy and scipy each bring a pool of BLAS threads. On the many small products of a fit they fight
each other and `Job`'s threads, and take up to thirty times longer.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import scipy.linalg  # noqa: F401  (the controller sees only libraries that are loaded)
from threadpoolctl import ThreadpoolController

_controller = ThreadpoolController().select(user_api="blas")
_lock = threading.Lock()
_limit = ExitStack()
_n_users = 0


@contextmanager
def serial_blas() -> Iterator[None]:
    """The setting belongs to the process, so the last of several overlapping users restores it."""
    global _n_users
    with _lock:
        if not _n_users:
            _limit.enter_context(_controller.limit(limits=1))
        _n_users += 1
    try:
        yield
    finally:
        with _lock:
            _n_users -= 1
            if not _n_users:
                _limit.close()
