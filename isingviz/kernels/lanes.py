"""Sixteen numbers as one value in a kernel, which LLVM maps onto the processor's vector registers.

numba vectorises only long flat loops. The hot loops here are short and look values up in tables, so
they say it themselves: `load` and `store` move lanes, and the usual operators work on them, with plain
numbers broadcast. Arrays must be C-contiguous, offsets are flat, and nothing checks bounds.
"""

import math
import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_jitable, register_model

LANES = 16
SHORTS = 64  # lanes of 16-bit integers


class Lanes(types.Type):
    def __init__(self, dtype: Any, count: int = LANES) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(name=f"Lanes({dtype}, {count})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(
            manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), lanes.count)
        )


def _call(builder: Any, name: str, *args: Any) -> Any:
    """One of LLVM's own functions of lanes."""
    vector = args[0].type
    name = f"llvm.{name}.v{vector.count}{vector.element.intrinsic_name}"
    return builder.call(
        cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(vector, [vector] * len(args)), name
        ),
        args,
    )


def _as_lanes(
    context: Any, builder: Any, value: Any, source: Any, dtype: Any, count: int = LANES
) -> Any:
    """Broadcast a number, or convert lanes to another number type."""
    vector = context.get_value_type(Lanes(dtype, count))
    if not isinstance(source, Lanes):
        scalar = context.cast(builder, value, source, dtype)
        first = builder.insert_element(vector(ir.Undefined), scalar, ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), count)(None))
    if source.dtype == dtype:
        return value
    if isinstance(dtype, types.Integer) and isinstance(source.dtype, types.Integer):
        return (builder.sext if dtype.bitwidth > source.dtype.bitwidth else builder.trunc)(
            value, vector
        )
    if isinstance(dtype, types.Integer):
        return builder.fptosi(_call(builder, "rint", value), vector)
    return builder.sitofp(value, vector) if source.dtype.signed else builder.uitofp(value, vector)


def _address(
    context: Any, builder: Any, array_type: Any, array: Any, offset: Any, count: int = LANES
) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    vector = context.get_value_type(Lanes(array_type.dtype, count))
    return builder.bitcast(builder.gep(data, [offset]), vector.as_pointer())


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, *args), align=1)

    return (Lanes(array.dtype)(array, types.intp), generate) if array.layout == "C" else None


