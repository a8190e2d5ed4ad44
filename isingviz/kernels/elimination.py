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
    first_child: np.ndarray  # a child is a spin whose separator begins with this one; -1 for none
    next_sibling: np.ndarray
    largest: int  # entries in the largest table over a spin and its separator


@kernel
def eliminate(
    buckets: Buckets, members: np.ndarray, values: np.ndarray, probability_up: np.ndarray
) -> float:
    """Fill in P(spin = +1 | separator) for each spin, and return ln Z.

    The rows of `members` list each term's spins in ascending order, padded with the number of spins, and
    are sorted by their first.
    """
    table_start, n_spins = buckets.table_start, len(buckets.first_child)
    energy, index = np.empty(buckets.largest), np.zeros(buckets.largest, np.int32)
    messages, scratch = np.empty(table_start[n_spins]), np.zeros(n_spins + 1, np.int64)
    log_z, term = 0.0, 0
    for v in range(n_spins):
        size = 2 * (table_start[v + 1] - table_start[v])
        for x in range(size):
            energy[x] = 0
        while term < len(values) and members[term, 0] == v:
            energy[_mask(buckets, members[term])] += values[term]
            term += 1
        walsh_hadamard(energy[:size], size)
        child = buckets.first_child[v]
        while child >= 0:
            _index_child(buckets, v, child, scratch, index)
            message = messages[table_start[child] :]
            for x in range(size):
                energy[x] += message[index[x]]
            child = buckets.next_sibling[child]
        for x in range(size // 2):
            up, down = energy[2 * x], energy[2 * x + 1]
            odds = np.exp(-abs(up - down))
            messages[table_start[v] + x] = max(up, down) + np.log(1 + odds)
            probability_up[table_start[v] + x] = (1.0 if up >= down else odds) / (1 + odds)
        if size == 2:
            log_z += messages[table_start[v]]
    return log_z


@kernel
def term_means(
    buckets: Buckets, members: np.ndarray, probability_up: np.ndarray, means: np.ndarray
) -> None:
    """The exact mean of each term, from the conditionals that `eliminate` left."""
    table_start, n_spins = buckets.table_start, len(buckets.first_child)
    joint, index = np.empty(buckets.largest), np.zeros(buckets.largest, np.int32)
    marginals, scratch = np.zeros(table_start[n_spins]), np.zeros(n_spins + 1, np.int64)
    term = len(means) - 1
    for v in range(n_spins - 1, -1, -1):
        size = 2 * (table_start[v + 1] - table_start[v])
        for x in range(size // 2):
            weight, up = (
                marginals[table_start[v] + x] if size > 2 else 1.0,
                probability_up[table_start[v] + x],
            )
            joint[2 * x], joint[2 * x + 1] = weight * up, weight * (1 - up)
        child = buckets.first_child[v]
        while child >= 0:
            _index_child(buckets, v, child, scratch, index)
            marginal = marginals[table_start[child] :]
            for x in range(size):
                marginal[index[x]] += joint[x]
            child = buckets.next_sibling[child]
        walsh_hadamard(joint[:size], size)
        while term >= 0 and members[term, 0] == v:
            means[term] = joint[_mask(buckets, members[term])]
            term -= 1


@kernel
def _mask(buckets: Buckets, term: np.ndarray) -> int:
    """The term's bits in the table of its first spin, which is bit 0, and that spin's separator."""
    start, mask, member = buckets.separator_start[term[0]], 1, 1
    for k in range(buckets.separator_start[term[0] + 1] - start):
        if member < len(term) and buckets.separators[start + k] == term[member]:
            mask, member = mask | 2 << k, member + 1
    return mask


@kernel
def _index_child(
    buckets: Buckets, v: int, child: int, stride: np.ndarray, index: np.ndarray
) -> None:
    """For each state of v and its separator, the state of the child's separator. `stride` is zeroed scratch."""
    separators, start = buckets.separators, buckets.separator_start
    for k in range(start[child], start[child + 1]):
        stride[separators[k]] = 1 << (k - start[child])
    index[1] = 1
    for k in range(start[v + 1] - start[v]):
        low, high, offset = (
            index[: 2 << k],
            index[2 << k : 4 << k],
            stride[separators[start[v] + k]],
        )
        for x in range(len(low)):
            high[x] = low[x] + offset
    for k in range(start[child], start[child + 1]):
        stride[separators[k]] = 0


@kernel
def walsh_hadamard(tables: np.ndarray, size: int) -> None:
    """In place on each run of `size` entries: between values by state and coefficients by set of spins."""
    half = 1
    while half < size:
        for start in range(0, len(tables), 2 * half):
            for x in range(np.uint64(start), np.uint64(start + half)):
                y = x + np.uint64(half)
                tables[x], tables[y] = tables[x] + tables[y], tables[x] - tables[y]
        half *= 2


@kernel
def draw(
    buckets: Buckets, probability_up: np.ndarray, first: int, uniforms: np.ndarray, down: np.ndarray
) -> None:
    """Draw spins `first`, `first` - 1, ... of many samples: one for each row of `uniforms`.

    `down[v, sample]` is 1 where spin v is -1, and holds the later spins already.
    """
    separators, separator_start, table_start = (
        buckets.separators,
        buckets.separator_start,
        buckets.table_start,
    )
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
