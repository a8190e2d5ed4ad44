"""Markov chain moves on many chains at once. `spins[i, chain]` is +-1, and chains come in multiples of `WIDTH`."""

from typing import Any, NamedTuple

import numpy as np

from isingviz.kernels import inlined, kernel
from isingviz.kernels.lanes import LANES, exp, lanes_like, load, negate_where, store

WIDTH = 4 * LANES


class Neighbours(NamedTuple):
    """For spin i, entries `start[i]` to `start[i + 1]`: the other spins of each of its terms, padded with -1."""

    fields: np.ndarray
    start: np.ndarray
    others: np.ndarray
    values: np.ndarray


@inlined
def _uniform(streams: np.ndarray, chain: int, like: np.ndarray) -> Any:
    """Lanes of uniform numbers in (0, 1]: xoshiro128+, with one column of `streams` for each chain."""
    width = streams.shape[1]
    a, b = load(streams, chain), load(streams, width + chain)
    c, d = load(streams, 2 * width + chain), load(streams, 3 * width + chain)
    result = a + d
    c, d = c ^ a, d ^ b
    store(streams, chain, a ^ d)
    store(streams, width + chain, b ^ c)
    store(streams, 2 * width + chain, c ^ (b << 9))
    store(streams, 3 * width + chain, (d << 11) ^ (d >> 21))
    return (lanes_like(like, result) + 0.5) * 2.0**-32


@kernel
def heat_bath(terms: Neighbours, spins: np.ndarray, betas: np.ndarray, streams: np.ndarray, n_sweeps: int) -> None:
    """Redraw each spin in turn from its distribution given the others."""
    fields, start, others, values = terms
    n_spins, n_chains = spins.shape
    for _ in range(n_sweeps):
        for i in range(n_spins):
            # Four sets of lanes at once, so that they share the reading of each term.
            for chain in range(0, n_chains, WIDTH):
                a = b = c = d = lanes_like(betas, fields[i])
                for k in range(np.uint64(start[i]), np.uint64(start[i + 1])):
                    value = lanes_like(betas, values[k])
                    ta, tb, tc, td = _times(spins, others[k, 0], chain, value, value, value, value)
                    for slot in range(1, others.shape[1]):
                        if others[k, slot] >= 0:
                            ta, tb, tc, td = _times(spins, others[k, slot], chain, ta, tb, tc, td)
                    a, b, c, d = a + ta, b + tb, c + tc, d + td
                _redraw(spins, i, chain, a, betas, streams)
                _redraw(spins, i, chain + LANES, b, betas, streams)
                _redraw(spins, i, chain + 2 * LANES, c, betas, streams)
                _redraw(spins, i, chain + 3 * LANES, d, betas, streams)


@inlined
def _times(spins: np.ndarray, spin: int, chain: int, a: Any, b: Any, c: Any, d: Any) -> tuple[Any, Any, Any, Any]:
    at = spin * spins.shape[1] + chain
    return (
        a * load(spins, at),
        b * load(spins, at + LANES),
        c * load(spins, at + 2 * LANES),
        d * load(spins, at + 3 * LANES),
    )


@inlined
def _redraw(spins: np.ndarray, spin: int, chain: int, field: Any, betas: np.ndarray, streams: np.ndarray) -> None:
    odds = exp((field + field) * load(betas, chain))
    down = _uniform(streams, chain, betas) * (1 + odds) < 1
    store(spins, spin * spins.shape[1] + chain, negate_where(down, lanes_like(spins, 1)))


@inlined
def _product(spins: np.ndarray, members: np.ndarray, term: int, chain: int, value: Any) -> Any:
    for k in range(members.shape[1]):
        if members[term, k] >= 0:
            value = value * load(spins, members[term, k] * spins.shape[1] + chain)
    return value


@kernel
def energies(members: np.ndarray, values: np.ndarray, spins: np.ndarray, result: np.ndarray) -> None:
    """Each chain's sum of value * product of spins, which is ln P up to a constant."""
    for chain in range(0, spins.shape[1], LANES):
        total = lanes_like(result, 0)
        for term in range(len(values)):
            total = total + _product(spins, members, term, chain, lanes_like(result, values[term]))
        store(result, chain, total)


@kernel
def swendsen_wang(terms: Neighbours, spins: np.ndarray, streams: np.ndarray) -> None:
    """Bond satisfied pairs with probability 1 - exp(-2|J|), then redraw the sign of each bonded cluster."""
    fields, start, others, values = terms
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