@intrinsic
def load_shorts(_: Any, array: Any, offset: Any) -> Any:
    """`SHORTS` lanes of int16: widened from int8, or the bits of a wider type."""
    shorts = Lanes(types.int16, SHORTS)

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        count = min(SHORTS, SHORTS * 16 // array.dtype.bitwidth)
        value = builder.load(_address(context, builder, array, args[0], args[1], count), align=1)
        return (builder.sext if array.dtype.bitwidth == 8 else builder.bitcast)(
            value, context.get_value_type(shorts)
        )

    return (shorts(array, types.intp), generate) if array.layout == "C" else None


@intrinsic
def store(_: Any, array: Any, offset: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        count = value.count if isinstance(value, Lanes) else LANES
        converted = _as_lanes(context, builder, args[2], value, array.dtype, count)
        builder.store(
            converted, _address(context, builder, array, args[0], args[1], count), align=1
        )

    return (types.void(array, types.intp, value), generate) if array.layout == "C" else None


@intrinsic
def lanes_like(_: Any, like: Any, value: Any) -> Any:
    """`value` as lanes of the number type of `like`, an array or lanes."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return _as_lanes(context, builder, args[1], value, like.dtype)

    return Lanes(like.dtype)(like, value), generate


@intrinsic
def negate_where(_: Any, bits: Any, value: Any) -> Any:
    """`value` with lane k negated where bit k is set."""

    def generate(_context: Any, builder: Any, _: Any, args: Any) -> Any:
        mask = builder.bitcast(args[0], ir.VectorType(ir.IntType(1), LANES))
        return builder.select(
            mask,
            (builder.neg if isinstance(value.dtype, types.Integer) else builder.fneg)(args[1]),
            args[1],
        )

    return value(types.uint16, value), generate


def _define(operation: Any, emit: Any, *, compares: bool = False) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        lanes = left if isinstance(left, Lanes) else right

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            pairs = zip(args, signature.args, strict=True)
            return emit(
                builder,
                *(_as_lanes(context, builder, *pair, lanes.dtype, lanes.count) for pair in pairs),
            )

        return (types.Integer.from_bitwidth(lanes.count, signed=False) if compares else lanes)(
            left, right
        ), generate

    def call(left: Any, right: Any) -> Any:
        return apply(left, right)

    @overload(operation)
    def _(left: Any, right: Any) -> Any:
        return call if isinstance(left, Lanes) or isinstance(right, Lanes) else None


def _by_kind(for_integers: Any, for_floats: Any) -> Any:
    return lambda builder, a, b: (
        for_integers if isinstance(a.type.element, ir.IntType) else for_floats
    )(builder, a, b)


_define(operator.add, _by_kind(ir.IRBuilder.add, ir.IRBuilder.fadd))
_define(operator.sub, _by_kind(ir.IRBuilder.sub, ir.IRBuilder.fsub))
_define(operator.mul, _by_kind(ir.IRBuilder.mul, ir.IRBuilder.fmul))
_define(operator.truediv, ir.IRBuilder.fdiv)
_define(operator.and_, ir.IRBuilder.and_)
_define(operator.xor, ir.IRBuilder.xor)
_define(operator.lshift, ir.IRBuilder.shl)
_define(operator.rshift, ir.IRBuilder.lshr)
# A comparison gives one bit a lane, as `negate_where` takes them.
_less = _by_kind(
    lambda b, x, y: b.icmp_unsigned("<", x, y), lambda b, x, y: b.fcmp_ordered("<", x, y)
)
_define(
    operator.lt, lambda b, x, y: b.bitcast(_less(b, x, y), ir.IntType(x.type.count)), compares=True
)


def _named(emit: Any) -> Any:
    """An operation on integer lanes that has no operator."""

    def operation(left: Any, right: Any) -> Any:
        raise TypeError("Lanes exist only inside kernels.")

    _define(operation, emit)
    return operation


def _high_product(builder: Any, left: Any, right: Any) -> Any:
    wide, floats = (
        ir.VectorType(ir.IntType(32), left.type.count),
        ir.VectorType(ir.FloatType(), left.type.count // 2),
    )
    high = builder.lshr(builder.mul(builder.zext(left, wide), builder.zext(right, wide)), wide(16))
    # Without the fence, LLVM keeps a chain of these in 32 bits, at three times the cost.
    fenced = _call(
        builder, "arithmetic.fence", builder.bitcast(builder.trunc(high, left.type), floats)
    )
    return builder.bitcast(fenced, left.type)


times_fraction = _named(_high_product)  # of unsigned shorts, each standing for itself over 65,536
smaller = _named(lambda b, x, y: b.select(b.icmp_unsigned("<", x, y), x, y))
signed_shift = _named(ir.IRBuilder.ashr)
with_sign_of = _named(lambda b, x, y: b.select(b.icmp_signed("<", y, y.type(0)), b.neg(x), x))


@intrinsic
def interleave(_: Any, left: Any, right: Any) -> Any:
    """The lanes of both in turn, as two sets of lanes."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        order = [lane + LANES * side for lane in range(LANES) for side in (0, 1)]
        masks = (
            ir.VectorType(ir.IntType(32), LANES)(half) for half in (order[:LANES], order[LANES:])
        )
        return context.make_tuple(
            builder, signature.return_type, [builder.shuffle_vector(*args, m) for m in masks]
        )

    return types.UniTuple(left, 2)(left, right), generate


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set."""
    return types.int64(types.uint64), lambda _c, builder, _s, args: builder.cttz(
        args[0], ir.IntType(1)(0)
    )


@intrinsic
def exp(_: Any, value: Any) -> Any:
    """exp(x) = 2^n exp(x - n ln 2) by a Taylor polynomial, with x clipped so that sums stay finite."""
    width = value.dtype.bitwidth
    mantissa_bits, degree, limit = {32: (23, 6, 50.0), 64: (52, 12, 500.0)}[width]

    def generate(_context: Any, builder: Any, _: Any, args: Any) -> Any:
        x = args[0]
        floats, integers = x.type, ir.VectorType(ir.IntType(width), LANES)

        x = builder.select(builder.fcmp_ordered("<", x, floats(limit)), x, floats(limit))
        x = builder.select(builder.fcmp_ordered(">", x, floats(-limit)), x, floats(-limit))
        # Adding 1.5 * 2^mantissa_bits rounds to a whole number, and leaves it in the lowest bits.
        rounded = _call(
            builder, "fmuladd", x, floats(1 / math.log(2)), floats(1.5 * 2**mantissa_bits)
        )
        whole = builder.bitcast(rounded, integers)
        n = builder.sitofp(builder.trunc(whole, ir.VectorType(ir.IntType(16), LANES)), floats)
        remainder = _call(builder, "fmuladd", n, floats(-math.log(2)), x)
        result = floats(1 / math.factorial(degree))
        for power in reversed(range(degree)):
            result = _call(builder, "fmuladd", result, remainder, floats(1 / math.factorial(power)))
        scaled = builder.add(
            builder.bitcast(result, integers), builder.shl(whole, integers(mantissa_bits))
        )
        return builder.bitcast(scaled, floats)

    return value(value), generate


@register_jitable
def aligned(size: int, dtype: Any) -> np.ndarray:
    """An uninitialised array that starts on a cache line, so that no `load` straddles two."""
    spare = np.empty(size + 64, dtype)
    start = (64 - np.int64(spare.ctypes.data) % 64) % 64 // spare.itemsize
    return spare[start : start + size]
