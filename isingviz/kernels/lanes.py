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


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(name=f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), LANES))


def _call(builder: Any, name: str, *args: Any) -> Any:
    """One of LLVM's own functions of float lanes."""
    vector = args[0].type
    name = f"llvm.{name}.v{LANES}{vector.element.intrinsic_name}"
    return builder.call(
        cgutils.get_or_insert_function(builder.module, ir.FunctionType(vector, [vector] * len(args)), name), args
    )


def _as_lanes(context: Any, builder: Any, value: Any, source: Any, dtype: Any) -> Any:
    """Broadcast a number, or convert between integer and float lanes."""
    vector = context.get_value_type(Lanes(dtype))
    if not isinstance(source, Lanes):
        scalar = context.cast(builder, value, source, dtype)
        first = builder.insert_element(vector(ir.Undefined), scalar, ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))
    if source.dtype == dtype:
        return value
    if isinstance(dtype, types.Integer):
        return builder.fptosi(_call(builder, "rint", value), vector)
    return builder.sitofp(value, vector) if source.dtype.signed else builder.uitofp(value, vector)


def _address(context: Any, builder: Any, array_type: Any, array: Any, offset: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    vector = context.get_value_type(Lanes(array_type.dtype))
    return builder.bitcast(builder.gep(data, [offset]), vector.as_pointer())


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, *args), align=1)

    return (Lanes(array.dtype)(array, types.intp), generate) if array.layout == "C" else None


@intrinsic
def store(_: Any, array: Any, offset: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        converted = _as_lanes(context, builder, args[2], value, array.dtype)
        builder.store(converted, _address(context, builder, array, *args[:2]), align=1)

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
            mask, (builder.neg if isinstance(value.dtype, types.Integer) else builder.fneg)(args[1]), args[1]
        )

    return value(types.uint16, value), generate


def _define(operation: Any, emit: Any, *, compares: bool = False) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        lanes = left if isinstance(left, Lanes) else right

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            pairs = zip(args, signature.args, strict=True)
            return emit(builder, *(_as_lanes(context, builder, *pair, lanes.dtype) for pair in pairs))

        return (types.uint16 if compares else lanes)(left, right), generate

    def call(left: Any, right: Any) -> Any:
        return apply(left, right)

    @overload(operation)
    def _(left: Any, right: Any) -> Any:
        return call if isinstance(left, Lanes) or isinstance(right, Lanes) else None


def _by_kind(for_integers: Any, for_floats: Any) -> Any:
    return lambda builder, a, b: (for_integers if isinstance(a.type.element, ir.IntType) else for_floats)(builder, a, b)


_define(operator.add, _by_kind(ir.IRBuilder.add, ir.IRBuilder.fadd))
_define(operator.sub, _by_kind(ir.IRBuilder.sub, ir.IRBuilder.fsub))
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
_define(operator.and_, ir.IRBuilder.and_)
_define(operator.xor, ir.IRBuilder.xor)
_define(operator.lshift, ir.IRBuilder.shl)
_define(operator.rshift, ir.IRBuilder.lshr)
# A comparison gives one bit a lane, as `negate_where` takes them.
_define(operator.lt, lambda b, x, y: b.bitcast(b.fcmp_ordered("<", x, y), ir.IntType(LANES)), compares=True)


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
        rounded = _call(builder, "fmuladd", x, floats(1 / math.log(2)), floats(1.5 * 2**mantissa_bits))
        whole = builder.bitcast(rounded, integers)
        n = builder.sitofp(builder.trunc(whole, ir.VectorType(ir.IntType(16), LANES)), floats)
        remainder = _call(builder, "fmuladd", n, floats(-math.log(2)), x)
        result = floats(1 / math.factorial(degree))
        for power in reversed(range(degree)):
            result = _call(builder, "fmuladd", result, remainder, floats(1 / math.factorial(power)))
        scaled = builder.add(builder.bitcast(result, integers), builder.shl(whole, integers(mantissa_bits)))
        return builder.bitcast(scaled, floats)

    return value(value), generate


@register_jitable
def aligned(size: int, dtype: Any) -> np.ndarray:
    """An uninitialised array that starts on a cache line, so that no `load` straddles two."""
    spare = np.empty(size + LANES, dtype)
    start = (64 - np.int64(spare.ctypes.data) % 64) % 64 // spare.itemsize
    return spare[start : start + size]
