"""One spin's conditional likelihood on a sparse model, from a table of its neighbourhood's distinct states.

A spin's star is the terms that hold it, each in a slot, the field first. A slot's feature is the spin times a
column of the packed `words` (-1 for the field), and the spin's z is theta . features. However many samples
there are, a star of d terms has at most 2^d cells.
"""

from typing import Any, NamedTuple

import numpy as np

from isingviz.kernels import inlined, kernel, shared_kernel
from isingviz.kernels.gradients import EXPONENTIAL, LOGISTIC
from isingviz.kernels.lanes import LANES, aligned, exp, lanes_like, load, negate_where, store

RIDGE = 0.25  # the precision of a weak prior on each term, which keeps separable data finite
_CHUNK = 256


class Stars(NamedTuple):
    """Arrays by slot, cell and Hessian entry, with spin i's share from `*_start[i]` to `*_start[i + 1]`."""

    words: np.ndarray
    slot_start: np.ndarray
    terms: np.ndarray
    columns: np.ndarray
    cell_start: np.ndarray
    rows: np.ndarray  # a sample of each cell
    weights: np.ndarray
    block_start: np.ndarray


@kernel
def tabulate(
    words: np.ndarray, weights: np.ndarray, columns: np.ndarray, cells: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Number the rows' distinct states of `columns` in `cells`; returns a row and the weight of each."""
    n_rows, n_cells, done = len(cells), 1, 0
    rows = np.zeros(n_rows, np.int64)
    for row in range(n_rows):
        cells[row] = 0
    while done < len(columns):
        size = n_cells
        while done < len(columns) and size <= 4 * n_rows:
            source, bit = words[columns[done] // 32], np.uint32(1 << columns[done] % 32)
            for row in range(n_rows):
                cells[row] += cells[row] + (np.uint32(1) if source[row] & bit else np.uint32(0))
            size, done = 2 * size, done + 1
        numbers, n_cells = np.zeros(size, np.uint32), 0
        for row in range(n_rows):
            if not numbers[cells[row]]:
                rows[n_cells] = row
                n_cells += 1
                numbers[cells[row]] = n_cells
            cells[row] = numbers[cells[row]] - 1
    totals = np.zeros(n_cells)
    for row in range(n_rows):
        totals[cells[row]] += weights[row]
    return rows[:n_cells].copy(), totals


@shared_kernel
def cell_sums(word: np.ndarray, weights: np.ndarray, cells: np.ndarray, sums: np.ndarray) -> None:
    """Set `sums[32 * cell + k]` to the weighted sum, over the cell's rows, of the word's k-th column."""
    for entry in range(0, len(sums), LANES):
        store(sums, entry, 0)
    for row in range(len(cells)):
        weight, entry = lanes_like(sums, weights[row]), int(cells[row]) * 32
        store(sums, entry, load(sums, entry) + negate_where(word[row], weight))
        store(
            sums,
            entry + LANES,
            load(sums, entry + LANES) + negate_where(word[row] >> LANES, weight),
        )


@inlined
def _features(
    words: np.ndarray,
    spin: int,
    columns: np.ndarray,
    theta: np.ndarray,
    rows: np.ndarray,
    x: np.ndarray,
    z: np.ndarray,
    word: np.ndarray,
) -> None:
    """Fill `x[slot, cell]` and `z[cell]` for the cells of these rows. `word` is scratch."""
    held, own, own_shift = -1, words[spin // 32], np.uint32(spin % 32)
    for cell in range(len(rows)):
        x[0, cell] = 1.0 - 2.0 * np.int32(own[np.uint64(rows[cell])] >> own_shift & 1)
        z[cell] = theta[0] * x[0, cell]
    for slot in range(1, len(columns)):
        if columns[slot] // 32 != held:
            held = columns[slot] // 32
            for cell in range(len(rows)):
                word[cell] = words[held, np.uint64(rows[cell])] ^ np.int32(x[0, cell]) >> 1
        shift, value, features = np.uint32(columns[slot] % 32), theta[slot], x[slot]
        for cell in range(len(rows)):
            features[cell] = 1.0 - 2.0 * np.int32(np.uint32(word[cell] >> shift) & 1)
        for cell in range(len(rows)):
            z[cell] += value * features[cell]


@inlined
def _slope_and_bend(shape: int, z: Any) -> tuple:
    """Minus the first derivative of the loss, and the second: exp(-z), or half of ln(1 + exp(-2z))."""
    if shape == EXPONENTIAL:
        slope = exp(0 - z)
        return slope, slope
    odds = exp(z + z)
    slope = 1 / (1 + odds)
    return slope, 2 * slope * (slope * odds)


@inlined
def _add_derivatives(
    shape: int,
    x: np.ndarray,
    z: np.ndarray,
    weights: np.ndarray,
    scratch: np.ndarray,
    gradient: np.ndarray,
    block: np.ndarray,
) -> None:
    """Those of the cells that `weights` covers. `scratch` has three rows as long as `z`."""
    size, width = len(gradient), scratch.shape[1]
    for cell in range(0, len(weights), LANES):
        slope, bend = _slope_and_bend(shape, load(z, cell))
        store(scratch, cell, slope)
        store(scratch, width + cell, bend)
    for a in range(size):
        total = 0.0
        for cell in range(len(weights)):
            total += weights[cell] * scratch[0, cell] * x[a, cell]
            scratch[2, cell] = weights[cell] * scratch[1, cell] * x[a, cell]
        gradient[a] -= total
        for b in range(a + 1):
            total = 0.0
            for cell in range(len(weights)):
                total += scratch[2, cell] * x[b, cell]
            block[a * size + b] += total
            block[b * size + a] = block[a * size + b]


@inlined
def _loss(z: np.ndarray, weights: np.ndarray) -> float:
    total = 0.0
    for cell in range(len(weights)):
        total += weights[cell] * (max(-2 * z[cell], 0) + np.log(1 + np.exp(-2 * abs(z[cell]))))
    return total / 2


@kernel
def derive(
    stars: Stars,
    spins: np.ndarray,
    shape: int,
    theta: np.ndarray,
    gradient: np.ndarray,
    blocks: np.ndarray,
) -> None:
    """Add the listed spins' gradient and Hessian block, given `theta` by slot."""
    z, scratch, word = np.zeros(_CHUNK), np.empty((3, _CHUNK)), np.empty(_CHUNK, np.uint32)
    for spin in spins:
        own = slice(stars.slot_start[spin], stars.slot_start[spin + 1])
        x, block = np.empty((own.stop - own.start, _CHUNK)), blocks[stars.block_start[spin] :]
        for start in range(stars.cell_start[spin], stars.cell_start[spin + 1], _CHUNK):
            cells = slice(start, min(start + _CHUNK, stars.cell_start[spin + 1]))
            _features(
                stars.words, spin, stars.columns[own], theta[own], stars.rows[cells], x, z, word
            )
            _add_derivatives(shape, x, z, stars.weights[cells], scratch, gradient[own], block)


@kernel
def losses(stars: Stars, theta: np.ndarray) -> float:
    """Half the sum, over all spins, of ln(1 + exp(-2z))."""
    z, total, word = np.zeros(_CHUNK), 0.0, np.empty(_CHUNK, np.uint32)
    for spin in range(len(stars.slot_start) - 1):
        own = slice(stars.slot_start[spin], stars.slot_start[spin + 1])
        x = np.empty((own.stop - own.start, _CHUNK))
        for start in range(stars.cell_start[spin], stars.cell_start[spin + 1], _CHUNK):
            cells = slice(start, min(start + _CHUNK, stars.cell_start[spin + 1]))
            _features(
                stars.words, spin, stars.columns[own], theta[own], stars.rows[cells], x, z, word
            )
            total += _loss(z, stars.weights[cells])
    return total


@kernel
def refit_without(
    stars: Stars,
    spins: np.ndarray,
    dropped: np.ndarray,
    theta: np.ndarray,
    lent: np.ndarray,
    covariances: np.ndarray,
    rises: np.ndarray,
) -> None:
    """For each `dropped` slot of these spins, how far its star's loss rises when that slot alone is held at zero.

    The other slots adjust by Newton's method, held back by the precision that their other stars have `lent`.
    """
    for spin in spins:
        own, cells = (
            slice(stars.slot_start[spin], stars.slot_start[spin + 1]),
            slice(stars.cell_start[spin], stars.cell_start[spin + 1]),
        )
        size, weights, fitted, stiffness = (
            own.stop - own.start,
            stars.weights[cells],
            theta[own],
            lent[own],
        )
        x, z, scratch = (
            np.empty((size, len(weights))),
            np.zeros(len(weights) + LANES),
            np.empty((3, len(weights) + LANES)),
        )
        slopes, shift, gradient, block = (
            np.zeros(size),
            np.zeros(size),
            np.zeros(size),
            np.zeros(size * size),
        )
        _features(
            stars.words,
            spin,
            stars.columns[own],
            fitted,
            stars.rows[cells],
            x,
            z,
            np.empty(len(weights), np.uint32),
        )
        _add_derivatives(LOGISTIC, x, z, weights, scratch, slopes, block)
        before, covariance = _loss(z, weights), covariances[stars.block_start[spin] :]
        for slot in range(size):
            if not dropped[own.start + slot]:
                continue
            for a in range(size):  # start where the quadratic model ends
                shift[a] = (
                    -fitted[slot] * covariance[a * size + slot] / covariance[slot * size + slot]
                )
            gain = 0.0
            for iteration in range(30):
                for a in range(size):
                    for cell in range(len(weights)):
                        z[cell] = (fitted[a] + shift[a]) * x[a, cell] + (z[cell] if a else 0.0)
                    gradient[a] = stiffness[a] * shift[a] - slopes[a]
                    for b in range(size):
                        block[a * size + b] = (
                            1e30 if a == b == slot else stiffness[a] if a == b else 0.0
                        )
                _add_derivatives(LOGISTIC, x, z, weights, scratch, gradient, block)
                gain = _solve(block, gradient) / 2
                if gain < 0.05:
                    break
                longest = 0.9**iteration  # a shrinking limit on the step ends any oscillation
                for a in range(size):
                    longest = max(longest, abs(gradient[a]))
                for a in range(size):
                    shift[a] -= gradient[a] * 0.9**iteration / longest
            rise = _loss(z, weights) - before - min(gain, 0.05)
            for a in range(size):
                rise += shift[a] * ((a != slot) * stiffness[a] * shift[a] / 2 - slopes[a])
            rises[own.start + slot] = rise


@inlined
def _solve(block: np.ndarray, vector: np.ndarray) -> float:
    """Replace `vector` by the inverse of a positive definite `block` times it; returns the product of the two."""
    size, product = len(vector), 0.0
    for pivot in range(size):
        product += vector[pivot] ** 2 / block[pivot * size + pivot]
        for a in range(pivot + 1, size):
            factor = block[a * size + pivot] / block[pivot * size + pivot]
            vector[a] -= factor * vector[pivot]
            for b in range(pivot + 1, size):
                block[a * size + b] -= factor * block[pivot * size + b]
    for a in range(size - 1, -1, -1):
        for b in range(a + 1, size):
            vector[a] -= block[a * size + b] * vector[b]
        vector[a] /= block[a * size + a]
    return product


@kernel
def scan(
    stars: Stars,
    spin: int,
    cells: np.ndarray,
    weights: np.ndarray,
    scale: float,
    theta: np.ndarray,
    covariance: np.ndarray,
    own_covariance: np.ndarray,
    own_step: np.ndarray,
    result: np.ndarray,
) -> None:
    """Judge every column as a new term of `spin`, whose star has the given `theta` and `covariance`.

    The rows of `result` receive the new term's slope; its curvature once the others adjust; the least Wald
    statistic that a present coupling would have beside it; and its score statistic in the star fitted alone,
    `own_step` away, which is chi-square for a false term. `scale` times the rows' `weights` are the stars'.
    """
    size, first = len(theta), stars.cell_start[spin]
    n_cells = stars.cell_start[spin + 1] - first
    columns = stars.columns[stars.slot_start[spin] : stars.slot_start[spin + 1]]
    x, z = np.empty((size, n_cells)), np.zeros(n_cells + LANES)
    _features(
        stars.words,
        spin,
        columns,
        theta,
        stars.rows[first : first + n_cells],
        x,
        z,
        np.empty(n_cells, np.uint32),
    )
    slopes, bends, curvature = np.empty(len(z)), np.empty(len(z)), 0.0
    for cell in range(0, n_cells, LANES):
        slope, bend = _slope_and_bend(LOGISTIC, load(z, cell))
        store(slopes, cell, slope)
        store(bends, cell, bend)
    for cell in range(n_cells):
        curvature += stars.weights[first + cell] * bends[cell]
    sums, shifts = aligned(32 * n_cells, weights.dtype), np.empty(size)
    for w in range(len(stars.words)):
        cell_sums(stars.words[w], weights, cells, sums)
        # The Hessian between each slot and the new terms, then their gradient.
        cross = np.zeros((size + 1, 32))
        for cell in range(n_cells):
            of_cell = sums[32 * cell : 32 * cell + 32]
            for slot in range(size + 1):
                factor = (
                    scale
                    * x[0, cell]
                    * (bends[cell] * x[slot, cell] if slot < size else slopes[cell])
                )
                for k in range(len(of_cell)):
                    cross[slot, k] += factor * of_cell[k]
        for k in range(min(32, result.shape[1] - 32 * w)):
            left, own_left, own_slope = curvature, curvature, cross[size, k]
            for a in range(size):
                shifts[a] = 0
                for b in range(size):
                    shifts[a] += covariance[a * size + b] * cross[b, k]
                    own_left -= own_covariance[a * size + b] * cross[a, k] * cross[b, k]
                left -= shifts[a] * cross[a, k]
                own_slope -= own_step[a] * cross[a, k]
            result[3, 32 * w + k] = (
                2 * own_slope**2 / (max(own_left, 1e-12 * curvature) + RIDGE / 2)
            )
            left = max(left, 1e-12 * curvature) + RIDGE / 2
            estimate, rival = cross[size, k] / left, np.inf
            for a in range(1, size):
                variance = covariance[a * size + a] + shifts[a] ** 2 / (2 * left)
                rival = min(rival, (theta[a] - shifts[a] * estimate) ** 2 / variance)
            result[0, 32 * w + k], result[1, 32 * w + k], result[2, 32 * w + k] = (
                cross[size, k],
                left,
                rival,
            )


@kernel
def row_influences(
    stars: Stars,
    words: np.ndarray,
    shape: int,
    theta: np.ndarray,
    mixing: np.ndarray,
    result: np.ndarray,
) -> None:
    """Add to `result[term, row]` each star's gradient for that row, times the star's block of `mixing`.

    `words` holds as many rows as `result`, whose width is whole lanes.
    """
    width = result.shape[1]
    signs = np.zeros(len(words) * 32 * width, np.float32)
    for column in range(len(words) * 32):
        source, target = words[column // 32], signs[column * width : (column + 1) * width]
        for row in range(len(source)):
            target[row] = -1 if source[row] & np.uint32(1 << column % 32) else 1
    flat = result.reshape(-1)
    for spin in range(len(stars.slot_start) - 1):
        first, size = stars.slot_start[spin], stars.slot_start[spin + 1] - stars.slot_start[spin]
        mix = mixing[stars.block_start[spin] : stars.block_start[spin + 1]]
        gradient = np.empty(size * LANES, np.float32)
        for row in range(0, width, LANES):
            own, field = load(signs, spin * width + row), lanes_like(signs, theta[first])
            for slot in range(first + 1, first + size):
                field = field + load(signs, stars.columns[slot] * width + row) * theta[slot]
            slope = _slope_and_bend(shape, own * field)[0] * own
            store(gradient, 0, slope)
            for slot in range(1, size):
                store(
                    gradient,
                    slot * LANES,
                    slope * load(signs, stars.columns[first + slot] * width + row),
                )
            for a in range(size):
                entry = stars.terms[first + a] * width + row
                total = load(flat, entry)
                for b in range(size):
                    total = total + load(gradient, b * LANES) * mix[a * size + b]
                store(flat, entry, total)


@kernel
def influences(
    words: np.ndarray,
    weights: np.ndarray,
    inflation: float,
    spin: int,
    sets: np.ndarray,
    result: np.ndarray,
) -> None:
    """Fill `result[set, j]` with the summed size of the covariance of `spin` and j within the set's cells.

    It is in standard deviations above its mean under independence, for rows worth 1 / `inflation` each.
    """
    cells, signed = np.empty(len(weights), np.uint32), np.empty(len(weights))
    for row in range(len(weights)):
        signed[row] = -weights[row] if words[spin // 32, row] >> spin % 32 & 1 else weights[row]
    for index in range(len(sets)):
        totals = tabulate(words, weights, sets[index], cells)[1]
        own, sums, products = (
            np.zeros(len(totals)),
            np.empty(32 * len(totals)),
            np.empty(32 * len(totals)),
        )
        for row in range(len(weights)):
            own[cells[row]] += signed[row]
        for w in range(len(words)):
            cell_sums(words[w], weights, cells, sums)
            cell_sums(words[w], signed, cells, products)
            for k in range(min(32, result.shape[1] - 32 * w)):
                excess = variance = 0.0
                for cell in range(len(totals)):
                    total, mine, other = totals[cell], own[cell], sums[32 * cell + k]
                    noise = (
                        inflation
                        * (total**2 - mine**2)
                        * (total**2 - other**2)
                        / total**2
                        / max(total - 1, 1)
                    )
                    excess += abs(products[32 * cell + k] - mine * other / total) - np.sqrt(
                        2 / np.pi * abs(noise)
                    )
                    variance += noise
                # Counts are whole, so a rare coincidence must not pass for many standard deviations.
                result[index, 32 * w + k] = excess / np.sqrt(variance + 4 * inflation**2)
