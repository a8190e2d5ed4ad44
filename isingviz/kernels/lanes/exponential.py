"""The exponential of lanes, since numba's own does not vectorise."""

import math
from typing import Any, NamedTuple

from llvmlite import ir
from numba.extending import intrinsic

from isingviz.kernels.lanes.vectors import LANES, emit_call


class _FloatFormat(NamedTuple):
    mantissa_bits: int
    degree: int  # of the Taylor polynomial whose error within +-ln(2) / 2 is about one rounding
    max_argument: float  # well short of overflow, so that sums of the results stay finite


_FORMAT_OF_WIDTH = {32: _FloatFormat(23, 6, 50.0), 64: _FloatFormat(52, 12, 500.0)}


@intrinsic
def exp(_typing: Any, value: Any) -> Any:
    """exp(x) = 2^n exp(x - n ln 2), for the n nearest to x / ln 2. Extreme x are clipped first."""
    width = value.dtype.bitwidth
    mantissa_bits, degree, max_argument = _FORMAT_OF_WIDTH[width]

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        floats = args[0].type
        integers = ir.VectorType(ir.IntType(width), LANES)
        shorts = ir.VectorType(ir.IntType(16), LANES)
        x = _emit_clip(builder, args[0], max_argument)
        # Adding this rounds to a whole number, and leaves it in the lowest bits.
        rounder = floats(1.5 * 2**mantissa_bits)
        rounded = emit_call(builder, "fmuladd", x, floats(1 / math.log(2)), rounder)
        n_as_bits = builder.bitcast(rounded, integers)
        n = builder.sitofp(builder.trunc(n_as_bits, shorts), floats)
        remainder = emit_call(builder, "fmuladd", n, floats(-math.log(2)), x)
        unscaled = builder.bitcast(_emit_taylor(builder, remainder, degree), integers)
        # Adding n to the exponent's bits multiplies by 2^n.
        scaled = builder.add(unscaled, builder.shl(n_as_bits, integers(mantissa_bits)))
        return builder.bitcast(scaled, floats)

    return value(value), generate


def _emit_clip(builder: Any, x: Any, limit: float) -> Any:
    highest = x.type(limit)
    lowest = x.type(-limit)
    x = builder.select(builder.fcmp_ordered("<", x, highest), x, highest)
    return builder.select(builder.fcmp_ordered(">", x, lowest), x, lowest)


def _emit_taylor(builder: Any, x: Any, degree: int) -> Any:
    """The sum of x^k / k! up to k = `degree`, by Horner's rule."""
    total = x.type(1 / math.factorial(degree))
    for power in reversed(range(degree)):
        total = emit_call(builder, "fmuladd", total, x, x.type(1 / math.factorial(power)))
    return total
