"""Markov chain moves on many chains at once. `spins[i, chain]` is +-1, and chains come in multiples of `WIDTH`."""

from typing import Any, NamedTuple

import numpy as np

from isingviz.kernels import inlined, kernel
from isingviz.kernels.lanes import (
    LANES,
    SHORTS,
    aligned,
    exp,
    lanes_like,
    load,
    load_shorts,
    lowest_bit,
    signed_shift,
    smaller,
    store,
    times_fraction,
    with_sign_of,
)

WIDTH = SHORTS
FIELD_UNIT = 2.0**-13  # of a field in 16 bits, before its spin's shift
TANH_UNIT = 2.0**-14
ROUGH_TANH_ERROR = 20  # in that unit, at most, with the rounding of beta


class Neighbours(NamedTuple):
    """For spin i, entries `start[i]` to `start[i + 1]`: the other spins of each of its terms, padded with -1.

    The `rough` fields and values are in units of `FIELD_UNIT << shifts[i]`. With them, the tanh of spin i's local
    field is off by less than `margins[i]`.
    """

    fields: np.ndarray
    start: np.ndarray
    others: np.ndarray
    values: np.ndarray
    rough_fields: np.ndarray
    rough_values: np.ndarray
    shifts: np.ndarray
    margins: np.ndarray


@inlined
def _random_words(streams: np.ndarray, chain: int) -> Any:
    """xoshiro128+, with a generator for each chain: four sets of lanes in `streams` for each set of chains."""
    at = 4 * chain
    a, b, c, d = (
        load(streams, at),
        load(streams, at + LANES),
        load(streams, at + 2 * LANES),
        load(streams, at + 3 * LANES),
    )
    result = a + d
    c, d = c ^ a, d ^ b
    store(streams, at, a ^ d)
    store(streams, at + LANES, b ^ c)
    store(streams, at + 2 * LANES, c ^ (b << 9))
    store(streams, at + 3 * LANES, (d << 11) ^ (d >> 21))
    return result


@inlined
def _uniform(streams: np.ndarray, chain: int, like: np.ndarray) -> Any:
    """Lanes of uniform numbers in (0, 1]."""
    return (lanes_like(like, _random_words(streams, chain)) + 0.5) * 2.0**-32


@inlined
def rough_tanh(size: Any) -> Any:
    """In `TANH_UNIT`, of lanes from 0 to 32,767 in `FIELD_UNIT`: a polynomial in 1 - x / 4."""
    left = 65535 - (size + size)
    square = times_fraction(left, left)
    cube = times_fraction(square, left)
    inner = 6806 + times_fraction(cube, 21564 - times_fraction(cube, 13234))
    return 16383 - times_fraction(square, 1234 + times_fraction(cube, inner))


