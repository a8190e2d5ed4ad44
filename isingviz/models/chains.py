"""Mastromatteo's periodic chain: every term within a window, repeated around a ring.

The ring is made of cells of `period` spins. A term belongs to the cell that holds its first spin,
and is written as a bit mask over the window of `reach` spins that starts at that cell.
"""

import numpy as np

from isingviz.base.errors import InputError, require_count
from isingviz.base.seeds import Seed, generator
from isingviz.core.model import Model
from isingviz.core.terms import MAX_MODEL_SPINS, sorted_members
from isingviz.models.cliques import MAX_CLIQUE_SPINS
from isingviz.models.layouts import ring_layout
from isingviz.models.values import Values, checked_beta, draw, random_signs

MAX_CHAIN_TERMS = 20_000_000  # a limit on memory: `members` takes up to 96 bytes a term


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
    """A ring with a term for every set of spins within a window.

    Terms that a shift by `period` maps onto each other share one parameter (`Model.ties`).

    Args:
        n_spins: a multiple of `period`.
        reach: the number of neighbouring spins in a window.
        period: the number of spins after which the coefficients repeat.
        couplings: one number, or a range (low, high) to draw each parameter from.
        fields: the same for the fields, which by default are drawn as the couplings are.
        glass: whether each parameter gets a random sign, but for `fields` that are given.
        order: leaves out the terms of more spins than this.
        beta: the inverse temperature, which multiplies every term.
        seed: the same seed gives the same model.
    """
    n_spins = require_count("n_spins", n_spins, most=MAX_MODEL_SPINS)
    reach = require_count("reach", reach, most=MAX_CLIQUE_SPINS)
    period = require_count("period", period)
    order = reach if order is None else require_count("order", order)
    _check_shape(n_spins, reach, period)
    masks = [mask for mask in cell_masks(reach, period) if mask.bit_count() <= order]
    n_cells = n_spins // period
    require_count("The number of terms", len(masks) * n_cells, most=MAX_CHAIN_TERMS)

    rng = generator(seed)
    parameters = draw("couplings", couplings, len(masks), rng)
    if glass:
        parameters *= random_signs(len(masks), rng)
    if fields is not None:
        is_field = [mask.bit_count() == 1 for mask in masks]
        parameters[is_field] = draw("fields", fields, period, rng)

    members = repeated(masks, period, n_spins)
    ties = np.tile(np.arange(len(masks)), n_cells)
    values = checked_beta(beta) * parameters[ties]
    return Model.from_members(members, values, n_spins, ties=ties, layout=ring_layout(n_spins))


def _check_shape(n_spins: int, reach: int, period: int) -> None:
    if period > reach:
        raise InputError(f"period ({period}) may not exceed reach ({reach}).")
    if n_spins % period:
        raise InputError(
            f"The number of spins ({n_spins}) must be a multiple of the period ({period})."
        )
    fewest_spins = 2 * reach - 1
    if n_spins < fewest_spins:
        raise InputError(
            f"A chain of reach {reach} needs at least {fewest_spins} spins, or its terms coincide."
        )


def cell_masks(reach: int, period: int) -> list[int]:
    """The terms of one cell: the masks with a spin among the first `period` of the window."""
    own_spins = 2**period - 1
    return [mask for mask in range(1, 2**reach) if mask & own_spins]


def repeated(masks: list[int], period: int, n_spins: int) -> np.ndarray:
    """The `members` of these terms in every cell of a ring, cell by cell."""
    width = max([2, *(mask.bit_count() for mask in masks)])
    offsets = np.full((len(masks), width), -1)
    for row, mask in zip(offsets, masks, strict=True):
        bits = [bit for bit in range(mask.bit_length()) if (mask >> bit) & 1]
        row[: len(bits)] = bits
    cell_starts = np.arange(0, n_spins, period)
    spins = (cell_starts[:, None, None] + offsets) % n_spins
    is_padding = offsets < 0
    return sorted_members(np.where(is_padding, -1, spins)).reshape(-1, width)
