"""A model's terms listed by spin, in full precision and in 16 bits, as the kernels take them."""

import numpy as np

from isingviz.core.model import Model
from isingviz.kernels.chains.fields import (
    FIELD_UNIT,
    MAX_INT16,
    MAX_UINT16,
    ROUGH_TANH_ERROR,
    TANH_UNIT,
    Neighbours,
)

_MAX_SHIFT = 15  # the most by which 16 bits can be shifted
_MAX_ROUNDING_ROOM = 16_000  # about half of the range


def neighbours_of(model: Model) -> Neighbours:
    """An entry for each spin of each coupling, sorted by that spin, which is the entry's owner."""
    is_entry = (model.members >= 0) & (model.orders > 1)[:, None]
    terms, slots = np.nonzero(is_entry)
    by_owner = np.argsort(model.members[terms, slots], kind="stable")
    terms = terms[by_owner]
    slots = slots[by_owner]
    owners = model.members[terms, slots]

    columns = np.arange(max(model.order, 2) - 1)
    other_slots = columns + (columns >= slots[:, None])  # all but the owner's
    fields = model.h.copy()
    values = model.values[terms]
    rough_fields, rough_values, shifts, margins = _in_sixteen_bits(fields, values, owners)
    return Neighbours(
        fields=fields,
        start=np.searchsorted(owners, np.arange(model.n_spins + 1)),
        others=model.members[terms[:, None], other_slots].astype(np.int32),
        values=values,
        rough_fields=rough_fields,
        rough_values=rough_values,
        shifts=shifts,
        margins=margins,
    )


def _in_sixteen_bits(
    fields: np.ndarray, values: np.ndarray, owners: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The `rough_fields`, `rough_values`, `shifts` and `margins` of `Neighbours`."""
    n_spins = len(fields)

    def largest_sum(by_spin: np.ndarray, by_entry: np.ndarray) -> np.ndarray:
        """How large each spin's local field can get, if it is made of these parts."""
        return np.abs(by_spin) + np.bincount(owners, np.abs(by_entry), n_spins)

    # Each spin gets the finest unit in which its local field fits, with room to round each entry.
    rounding_room = np.minimum(np.bincount(owners, minlength=n_spins), _MAX_ROUNDING_ROOM)
    capacity = (MAX_INT16 - rounding_room) * FIELD_UNIT
    excess = np.clip(largest_sum(fields, values) / capacity, 1, 2**_MAX_SHIFT)
    shifts = np.ceil(np.log2(excess)).astype(np.int16)
    units = FIELD_UNIT * 2.0**shifts
    rough_fields = np.round(fields / units)
    rough_values = np.round(values / units[owners])

    # The tanh is off by no more than its argument, which loses two more units when scaled by beta.
    rounding = largest_sum(fields - rough_fields * units, values - rough_values * units[owners])
    field_error = rounding + 2 * units
    # The last unit is for the bits of the uniform number that the rough comparison leaves out.
    margins = np.ceil(field_error / TANH_UNIT) + ROUGH_TANH_ERROR + 1
    # A spin whose field could overflow even so is always redrawn in full precision.
    margins[largest_sum(rough_fields, rough_values) > MAX_INT16] = MAX_UINT16
    margins = np.minimum(margins, MAX_UINT16).astype(np.uint16)
    return _as_int16(rough_fields), _as_int16(rough_values), shifts, margins


def _as_int16(whole_numbers: np.ndarray) -> np.ndarray:
    return np.clip(whole_numbers, -MAX_INT16, MAX_INT16).astype(np.int16)
