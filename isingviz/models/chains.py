"""Mastromatteo's periodic chain: every term within a window, repeated around a ring."""

import numpy as np

from isingviz.base.errors import InputError, require_count
from isingviz.base.seeds import Seed, generator
from isingviz.core.model import Model
from isingviz.core.terms import MAX_MODEL_SPINS, sorted_members
from isingviz.models.layouts import ring_layout
from isingviz.models.values import Values, checked_beta, draw

MAX_REACH = 12
MAX_TERMS = 20_000_000


def chain(
    n_spins: int,
    reach: int = 2,
    period: int = 1,
    *,
    couplings: Values = (0.0, 0.3),
    fields: Values | None = None,
    glass: bool = False,
    order: int | None = None,
    beta: float = 1.0,
    seed: Seed = None,
) -> Model:
    """A ring with a term for every set of spins within `reach` neighbours, repeating every `period` spins.

    Terms that a shift by `period` maps onto each other share one parameter (`Model.ties`). `fields` default
    to the same range as `couplings`; `glass` gives each parameter a random sign; `order` leaves out terms of
    more spins than that.
    """
    n_spins = require_count("n_spins", n_spins, most=MAX_MODEL_SPINS)
    reach = require_count("reach", reach, most=MAX_REACH)
    period = require_count("period", period)
    order = reach if order is None else require_count("order", order)
    if period > reach:
        raise InputError(f"period ({period}) may not exceed reach ({reach}).")
    if n_spins % period:
        raise InputError(
            f"The number of spins ({n_spins}) must be a multiple of the period ({period})."
        )
    if n_spins < 2 * reach - 1:
        raise InputError(
            f"A chain of reach {reach} needs at least {2 * reach - 1} spins, or its terms coincide."
        )
    masks = [mask for mask in cell_masks(reach, period) if mask.bit_count() <= order]
    n_cells = n_spins // period
    require_count("The number of terms", len(masks) * n_cells, most=MAX_TERMS)

    rng = generator(seed)
    parameters = draw("couplings", couplings, len(masks), rng)
    if glass:
        parameters *= rng.choice([-1, 1], len(masks))
    if fields is not None:
        parameters[[mask.bit_count() == 1 for mask in masks]] = draw("fields", fields, period, rng)

    ties = np.tile(np.arange(len(masks)), n_cells)
    values = checked_beta(beta) * parameters[ties]
    return Model.from_members(
        repeated(masks, period, n_spins), values, n_spins, ties=ties, layout=ring_layout(n_spins)
    )


def cell_masks(reach: int, period: int) -> list[int]:
    """The terms of one cell, as bits over a window. A term belongs to the cell that holds its first spin."""
    return [mask for mask in range(1, 2**reach) if mask % 2**period]


def repeated(masks: list[int], period: int, n_spins: int) -> np.ndarray:
    """The `members` of these terms in every cell of a ring, cell by cell."""
    offsets = np.full((len(masks), max(2, *map(int.bit_count, masks))), -1)
    for row, mask in zip(offsets, masks, strict=True):
        row[: mask.bit_count()] = [bit for bit in range(mask.bit_length()) if mask >> bit & 1]
    shifted = (offsets + np.arange(0, n_spins, period)[:, None, None]) % n_spins
    return sorted_members(np.where(offsets < 0, -1, shifted)).reshape(-1, offsets.shape[1])
