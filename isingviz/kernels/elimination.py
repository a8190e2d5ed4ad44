"""Variable elimination, and exact sampling from what it leaves.

Spins are numbered in the order of elimination. A spin's separator is the ascending list of later
spins that it depends on, and a table over them has bit k set where the k-th is -1. The spin's
bucket is a table twice as long, with the spin itself as bit 0 and the separator above it.
"""

from typing import NamedTuple

import numpy as np

from isingviz.kernels.compiling import kernel


class Buckets(NamedTuple):
    """The elimination tree. Spin i's share of an array is from `*_start[i]` to `*_start[i + 1]`."""

    separators: np.ndarray
    separator_start: np.ndarray
    table_start: np.ndarray  # in any array of tables over the separators
    first_child: np.ndarray  # a child is a spin whose separator begins with this one; -1 for none
    next_sibling: np.ndarray
    largest: int  # the entries in the largest bucket


@kernel
def eliminate(
    buckets: Buckets, members: np.ndarray, values: np.ndarray, probability_up: np.ndarray
) -> float:
    """Sum out the spins in turn, and return ln Z.

    A bucket's log weights are its own terms plus the messages of its children. Its own message is
    ln(exp(up) + exp(down)), for each state of its separator.

    Args:
        buckets: the elimination tree.
        members: each term's spins in ascending order, padded with the number of spins. The terms
            are sorted by their first spin, in whose bucket they lie.
        values: the coefficient of each term.
        probability_up: receives the tables of P(spin = +1 | separator).
    """
    table_start = buckets.table_start
    n_spins = len(buckets.first_child)
    log_weights = np.empty(buckets.largest)
    messages = np.empty(table_start[n_spins])
    child_states = np.zeros(buckets.largest, np.int32)
    strides = np.zeros(n_spins + 1, np.int64)
    log_z = 0.0
    term = 0
    for spin in range(n_spins):
        start = table_start[spin]
        size = 2 * (table_start[spin + 1] - start)
        for mask in range(size):
            log_weights[mask] = 0
        while term < len(values) and members[term, 0] == spin:
            log_weights[_mask_in_bucket(buckets, members[term])] += values[term]
            term += 1
        walsh_hadamard(log_weights[:size], size)

        child = buckets.first_child[spin]
        while child >= 0:
            _fill_child_states(buckets, child, strides, child_states)
            message = messages[table_start[child] :]
            for state in range(size):
                log_weights[state] += message[child_states[state]]
            child = buckets.next_sibling[child]

        for state in range(size // 2):
            up = log_weights[2 * state]
            down = log_weights[2 * state + 1]
            odds = np.exp(-abs(up - down))  # of the less likely sign, so that nothing overflows
            messages[start + state] = max(up, down) + np.log(1 + odds)
            probability_up[start + state] = (1.0 if up >= down else odds) / (1 + odds)
        is_root = size == 2
        if is_root:
            log_z += messages[start]
    return log_z


@kernel
def term_means(
    buckets: Buckets, members: np.ndarray, probability_up: np.ndarray, means: np.ndarray
) -> None:
    """Fill in the exact mean of each term. The other arguments are as `eliminate` left them.

    From the roots down, a bucket's joint law is its separator's marginal times its conditional.
    """
    table_start = buckets.table_start
    n_spins = len(buckets.first_child)
    joint = np.empty(buckets.largest)
    marginals = np.zeros(table_start[n_spins])
    child_states = np.zeros(buckets.largest, np.int32)
    strides = np.zeros(n_spins + 1, np.int64)
    term = len(means) - 1
    for spin in range(n_spins - 1, -1, -1):
        start = table_start[spin]
        size = 2 * (table_start[spin + 1] - start)
        is_root = size == 2
        if is_root:
            marginals[start] = 1
        for state in range(size // 2):
            of_separator = marginals[start + state]
            up = probability_up[start + state]
            joint[2 * state] = of_separator * up
            joint[2 * state + 1] = of_separator * (1 - up)

        child = buckets.first_child[spin]
        while child >= 0:
            _fill_child_states(buckets, child, strides, child_states)
            marginal = marginals[table_start[child] :]
            for state in range(size):
                marginal[child_states[state]] += joint[state]
            child = buckets.next_sibling[child]

        walsh_hadamard(joint[:size], size)
        while term >= 0 and members[term, 0] == spin:
            means[term] = joint[_mask_in_bucket(buckets, members[term])]
            term -= 1


@kernel
def _mask_in_bucket(buckets: Buckets, term: np.ndarray) -> int:
    """The bits of a term's spins in the bucket of the first."""
    start = buckets.separator_start[term[0]]
    end = buckets.separator_start[term[0] + 1]
    mask = 1
    n_found = 1
    for k in range(end - start):
        if n_found < len(term) and buckets.separators[start + k] == term[n_found]:
            mask |= 2 << k
            n_found += 1
    return mask


@kernel
def _fill_child_states(
    buckets: Buckets, child: int, strides: np.ndarray, child_states: np.ndarray
) -> None:
    """For each state of the parent's bucket, the state of the child's separator.

    `strides` is scratch by spin, which is found and left as zeros. `child_states[0]` stays 0.
    """
    separators = buckets.separators
    start = buckets.separator_start
    parent = separators[start[child]]
    for k in range(start[child], start[child + 1]):
        strides[separators[k]] = 1 << (k - start[child])
    child_states[1] = 1  # the parent is bit 0 of both
    # Each further spin of the bucket doubles the states that are known.
    for k in range(start[parent + 1] - start[parent]):
        stride = strides[separators[start[parent] + k]]
        with_up = child_states[: 2 << k]
        with_down = child_states[2 << k : 4 << k]
        for state in range(len(with_up)):
            with_down[state] = with_up[state] + stride
    for k in range(start[child], start[child + 1]):
        strides[separators[k]] = 0


@kernel
def walsh_hadamard(tables: np.ndarray, size: int) -> None:
    """In place on each run of `size` entries, t[x] becomes the sum of t[y] (-1)^(bits of x & y).

    That turns coefficients by set of spins into values by state, and a law into its moments.
    """
    half = 1
    while half < size:
        for start in range(0, len(tables), 2 * half):
            # Unsigned indices need no check for wrapping, so the loop vectorises.
            for low in range(np.uint64(start), np.uint64(start + half)):
                high = low + np.uint64(half)
                up = tables[low]
                down = tables[high]
                tables[low] = up + down
                tables[high] = up - down
        half *= 2


@kernel
def draw(
    buckets: Buckets,
    probability_up: np.ndarray,
    first: int,
    uniforms: np.ndarray,
    is_down: np.ndarray,
) -> None:
    """Draw some spins of many samples, each given its separator.

    Args:
        buckets: the elimination tree.
        probability_up: as `eliminate` left it.
        first: the spins drawn are `first`, `first` - 1 and so on.
        uniforms: [spin drawn, sample], numbers from 0 to 1.
        is_down: [spin, sample], receives 1 for -1 and 0 for +1. It holds the later spins already.
    """
    start = buckets.separator_start
    n_samples = is_down.shape[1]
    states = np.empty(n_samples, np.uint32)
    for row in range(len(uniforms)):
        spin = first - row
        for sample in range(n_samples):
            states[sample] = 0
        for k in range(start[spin + 1] - 1, start[spin] - 1, -1):
            bits = is_down[buckets.separators[k]]
            for sample in range(n_samples):
                states[sample] = 2 * states[sample] + bits[sample]
        table = probability_up[buckets.table_start[spin] :]
        for sample in range(n_samples):
            is_down[spin, sample] = uniforms[row, sample] >= table[states[sample]]
