"""All numba code: arrays in, arrays out; serial, free of the GIL and cached on disk."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import register_jitable

# No "nnan" or "ninf": an infinite penalty is how a coupling is held at zero.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile `function` on first use."""
    return numba.njit(cache=True, nogil=True, fastmath=_FAST_MATH, error_model="numpy")(function)


def shared_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel that others call too. Linked instead of inlined, it would round differently once cached."""
    return numba.njit(
        cache=True, nogil=True, fastmath=_FAST_MATH, error_model="numpy", inline="always"
    )(function)


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """A helper that becomes part of each kernel that calls it."""
    return register_jitable(forceinline=True, fastmath=_FAST_MATH, error_model="numpy", _nrt=False)(
        function
    )


def is_compiling() -> bool:
    """Whether another thread is compiling a kernel, or loading one."""
    if not global_compiler_lock._lock.acquire(blocking=False):
        return True
    global_compiler_lock._lock.release()
    return False


def _drop_stale_caches() -> None:
    """numba notices an edit only in a kernel's own file, but every kernel inlines `lanes`."""
    folder = Path(__file__).parent
    edited = (folder / "lanes.py").stat().st_mtime
    for index in folder.glob("__pycache__/*.nbi"):
        if index.stat().st_mtime < edited:
            index.unlink(missing_ok=True)


_drop_stale_caches()
