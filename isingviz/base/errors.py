"""Errors whose message is written for the user."""

from collections.abc import Iterable
from numbers import Integral


class IsingError(Exception):
    """Base class of the errors that the command and the app show as one line."""


class InputError(IsingError, ValueError):
    """The data, model or option cannot be used as given."""


class PositionError(InputError, IndexError):
    """There is no spin at that position."""


class Question(InputError):
    """The input is ambiguous, and setting `option` to one of `choices` would settle it."""

    def __init__(self, message: str, option: str = "", choices: Iterable[object] = ()) -> None:
        super().__init__(message)
        self.option = option
        self.choices = list(choices)


class MixingError(IsingError, RuntimeError):
    """The Markov chains did not reach equilibrium, so their samples would be wrong."""


class ConvergenceError(IsingError, RuntimeError):
    """A fit did not pass its optimality check."""


class Cancelled(IsingError):
    """The caller set the `cancel` event."""


def require_count(name: str, value: object, least: int = 1, most: int | None = None) -> int:
    """`value` as an int; whole floats such as 1e5 are welcome."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    if most is not None and int(value) > most:
        raise InputError(f"{name} is limited to {most:,}, and {value:,} was asked for.")
    return int(value)
