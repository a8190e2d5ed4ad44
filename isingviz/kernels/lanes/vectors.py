"""The type of lanes, and conversions to it."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 16  # as float32, one cache line
SHORTS = 64  # the lanes in a set of 16-bit integers


class Lanes(types.Type):
    """numba's type for `count` numbers of one `dtype`."""

    def __init__(self, dtype: Any, count: int = LANES) -> None:
        self.dtype = dtype
        self.count = count
        super().__init__(name=f"Lanes({dtype}, {count})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


@intrinsic
def lanes_like(_typing: Any, like: Any, value: Any) -> Any:
    """`value` as lanes of the number type of `like`, which is an array or lanes."""
    lanes = Lanes(like.dtype)

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return emit_conversion(context, builder, args[1], source=value, target=lanes)

    return lanes(like, value), generate


@intrinsic
def as_shorts(_typing: Any, number: Any) -> Any:
    """`number` in each of `SHORTS` lanes of int16."""
    shorts = Lanes(types.int16, SHORTS)

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return emit_conversion(context, builder, args[0], source=number, target=shorts)

    return shorts(number), generate


def emit_call(builder: Any, name: str, *args: Any) -> Any:
    """Call one of LLVM's own functions, whose arguments and result are lanes of one type."""
    vector = args[0].type
    full_name = f"llvm.{name}.v{vector.count}{vector.element.intrinsic_name}"
    function_type = ir.FunctionType(vector, [vector] * len(args))
    function = cgutils.get_or_insert_function(builder.module, function_type, full_name)
    return builder.call(function, args)


def emit_conversion(context: Any, builder: Any, value: Any, *, source: Any, target: Lanes) -> Any:
    """Broadcast a number, or convert lanes: between integers, or between integers and floats.

    Floats are rounded to the nearest integer.
    """
    vector = context.get_value_type(target)
    if not isinstance(source, Lanes):
        return _emit_broadcast(builder, context.cast(builder, value, source, target.dtype), vector)
    if source.dtype == target.dtype:
        return value
    if not isinstance(target.dtype, types.Integer):
        to_float = builder.sitofp if source.dtype.signed else builder.uitofp
        return to_float(value, vector)
    if not isinstance(source.dtype, types.Integer):
        return builder.fptosi(emit_call(builder, "rint", value), vector)
    resize = builder.sext if target.dtype.bitwidth > source.dtype.bitwidth else builder.trunc
    return resize(value, vector)


def _emit_broadcast(builder: Any, number: Any, vector: ir.VectorType) -> Any:
    index = ir.IntType(32)
    in_first_lane = builder.insert_element(vector(ir.Undefined), number, index(0))
    zeros = ir.VectorType(index, vector.count)(None)
    return builder.shuffle_vector(in_first_lane, in_first_lane, zeros)
