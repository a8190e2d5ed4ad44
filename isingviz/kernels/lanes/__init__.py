"""Sixteen numbers as one value in a kernel, which LLVM maps onto the processor's vector registers.

numba vectorises only long flat loops. The hot loops here are short and look values up in tables, so
they say it themselves: `load` and `store` move lanes, and the usual operators work on them, with
plain numbers broadcast. Arrays must be C-contiguous, offsets are flat, and nothing checks bounds.

The functions are numba intrinsics. Each is given the types of its arguments, after a typing context
that callers do not pass, and returns a signature and a function that generates the LLVM code.
"""

from isingviz.kernels.lanes.arithmetic import (
    interleave,
    lowest_bit,
    negate_where,
    signed_shift,
    smaller,
    times_fraction,
    with_sign_of,
)
from isingviz.kernels.lanes.exponential import exp
from isingviz.kernels.lanes.memory import aligned, load, load_shorts, store
from isingviz.kernels.lanes.vectors import LANES, SHORTS, as_shorts, lanes_like

__all__ = [
    "LANES",
    "SHORTS",
    "aligned",
    "as_shorts",
    "exp",
    "interleave",
    "lanes_like",
    "load",
    "load_shorts",
    "lowest_bit",
    "negate_where",
    "signed_shift",
    "smaller",
    "store",
    "times_fraction",
    "with_sign_of",
]
