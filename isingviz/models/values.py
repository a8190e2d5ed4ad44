"""Coefficients, given as a number or as a range to draw from."""

import numpy as np

from isingviz.base.errors import InputError

Values = float | tuple[float, float]


def draw(
    name: str, values: Values | np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """`count` coefficients, uniform in the range. `name` is the option's, for the error message.

    A single number uses up the generator just as a range does, so that changing one option leaves
    the others as they were drawn.
    """
    try:
        low, high = np.broadcast_to(np.asarray(values, float), 2)
        return rng.uniform(low, high, count)
    except (TypeError, ValueError, OverflowError):
        raise InputError(
            f"{name} must be a finite number or a pair (low, high), not {values!r}."
        ) from None


def random_signs(count: int, rng: np.random.Generator) -> np.ndarray:
    return rng.choice([-1, 1], count)


def checked_beta(beta: float) -> float:
    if not 0 <= beta < np.inf:
        raise InputError(f"beta must be a finite number of at least 0, not {beta!r}.")
    return beta
