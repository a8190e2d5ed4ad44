"""Spins packed 32 to a word: `words[w, row]` holds columns 32w to 32w + 31, and a set bit means -1."""

import numpy as np

from isingviz.kernels import kernel

WORD = 32


@kernel
def pack(spins: np.ndarray, first_row: int, end_row: int, words: np.ndarray) -> None:
    """Fill the given rows of `words` from the same rows of `spins`."""
    n_spins = spins.shape[1]
    for row in range(first_row, end_row):
        for w in range(len(words)):
            chunk = spins[row, w * WORD : min((w + 1) * WORD, n_spins)]
            word = np.uint32(0)
            for bit in range(len(chunk)):
                word = np.uint32(word | np.uint32(chunk[bit] < 0) << np.uint32(bit))
            words[w, row] = word


@kernel
def select(words: np.ndarray, columns: np.ndarray, selected: np.ndarray) -> None:
    """Pack the given columns of `words` side by side into `selected`, which starts as zeros; -1 is all +1."""
    for position in range(len(columns)):
        if columns[position] < 0:
            continue
        source, target = words[columns[position] // WORD], selected[position // WORD]
        source_bit = np.uint32(1 << (columns[position] % WORD))
        target_bit = np.uint32(1 << (position % WORD))
        for row in range(len(target)):
            target[row] |= target_bit if source[row] & source_bit else np.uint32(0)


@kernel
def transpose(source: np.ndarray, target: np.ndarray) -> None:
    """Fill `target[b, a]` from `source[a, b]`, in tiles that stay in the cache. numpy is several times slower."""
    for first_a in range(0, target.shape[1], 64):
        for first_b in range(0, target.shape[0], 64):
            for b in range(np.uint64(first_b), np.uint64(min(first_b + 64, target.shape[0]))):
                for a in range(np.uint64(first_a), np.uint64(min(first_a + 64, target.shape[1]))):
                    target[b, a] = source[a, b]
