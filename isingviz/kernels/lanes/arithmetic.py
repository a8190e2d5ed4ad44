"""The operators on lanes, and the operations that have no operator.

The result has the type of the left side if that is lanes, and else of the right; the other side is
converted. `<`, `>>` and `smaller` read integers as unsigned.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

from isingviz.kernels.lanes.vectors import LANES, Lanes, emit_call, emit_conversion

_Emitter = Callable[[Any, Any, Any], Any]  # from a builder and two LLVM vectors to their result


def _define(operation: Callable[..., Any], emit: _Emitter, *, compares: bool = False) -> None:
    """Let kernels call `operation` on lanes. A comparison gives an integer, with a bit a lane."""

    @intrinsic
    def apply(_typing: Any, left: Any, right: Any) -> Any:
        lanes = left if isinstance(left, Lanes) else right
        result = types.Integer.from_bitwidth(lanes.count, signed=False) if compares else lanes

        def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
            first = emit_conversion(context, builder, args[0], source=left, target=lanes)
            second = emit_conversion(context, builder, args[1], source=right, target=lanes)
            return emit(builder, first, second)

        return result(left, right), generate

    def implementation(left: Any, right: Any) -> Any:
        return apply(left, right)

    @overload(operation)
    def choose(left: Any, right: Any) -> Any:
        return implementation if isinstance(left, Lanes) or isinstance(right, Lanes) else None


def _operation(emit: _Emitter) -> Callable[[Any, Any], Any]:
    """Turn an emitter into a function that kernels call with its last two arguments."""

    def operation(left: Any, right: Any) -> Any:
        raise TypeError("Lanes exist only inside kernels.")

    _define(operation, emit)
    return operation


def _holds_integers(vector: Any) -> bool:
    return isinstance(vector.type.element, ir.IntType)


def _by_kind(for_integers: _Emitter, for_floats: _Emitter) -> _Emitter:
    def emit(builder: Any, left: Any, right: Any) -> Any:
        chosen = for_integers if _holds_integers(left) else for_floats
        return chosen(builder, left, right)

    return emit


def _emit_less(builder: Any, left: Any, right: Any) -> Any:
    compare = builder.icmp_unsigned if _holds_integers(left) else builder.fcmp_ordered
    return builder.bitcast(compare("<", left, right), ir.IntType(left.type.count))


_define(operator.add, _by_kind(ir.IRBuilder.add, ir.IRBuilder.fadd))
_define(operator.sub, _by_kind(ir.IRBuilder.sub, ir.IRBuilder.fsub))
_define(operator.mul, _by_kind(ir.IRBuilder.mul, ir.IRBuilder.fmul))
_define(operator.truediv, ir.IRBuilder.fdiv)
_define(operator.and_, ir.IRBuilder.and_)
_define(operator.xor, ir.IRBuilder.xor)
_define(operator.lshift, ir.IRBuilder.shl)
_define(operator.rshift, ir.IRBuilder.lshr)
_define(operator.lt, _emit_less, compares=True)


@_operation
def times_fraction(builder: Any, left: Any, right: Any) -> Any:
    """left * right / 65,536, rounded down, of unsigned shorts."""
    wide = ir.VectorType(ir.IntType(32), left.type.count)
    product = builder.mul(builder.zext(left, wide), builder.zext(right, wide))
    high_half = builder.trunc(builder.lshr(product, wide(16)), left.type)
    # Without the fence, LLVM keeps a chain of these in 32 bits, at three times the cost.
    floats = ir.VectorType(ir.FloatType(), left.type.count // 2)  # the fence takes only floats
    fenced = emit_call(builder, "arithmetic.fence", builder.bitcast(high_half, floats))
    return builder.bitcast(fenced, left.type)


@_operation
def smaller(builder: Any, left: Any, right: Any) -> Any:
    """The minimum of unsigned integers."""
    return builder.select(builder.icmp_unsigned("<", left, right), left, right)


@_operation
def signed_shift(builder: Any, value: Any, n_bits: Any) -> Any:
    """`value >> n_bits`, keeping the sign."""
    return builder.ashr(value, n_bits)


@_operation
def with_sign_of(builder: Any, value: Any, sign: Any) -> Any:
    """Integers, negated where `sign` is negative. With itself for `sign`, the absolute value."""
    is_negative = builder.icmp_signed("<", sign, sign.type(0))
    return builder.select(is_negative, builder.neg(value), value)


@intrinsic
def negate_where(_typing: Any, bits: Any, value: Any) -> Any:
    """`value` with lane k negated where bit k is set. Bits above the lowest 16 are ignored."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        mask = builder.bitcast(args[0], ir.VectorType(ir.IntType(1), LANES))
        negate = builder.neg if _holds_integers(args[1]) else builder.fneg
        return builder.select(mask, negate(args[1]), args[1])

    return value(types.uint16, value), generate


@intrinsic
def interleave(_typing: Any, left: Any, right: Any) -> Any:
    """The lanes of both in turn, as two sets of lanes."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        order = [lane + LANES * side for lane in range(LANES) for side in (0, 1)]
        indices = ir.VectorType(ir.IntType(32), LANES)
        low = builder.shuffle_vector(*args, indices(order[:LANES]))
        high = builder.shuffle_vector(*args, indices(order[LANES:]))
        return context.make_tuple(builder, signature.return_type, [low, high])

    return types.UniTuple(left, 2)(left, right), generate


@intrinsic
def lowest_bit(_typing: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set, such as the first lane that passed a comparison."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        zero_is_undefined = ir.IntType(1)(False)
        return builder.cttz(args[0], zero_is_undefined)

    return types.int64(types.uint64), generate
