"""Heat-bath updates: a spin goes up if tanh(beta * local field) beats a uniform draw in (-1, 1)."""

import numpy as np

from isingviz.kernels.chains.fields import (
    MAX_INT16,
    MAX_UINT16,
    TANH_UNIT,
    Neighbours,
    exact_local_field,
    exact_tanh,
    rough_local_field,
    rough_tanh,
)
from isingviz.kernels.chains.streams import random_uniforms, random_words
from isingviz.kernels.compiling import kernel
from isingviz.kernels.lanes import (
    LANES,
    SHORTS,
    aligned,
    as_shorts,
    load_shorts,
    lowest_bit,
    signed_shift,
    smaller,
    store,
    times_fraction,
    with_sign_of,
)

CHAINS_AT_ONCE = SHORTS
_BETA_STEPS = 2**16  # `times_fraction` takes beta in units of one over this


@kernel
def heat_bath(
    neighbours: Neighbours, spins: np.ndarray, betas: np.ndarray, streams: np.ndarray, n_sweeps: int
) -> None:
    """Redraw each spin in turn, given the others.

    Sixteen-bit arithmetic settles all but the close calls, about one in 500. Those are done again
    in full precision, so the law is exact.

    Args:
        neighbours: the model.
        spins: [spin, chain], with a multiple of `CHAINS_AT_ONCE` chains; updated in place.
        betas: each chain's inverse temperature, at most 1.
        streams: the states of the random generators.
        n_sweeps: how often each spin is redrawn.
    """
    n_spins, n_chains = spins.shape
    rough_betas = aligned(CHAINS_AT_ONCE, np.uint16)
    words = aligned(CHAINS_AT_ONCE // 2, np.uint32)
    draws = words.view(np.int16)  # halved, each is a uniform draw rounded down to `TANH_UNIT`
    fractions = np.empty(LANES)
    for chain in range(0, n_chains, CHAINS_AT_ONCE):
        for lane in range(CHAINS_AT_ONCE):
            rough_betas[lane] = min(MAX_UINT16, int(_BETA_STEPS * betas[chain + lane] + 0.5))
        for _ in range(n_sweeps):
            for spin in range(n_spins):
                beta = load_shorts(rough_betas, 0)
                field = rough_local_field(neighbours, spins, spin, chain)
                shift = neighbours.shifts[spin]
                margin = neighbours.margins[spin]
                # |beta * field|, from the spin's own unit to the common one, without overflow.
                size = times_fraction(with_sign_of(field, field), beta)
                size = smaller(size, MAX_INT16 >> shift) << shift

                first_words = random_words(streams, chain)
                second_words = random_words(streams, chain)
                store(words, 0, first_words)
                store(words, LANES, second_words)
                tanh = with_sign_of(rough_tanh(size), field)
                lead = tanh - signed_shift(load_shorts(words, 0), 1)
                store(spins, spin * n_chains + chain, with_sign_of(as_shorts(1), lead))

                close_calls = with_sign_of(lead, lead) < margin  # a bit for each chain
                while close_calls:
                    lane = lowest_bit(close_calls)
                    close_calls ^= np.uint64(1) << np.uint64(lane)
                    exact_field = exact_local_field(neighbours, spins, spin, chain + lane)
                    mean = exact_tanh(betas[chain + lane] * exact_field)
                    exact_lead = mean / TANH_UNIT - (draws[lane] >> 1)
                    if 0 < exact_lead < 1:  # the draw needs more bits
                        store(fractions, 0, random_uniforms(streams, chain, fractions))
                        exact_lead -= fractions[0]
                    spins[spin, chain + lane] = 1 if exact_lead > 0 else -1


@kernel
def redraw_cells(
    neighbours: Neighbours,
    by_spin: np.ndarray,
    spins: np.ndarray,
    rows: np.ndarray,
    uniforms: np.ndarray,
) -> None:
    """Redraw each listed cell in turn, given the rest of its row.

    Args:
        neighbours: the model.
        by_spin: [spin, row], updated in place.
        spins: the spin of each listed cell.
        rows: the row of each.
        uniforms: a number from 0 to 1 for each.
    """
    for cell in range(len(spins)):
        mean = exact_tanh(exact_local_field(neighbours, by_spin, spins[cell], rows[cell]))
        by_spin[spins[cell], rows[cell]] = 1 if 2 * uniforms[cell] - 1 < mean else -1
