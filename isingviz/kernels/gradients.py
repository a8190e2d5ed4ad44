"""One pass over the samples: the gradient of the screening loss, for sixteen spins at a time.

Features are +-1, so neither matrix product needs a multiplication. Eight features make a byte.
Going forward, a table gives that byte's share of the local field; going back, each residual is
added to the byte's bin, and the 256 bins are folded into eight sums.

The bins hold integers. In floats, each would round its many equal residuals in its own way, and the
differences between near-collinear features, which cold or sparse data consist of, would be noise.

The working arrays are flat, with a set of lanes for each row, parameter or entry of a table, and a
lane for each target.
"""

import math
from typing import Any

import numpy as np

from isingviz.kernels.bits import WORD
from isingviz.kernels.compiling import inlined, kernel
from isingviz.kernels.lanes import LANES, aligned, exp, lanes_like, load, negate_where, store

# The shapes of the loss.
EXPONENTIAL = 0  # exp(-z), for interaction screening
LOGISTIC = 1  # ln(1 + exp(-2z)), for the pseudo-likelihood

_BLOCK_ROWS = 6144  # whose local fields stay in the cache: 384 KiB in float32
_BYTE = 8  # bits
_BYTES_PER_WORD = WORD // _BYTE
_BYTE_MASK = 2**_BYTE - 1
_TABLE_SIZE = 2**_BYTE * LANES
_HEADROOM_BITS = 2  # of an integer sum: one for its sign, and one for rounding
_MIN_RESIDUAL_SUM = 1e-20  # keeps the scale of the integers finite in float32


