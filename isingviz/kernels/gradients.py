"""One pass over the samples: the gradient of the screening loss, for sixteen spins at a time.

Features are +-1, so neither matrix product needs a multiplication. Eight features make a byte. Going
forward, a table gives that byte's share of the local field; going back, each residual is added to the
byte's bucket, and the 256 buckets are folded into eight sums.

The buckets hold integers. In floats, each would round its many equal residuals in its own way, and the
differences between near-collinear features, which cold or sparse data consist of, would be noise.
"""

import math

import numpy as np

from isingviz.kernels import kernel
from isingviz.kernels.lanes import LANES, aligned, exp, lanes_like, load, negate_where, store

EXPONENTIAL, LOGISTIC = 0, 1

_BLOCK = 6144  # rows whose local fields stay in cache
_TABLE = 256 * LANES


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
    """Sum weight * loss(z) over rows, z = target * (theta[0] + theta[1:] . features), and differentiate.

    `features` and `targets` are packed words, with one target for each row of `theta`. The loss is
    exp(-z) or ln(1 + exp(-2z)), computed in the precision of `weights`, which `integer` must match in
    width. The results are added to `gradient` and `curvature` (the summed second derivative in z). Unless
    it is empty, `row_curvature[target, row]` receives the terms of that sum.
    """
    n_targets, n_parameters = theta.shape
    n_words, n_rows = features.shape
    tables = aligned(4 * _TABLE, weights.dtype)
    fields = aligned(min(_BLOCK, n_rows) * LANES, weights.dtype)
    coefficients = aligned((n_words * 32 + 1) * LANES, weights.dtype)
    buckets, residuals = tables.view(integer), fields.view(integer)
    sums, scales = aligned(len(coefficients), integer), aligned(LANES, weights.dtype)
    for first in range(0, n_targets, LANES):
        n_lanes = min(LANES, n_targets - first)
        all_zero = True
        for slot in range(0, len(coefficients), LANES):
            store(coefficients, slot, 0)
        for lane in range(n_lanes):
            for p in range(n_parameters):
                coefficients[p * LANES + lane] = theta[first + lane, p]
                all_zero &= theta[first + lane, p] == 0
        for start in range(0, n_rows, _BLOCK):
            end = min(start + _BLOCK, n_rows)
            for row in range(end - start):
                store(fields, row * LANES, load(coefficients, 0))
            for w in range(0 if all_zero else n_words):
                _add_fields(
                    features[w, start:end], coefficients, (w * 32 + 1) * LANES, tables, fields
                )

            total_slope = total_curvature = lanes_like(weights, 0)
            target_words, block_weights = targets[first // 32, start:end], weights[start:end]
            for row in range(end - start):
                signs = target_words[row] >> (first % 32)
                z = negate_where(signs, load(fields, row * LANES))
                if loss == EXPONENTIAL:
                    slope = bend = exp(0 - z) * block_weights[row]
                else:
                    odds = exp(z + z)
                    q = 2 / (1 + odds)
                    slope = q * block_weights[row]
                    bend = slope * (q * odds)
                if len(row_curvature):
                    store(tables, 0, bend)
                    for lane in range(n_lanes):
                        row_curvature[first + lane, start + row] = tables[lane]
                store(fields, row * LANES, negate_where(~signs, slope))
                total_slope, total_curvature = total_slope + slope, total_curvature + bend
            store(scales, 0, total_curvature)
            for lane in range(n_lanes):
                curvature[first + lane] += scales[lane]

            # The largest power of two at which no sum overflows.
            store(scales, 0, total_slope)
            for lane in range(LANES):
                scales[lane] = math.ldexp(
                    1.0, 8 * sums.itemsize - 2 - math.frexp(scales[lane] + 1e-20)[1]
                )
            scale, total = load(scales, 0), lanes_like(sums, 0)
            for row in range(end - start):
                residual = lanes_like(sums, load(fields, row * LANES) * scale)
                store(residuals, row * LANES, residual)
                total = total + residual
            store(sums, 0, total)
            for w in range(n_words):
                _correlate(features[w, start:end], residuals, buckets, sums, (w * 32 + 1) * LANES)
            for lane in range(n_lanes):
                for p in range(n_parameters):
                    gradient[first + lane, p] += sums[p * LANES + lane] / np.float64(scales[lane])


@kernel
def _add_fields(
    words: np.ndarray, coefficients: np.ndarray, offset: int, tables: np.ndarray, fields: np.ndarray
) -> None:
    for byte in range(4):
        table = byte * _TABLE
        store(tables, table, 0)
        for bit in range(8):
            coefficient = load(coefficients, offset + (byte * 8 + bit) * LANES)
            half = LANES << bit
            for entry in range(table, table + half, LANES):
                partial = load(tables, entry)
                store(tables, entry, partial + coefficient)
                store(tables, entry + half, partial - coefficient)
    for row in range(len(words)):
        word = words[row]
        total = load(fields, row * LANES)
        for byte in range(4):
            total = total + load(tables, byte * _TABLE + (word >> 8 * byte & 255) * LANES)
        store(fields, row * LANES, total)


@kernel
def _correlate(
    words: np.ndarray, residuals: np.ndarray, buckets: np.ndarray, sums: np.ndarray, offset: int
) -> None:
    for entry in range(0, 4 * _TABLE, LANES):
        store(buckets, entry, 0)
    for row in range(len(words)):
        word = words[row]
        residual = load(residuals, row * LANES)
        for byte in range(4):
            entry = byte * _TABLE + (word >> 8 * byte & 255) * LANES
            store(buckets, entry, load(buckets, entry) + residual)
    for byte in range(4):
        table = byte * _TABLE
        for bit in range(7, -1, -1):
            half = LANES << bit
            total = lanes_like(sums, 0)
            for entry in range(table, table + half, LANES):
                up, down = load(buckets, entry), load(buckets, entry + half)
                total = total + (up - down)
                store(buckets, entry, up + down)
            store(sums, offset + (byte * 8 + bit) * LANES, total)
