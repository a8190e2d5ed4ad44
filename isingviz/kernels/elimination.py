"""Variable elimination, and exact sampling from what it leaves.

Spins are numbered in the order of elimination. Spin v's separator is the ascending list of later spins
that it depends on. A table over them has bit k set where the k-th is -1.
"""

from typing import NamedTuple

import numpy as np

from isingviz.kernels import kernel


class Buckets(NamedTuple):
    """`separators[separator_start[v]:separator_start[v + 1]]` is spin v's; its table starts at `table_start[v]`."""

    separators: np.ndarray
    separator_start: np.ndarray
    table_start: np.ndarray


@kernel
def eliminate(buckets: Buckets, members: np.ndarray, values: np.ndarray, probability_up: np.ndarray) -> float:
    """Fill in P(spin = +1 | separator) for each spin, and return ln Z.

    The rows of `members` list each term's spins in ascending order, padded with the number of spins, and
    are sorted by their first.
    """
    separators, separator_start, table_start = buckets
    n_spins = len(separator_start) - 1
    widest = 0
    for v in range(n_spins):
        widest = max(widest, table_start[v + 1] - table_start[v])
    energy, index = np.empty(2 * widest), np.zeros(2 * widest, np.int32)
    messages = np.empty(table_start[n_spins])
    bit_of, stride = np.zeros(n_spins + 1, np.int64), np.zeros(n_spins, np.int64)
    first_child, next_sibling = np.zeros(n_spins, np.int64), np.zeros(n_spins, np.int64)  # numbered from 1
    log_z, term = 0.0, 0
    for v in range(n_spins):
        separator = separators[separator_start[v] : separator_start[v + 1]]
        size = 2 << len(separator)
        bit_of[v] = 1
        for k in range(len(separator)):
            bit_of[separator[k]] = 2 << k
        for x in range(size):
            energy[x] = 0
        while term < len(values) and members[term, 0] == v:
            mask = 0
            for spin in members[term]:
                mask |= bit_of[spin]
            energy[mask] += values[term]
            term += 1
        walsh_hadamard(energy[:size])

        child = first_child[v] - 1
        while child >= 0:
            shared = separators[separator_start[child] : separator_start[child + 1]]
            for k in range(len(shared)):
                stride[shared[k]] = 1 << k
            index[1] = 1
            for k in range(len(separator)):
                low, high, offset = index[: 2 << k], index[2 << k : 4 << k], stride[separator[k]]
                for x in range(len(low)):
                    high[x] = low[x] + offset
            message = messages[table_start[child] :]
            for x in range(size):
                energy[x] += message[index[x]]
            for spin in shared:
                stride[spin] = 0
            child = next_sibling[child] - 1

        for x in range(size // 2):
            up, down = energy[2 * x], energy[2 * x + 1]
            odds = np.exp(-abs(up - down))
            messages[table_start[v] + x] = max(up, down) + np.log(1 + odds)
            probability_up[table_start[v] + x] = (1.0 if up >= down else odds) / (1 + odds)
        if len(separator):
            next_sibling[v], first_child[separator[0]] = first_child[separator[0]], v + 1
        else:
            log_z += messages[table_start[v]]
    return log_z


@kernel
def walsh_hadamard(table: np.ndarray) -> None:
    """In place, from a coefficient for each set of spins to their sum for each state."""
    half = 1
    while half < len(table):
        for start in range(0, len(table), 2 * half):
            for x in range(np.uint64(start), np.uint64(start + half)):
                y = x + np.uint64(half)
                table[x], table[y] = table[x] + table[y], table[x] - table[y]
        half *= 2


@kernel
def draw(buckets: Buckets, probability_up: np.ndarray, first: int, uniforms: np.ndarray, down: np.ndarray) -> None:
    """Draw spins `first`, `first` - 1, ... of many samples: one for each row of `uniforms`.

    `down[v, sample]` is 1 where spin v is -1, and holds the later spins already.
    """
    separators, separator_start, table_start = buckets
    n_samples = down.shape[1]
    state = np.empty(n_samples, np.uint32)
    for row in range(len(uniforms)):
        v = first - row
        for sample in range(n_samples):
            state[sample] = 0
        for k in range(separator_start[v + 1] - 1, separator_start[v] - 1, -1):
            known = down[separators[k]]
            for sample in range(n_samples):
                state[sample] = 2 * state[sample] + known[sample]
        table = probability_up[table_start[v] :]
        for sample in range(n_samples):
            down[v, sample] = uniforms[row, sample] >= table[state[sample]]
