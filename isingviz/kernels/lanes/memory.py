"""Moving lanes from and to arrays. An array that is not C-contiguous fails to compile."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic, register_jitable

from isingviz.kernels.lanes.vectors import LANES, SHORTS, Lanes, emit_conversion

_CACHE_LINE_BYTES = 64


@intrinsic
def load(_typing: Any, array: Any, offset: Any) -> Any:
    """The `LANES` numbers of `array` from `offset` on."""
    if array.layout != "C":
        return None

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _emit_address(context, builder, signature=signature, args=args, count=LANES)
        return builder.load(address, align=1)

    return Lanes(array.dtype)(array, types.intp), generate


@intrinsic
def load_shorts(_typing: Any, array: Any, offset: Any) -> Any:
    """`SHORTS` lanes of int16 from `offset` on: widened from int8, or the bits of a wider type."""
    if array.layout != "C":
        return None
    shorts = Lanes(types.int16, SHORTS)
    is_widened = array.dtype.bitwidth == 8
    count = SHORTS if is_widened else SHORTS * 16 // array.dtype.bitwidth

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _emit_address(context, builder, signature=signature, args=args, count=count)
        convert = builder.sext if is_widened else builder.bitcast
        return convert(builder.load(address, align=1), context.get_value_type(shorts))

    return shorts(array, types.intp), generate


@intrinsic
def store(_typing: Any, array: Any, offset: Any, value: Any) -> Any:
    """Write lanes, or a number `LANES` times, from `offset` on, converted to the array's type."""
    if array.layout != "C":
        return None
    count = value.count if isinstance(value, Lanes) else LANES
    stored = Lanes(array.dtype, count)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        converted = emit_conversion(context, builder, args[2], source=value, target=stored)
        address = _emit_address(context, builder, signature=signature, args=args, count=count)
        builder.store(converted, address, align=1)

    return types.void(array, types.intp, value), generate


@register_jitable
def aligned(size: int, dtype: Any) -> np.ndarray:
    """An uninitialised array that starts on a cache line, so that no `load` straddles two."""
    spare = np.empty(size + _CACHE_LINE_BYTES, dtype)
    bytes_to_next_line = -np.int64(spare.ctypes.data) % _CACHE_LINE_BYTES
    start = bytes_to_next_line // spare.itemsize
    return spare[start : start + size]


def _emit_address(context: Any, builder: Any, *, signature: Any, args: Any, count: int) -> Any:
    """A pointer to `count` lanes, for a call whose first arguments are an array and an offset."""
    array_type = signature.args[0]
    array, offset = args[:2]
    data = context.make_array(array_type)(context, builder, array).data
    vector = context.get_value_type(Lanes(array_type.dtype, count))
    return builder.bitcast(builder.gep(data, [offset]), vector.as_pointer())
