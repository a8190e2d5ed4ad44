"""High powers of a non-negative matrix, and their derivatives, without overflow."""

from typing import NamedTuple

import numpy as np


class ScaledPower(NamedTuple):
    """The power and its derivatives are exp(`log_scale`) times those held here."""

    matrix: np.ndarray  # [..., row, column]
    derivatives: np.ndarray  # [..., direction, row, column]
    log_scale: np.ndarray  # [...]


def scaled_power(
    matrix: np.ndarray, exponent: int, directions: np.ndarray | None = None
) -> ScaledPower:
    """`matrix` ** `exponent`, by repeated squaring.

    Args:
        matrix: [..., row, column], where leading axes are batches.
        exponent: at least 1.
        directions: [..., direction, row, column], the derivatives of `matrix`; by default none.
    """
    matrix = matrix[..., None, :, :]  # to broadcast over the directions
    if directions is None:
        directions = matrix[..., :0, :, :]
    power = matrix
    derivatives = directions
    log_scale = np.zeros((*matrix.shape[:-2], 1, 1))
    for digit in f"{exponent:b}"[1:]:
        derivatives = power @ derivatives + derivatives @ power
        power = power @ power
        if digit == "1":
            derivatives = power @ directions + derivatives @ matrix
            power = power @ matrix
        scale = power.max(axis=(-1, -2), keepdims=True)
        power = power / scale
        derivatives = derivatives / scale
        log_scale = 2 * log_scale + np.log(scale)
    return ScaledPower(power[..., 0, :, :], derivatives, log_scale[..., 0, 0, 0])
