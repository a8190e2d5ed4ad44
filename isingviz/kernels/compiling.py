"""How kernels are compiled, and how their cache is kept true.

numba notices an edit only in a kernel's own file, though the machine code also holds helpers and
constants from other files. So each cache folder is stamped with a digest of all the kernels'
sources, and is emptied when that changes.
"""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import register_jitable

_ARITHMETIC = {
    # No "nnan" or "ninf": an infinite penalty is how a coupling is held at zero.
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
    "error_model": "numpy",  # a division by zero gives infinity or NaN, and does not raise
}
_STAMP_NAME = "kernel-sources.sha256"
_CACHE_FILES = "*.nb[ic]"  # numba's indexes, and the machine code that they list


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile `function` on first use."""
    return _jit(function, inline="never")


def shared_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel with floating-point sums that other kernels call too.

    It is copied into them, since if it were linked it would round differently once cached.
    """
    return _jit(function, inline="always")


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """A helper that becomes part of each kernel that calls it.

    It counts no references, so it can neither make an array nor return one.
    """
    return register_jitable(forceinline=True, _nrt=False, **_ARITHMETIC)(function)


def is_compiling() -> bool:
    """Whether another thread is compiling a kernel, or loading one."""
    if not global_compiler_lock._lock.acquire(blocking=False):
        return True
    global_compiler_lock._lock.release()
    return False


def _jit(function: Callable[..., Any], inline: str) -> Callable[..., Any]:
    """With a cache if one can be kept; otherwise each process compiles for itself."""
    if numba.config.DISABLE_JIT:
        return function
    options = {"nogil": True, "inline": inline, **_ARITHMETIC}
    try:
        cached = numba.njit(function, cache=True, **options)
        _drop_stale_caches(Path(cached.stats.cache_path))
    except (RuntimeError, OSError):  # numba found no folder to write in, or we cannot clear it
        return numba.njit(function, **options)
    return cached


@cache
def _drop_stale_caches(folder: Path) -> None:
    """Delete the folder's machine code, unless it was compiled from the present sources."""
    stamp = folder / _STAMP_NAME
    if stamp.exists() and stamp.read_bytes() == _digest_of_sources():
        return
    for path in [*folder.glob(_CACHE_FILES), stamp]:
        path.unlink(missing_ok=True)
    stamp.write_bytes(_digest_of_sources())


@cache
def _digest_of_sources() -> bytes:
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest().encode()
