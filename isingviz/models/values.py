"""Coefficients, given as a number or as a range to draw from."""

import numpy as np

from isingviz.base.errors import InputError

Values = float | tuple[float, float]


def draw(
    name: str, values: Values | np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """A number uses the generator as a range does, so that changing one choice leaves the others as drawn."""
    try:
        low, high = np.broadcast_to(np.asarray(values, float), 2)
        return rng.uniform(low, high, count)
    except (TypeError, ValueError, OverflowError):
        raise InputError(
            f"{name} must be a finite number or a pair (low, high), not {values!r}."
        ) from None


def checked_beta(beta: float) -> float:
    if not 0 <= beta < np.inf:
        raise InputError(f"beta must be a finite number of at least 0, not {beta!r}.")
    return beta