@kernel
def heat_bath(
    terms: Neighbours, spins: np.ndarray, betas: np.ndarray, streams: np.ndarray, n_sweeps: int
) -> None:
    """Redraw each spin in turn: it goes up if the tanh of its field times beta, at most 1, beats a uniform number.

    Sixteen-bit arithmetic settles all but the close calls, about one in 500. Those are done in full precision,
    so the law is exact.
    """
    n_spins, n_chains = spins.shape
    words, rough_betas = aligned(WIDTH // 2, np.uint32), aligned(WIDTH, np.uint16)
    draws, spare = words.view(np.int16), np.empty(LANES)
    for chain in range(0, n_chains, WIDTH):
        for lane in range(WIDTH):
            rough_betas[lane] = min(65535, int(65536 * betas[chain + lane] + 0.5))
        for _ in range(n_sweeps):
            for i in range(n_spins):
                beta = load_shorts(rough_betas, 0)
                field = _rough_field(terms, spins, i, chain, (beta ^ beta) + terms.rough_fields[i])
                shift, margin = terms.shifts[i], terms.margins[i]
                size = (
                    smaller(times_fraction(with_sign_of(field, field), beta), 32767 >> shift)
                    << shift
                )
                first, second = _random_words(streams, chain), _random_words(streams, chain)
                store(words, 0, first)
                store(words, LANES, second)
                lead = with_sign_of(rough_tanh(size), field) - signed_shift(
                    load_shorts(words, 0), 1
                )
                store(spins, i * n_chains + chain, with_sign_of((beta ^ beta) + 1, lead))
                close = with_sign_of(lead, lead) < margin
                while close:
                    lane = lowest_bit(close)
                    close ^= np.uint64(1) << np.uint64(lane)
                    exact = _exact_tanh(terms, spins, i, chain + lane, betas[chain + lane])
                    left = exact / TANH_UNIT - (draws[lane] >> 1)
                    if 0 < left < 1:  # the uniform number needs more bits
                        store(spare, 0, _uniform(streams, chain, spare))
                        left -= spare[0]
                    spins[i, chain + lane] = 1 if left > 0 else -1


@inlined
def _rough_field(terms: Neighbours, spins: np.ndarray, spin: int, chain: int, field: Any) -> Any:
    others, n_chains = terms.others, spins.shape[1]
    entries = range(np.uint64(terms.start[spin]), np.uint64(terms.start[spin + 1]))
    if others.shape[1] == 1:
        for k in entries:
            field = (
                field + load_shorts(spins, others[k, 0] * n_chains + chain) * terms.rough_values[k]
            )
        return field
    for k in entries:
        term = (field ^ field) + terms.rough_values[k]
        for slot in range(others.shape[1]):
            if others[k, slot] >= 0:
                term = term * load_shorts(spins, others[k, slot] * n_chains + chain)
        field = field + term
    return field


@inlined
def _exact_tanh(terms: Neighbours, spins: np.ndarray, spin: int, chain: int, beta: float) -> float:
    field = terms.fields[spin]
    for k in range(np.uint64(terms.start[spin]), np.uint64(terms.start[spin + 1])):
        sign = spins[np.uint32(terms.others[k, 0]), chain]
        for slot in range(1, terms.others.shape[1]):
            sign *= spins[terms.others[k, slot], chain] if terms.others[k, slot] >= 0 else 1
        field += sign * terms.values[k]
    return 1 - 2 / (1 + np.exp(min(2 * beta * field, 50.0)))


@kernel
def energies(
    members: np.ndarray, values: np.ndarray, spins: np.ndarray, result: np.ndarray
) -> None:
    """Each chain's sum of value * product of spins, which is ln P up to a constant."""
    n_chains, width = spins.shape[1], members.shape[1]
    for chain in range(0, n_chains, LANES):
        total = lanes_like(result, 0)
        for term in range(len(values)):
            # As bytes, -1 and 1 differ in all bits but the lowest, so signs multiply by exclusive or.
            sign = load(spins, members[term, 0] * n_chains + chain)
            if members[term, 1] >= 0:
                sign = sign ^ load(spins, members[term, 1] * n_chains + chain) ^ 1
            for slot in range(2, width):
                if members[term, slot] >= 0:
                    sign = sign ^ load(spins, members[term, slot] * n_chains + chain) ^ 1
            total = total + lanes_like(result, sign) * values[term]
        store(result, chain, total)


@kernel
def swendsen_wang(terms: Neighbours, spins: np.ndarray, streams: np.ndarray) -> None:
    """Bond satisfied pairs with probability 1 - exp(-2|J|), then redraw the sign of each bonded cluster."""
    fields, start, others, values = terms[:4]
    n_spins, n_chains = spins.shape
    bonds = np.zeros(len(values), np.uint16)
    parent, pull = np.empty(n_spins, np.uint32), np.empty(n_spins, np.float32)
    uniforms = np.empty(n_spins * LANES, np.float32)
    for chain in range(0, n_chains, LANES):
        for i in range(n_spins):
            store(uniforms, i * LANES, _uniform(streams, chain, uniforms))
            own = lanes_like(uniforms, load(spins, i * n_chains + chain))
            for k in range(start[i], start[i + 1]):
                if others[k, 0] < i:
                    gain = own * load(spins, others[k, 0] * n_chains + chain) * values[k]
                    bonds[k] = exp(gain * -2) < _uniform(streams, chain, uniforms)
        for lane in range(LANES):
            for i in range(n_spins):
                parent[i], pull[i], root = i, 0, np.uint32(i)
                for k in range(start[i], start[i + 1]):
                    if bonds[k] >> lane & 1:
                        other = np.uint32(others[k, 0])
                        while parent[other] != other:
                            parent[other] = parent[parent[other]]
                            other = parent[other]
                        parent[max(root, other)] = root = min(root, other)
            # A parent always has the lower index, so one ascending pass reaches every root.
            for i in range(n_spins):
                parent[i] = parent[parent[i]]
                pull[parent[i]] += fields[i] * spins[i, chain + lane]
            for i in range(n_spins):
                if parent[i] == i:
                    odds = np.exp(2 * pull[i]) if pull[i] else 1.0
                    pull[i] = -1 if uniforms[i * LANES + lane] * (1 + odds) < 1 else 1
                spins[i, chain + lane] *= np.int8(pull[parent[i]])


@kernel
def temper(
    terms: Neighbours,
    members: np.ndarray,
    values: np.ndarray,
    spins: np.ndarray,
    betas: np.ndarray,
    streams: np.ndarray,
    renewed: np.ndarray,
    n_rounds: int,
) -> None:
    """Parallel tempering, with one set of lanes for each rung, coldest first.

    A round sweeps and offers exchanges to the even pairs of rungs, then does the same for the odd.
    `renewed` travels with each state, and is set to 1 on the hottest rung.
    """
    n_spins, n_chains = spins.shape
    energy, swap = np.empty(n_chains), np.zeros(LANES, np.int8)
    for turn in range(2 * n_rounds):
        heat_bath(terms, spins, betas, streams, 2)
        energies(members, values, spins, energy)
        store(renewed, n_chains - LANES, 1)
        for cold in range(turn % 2 * LANES, n_chains - LANES, 2 * LANES):
            hot = cold + LANES
            gain = (load(energy, hot) - load(energy, cold)) * (betas[cold] - betas[hot])
            accepted = _uniform(streams, cold, energy) < exp(gain)
            for lane in range(LANES):
                swap[lane] = -(accepted >> lane & 1)
            for i in range(n_spins):
                _exchange(spins, i * n_chains + cold, swap)
            _exchange(renewed, cold, swap)


@inlined
def _exchange(array: np.ndarray, offset: int, mask: np.ndarray) -> None:
    cold, hot = load(array, offset), load(array, offset + LANES)
    difference = (cold ^ hot) & load(mask, 0)
    store(array, offset, cold ^ difference)
    store(array, offset + LANES, hot ^ difference)


@kernel
def redraw_cells(
    terms: Neighbours,
    by_spin: np.ndarray,
    spins: np.ndarray,
    rows: np.ndarray,
    uniforms: np.ndarray,
) -> None:
    """Redraw each listed cell of `by_spin[spin, row]` in turn, given the rest of its row."""
    for k in range(len(spins)):
        by_spin[spins[k], rows[k]] = (
            1 if 2 * uniforms[k] - 1 < _exact_tanh(terms, by_spin, spins[k], rows[k], 1.0) else -1
        )