@kernel
def loss_gradients(
    features: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    integer: np.dtype,
    loss: int,
    theta: np.ndarray,
    gradient: np.ndarray,
    curvature: np.ndarray,
    row_curvature: np.ndarray,
) -> None:
    """Differentiate the sum over rows of weight * loss(z), for each target.

    Here z = target * (theta[0] + theta[1:] . features).

    Args:
        features: packed words.
        targets: packed words, with a column for each row of `theta`.
        weights: of the rows. Their type, float32 or float64, is that of all the arithmetic.
        integer: the signed type that is as wide as the weights.
        loss: `EXPONENTIAL` or `LOGISTIC`.
        theta: [target, parameter].
        gradient: [target, parameter], added to.
        curvature: by target, added to: the sum over rows of weight * the second derivative in z.
        row_curvature: [target, row], receives the terms of that sum, unless it is empty.
    """
    n_targets, n_parameters = theta.shape
    n_words, n_rows = features.shape
    coefficients = aligned((1 + n_words * WORD) * LANES, weights.dtype)
    tables = aligned(_BYTES_PER_WORD * _TABLE_SIZE, weights.dtype)
    by_row = aligned(min(_BLOCK_ROWS, n_rows) * LANES, weights.dtype)  # fields, then residuals
    by_lane = aligned(LANES, weights.dtype)  # through which single lanes are read
    scales = aligned(LANES, weights.dtype)
    sums = aligned(len(coefficients), integer)
    # The way back reuses the memory of the way forward, which is in the cache.
    bins = tables.view(integer)
    residuals = by_row.view(integer)
    for first in range(0, n_targets, LANES):
        n_lanes = min(LANES, n_targets - first)
        is_zero = _fill_coefficients(theta, first, coefficients)
        for start in range(0, n_rows, _BLOCK_ROWS):
            end = min(start + _BLOCK_ROWS, n_rows)

            # Forward, to the local fields.
            for row in range(end - start):
                store(by_row, row * LANES, load(coefficients, 0))
            if not is_zero:
                for w in range(n_words):
                    of_word = coefficients[(1 + w * WORD) * LANES :]
                    _add_fields(features[w, start:end], of_word, tables, by_row)

            # From each local field to the loss's derivative in it.
            total_residual = lanes_like(weights, 0)
            total_curvature = lanes_like(weights, 0)
            target_words = targets[first // WORD, start:end]
            block_weights = weights[start:end]
            for row in range(end - start):
                is_down = target_words[row] >> (first % WORD)
                z = negate_where(is_down, load(by_row, row * LANES))
                residual, own_curvature = _derivatives(loss, z, block_weights[row])
                if len(row_curvature):
                    store(by_lane, 0, own_curvature)
                    for lane in range(n_lanes):
                        row_curvature[first + lane, start + row] = by_lane[lane]
                store(by_row, row * LANES, negate_where(~is_down, residual))
                total_residual = total_residual + residual
                total_curvature = total_curvature + own_curvature
            store(by_lane, 0, total_curvature)
            for lane in range(n_lanes):
                curvature[first + lane] += by_lane[lane]

            # Back, in integers, to the gradient.
            scale = _integer_scales(total_residual, scales)
            total = lanes_like(sums, 0)
            for row in range(end - start):
                rounded = lanes_like(sums, load(by_row, row * LANES) * scale)
                store(residuals, row * LANES, rounded)
                total = total + rounded
            store(sums, 0, total)
            for w in range(n_words):
                _correlate(features[w, start:end], residuals, bins, sums[(1 + w * WORD) * LANES :])
            for lane in range(n_lanes):
                for p in range(n_parameters):
                    gradient[first + lane, p] += sums[p * LANES + lane] / np.float64(scales[lane])


@inlined
def _fill_coefficients(theta: np.ndarray, first: int, coefficients: np.ndarray) -> bool:
    """Lay out the rows of `theta` from `first` as lanes, padded with 0. True if all are 0."""
    for offset in range(0, len(coefficients), LANES):
        store(coefficients, offset, 0)
    is_zero = True
    for lane in range(min(LANES, len(theta) - first)):
        for p in range(theta.shape[1]):
            coefficients[p * LANES + lane] = theta[first + lane, p]
            is_zero &= theta[first + lane, p] == 0
    return is_zero


@inlined
def _derivatives(loss: int, z: Any, weight: float) -> tuple[Any, Any]:
    """The residual, which is minus the derivative of weight * loss(z), and the curvature."""
    if loss == EXPONENTIAL:
        residual = exp(0 - z) * weight
        return residual, residual
    odds = exp(z + z)
    unweighted = 2 / (1 + odds)
    residual = unweighted * weight
    return residual, residual * (unweighted * odds)


@inlined
def _integer_scales(total_residual: Any, scales: np.ndarray) -> Any:
    """The largest powers of two at which no sum overflows, both as lanes and in `scales`."""
    store(scales, 0, total_residual)
    usable_bits = _BYTE * scales.itemsize - _HEADROOM_BITS
    for lane in range(LANES):
        _, exponent = math.frexp(scales[lane] + _MIN_RESIDUAL_SUM)
        scales[lane] = math.ldexp(1.0, usable_bits - exponent)
    return load(scales, 0)


@kernel
def _add_fields(
    words: np.ndarray, coefficients: np.ndarray, tables: np.ndarray, fields: np.ndarray
) -> None:
    """Add to each row's `fields` the sum of coefficient * feature over one word's features."""
    for byte in range(_BYTES_PER_WORD):
        table = byte * _TABLE_SIZE
        store(tables, table, 0)
        # Each bit doubles the part of the table that is filled.
        for bit in range(_BYTE):
            coefficient = load(coefficients, (byte * _BYTE + bit) * LANES)
            half = LANES << bit
            for entry in range(table, table + half, LANES):
                partial = load(tables, entry)
                store(tables, entry, partial + coefficient)
                store(tables, entry + half, partial - coefficient)
    for row in range(len(words)):
        word = words[row]
        total = load(fields, row * LANES)
        for byte in range(_BYTES_PER_WORD):
            bits = (word >> _BYTE * byte) & _BYTE_MASK
            total = total + load(tables, byte * _TABLE_SIZE + bits * LANES)
        store(fields, row * LANES, total)


@kernel
def _correlate(
    words: np.ndarray, residuals: np.ndarray, bins: np.ndarray, sums: np.ndarray
) -> None:
    """Set `sums` to the sum over rows of residual * feature, for each of one word's features."""
    for entry in range(0, _BYTES_PER_WORD * _TABLE_SIZE, LANES):
        store(bins, entry, 0)
    for row in range(len(words)):
        word = words[row]
        residual = load(residuals, row * LANES)
        for byte in range(_BYTES_PER_WORD):
            bits = (word >> _BYTE * byte) & _BYTE_MASK
            entry = byte * _TABLE_SIZE + bits * LANES
            store(bins, entry, load(bins, entry) + residual)
    for byte in range(_BYTES_PER_WORD):
        table = byte * _TABLE_SIZE
        # The two halves differ in the highest bit, and their sum is the table of the lower bits.
        for bit in range(_BYTE - 1, -1, -1):
            half = LANES << bit
            total = lanes_like(sums, 0)
            for entry in range(table, table + half, LANES):
                up = load(bins, entry)
                down = load(bins, entry + half)
                total = total + (up - down)
                store(bins, entry, up + down)
            store(sums, (byte * _BYTE + bit) * LANES, total)
