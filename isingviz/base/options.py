"""Bounded, documented options, from which widgets, command-line flags and URL keys derive."""

import math
from typing import Any

import param

from isingviz.base.errors import InputError
from isingviz.base.wording import listing


class Options(param.Parameterized):
    """A set of parameters that refuses unknown names and bad values with a message for the user."""

    def __init__(self, **values: Any) -> None:
        known = self.described()
        for name, value in values.items():
            if name not in known:
                raise InputError(
                    f"There is no option {name!r} here; the options are {listing(known, 99) or 'none'}."
                )
            if isinstance(value, float) and not math.isfinite(value):
                raise InputError(f"{name} must be a finite number, not {value}.")
        super().__init__()
        for name, value in values.items():
            try:
                setattr(self, name, value)
            except ValueError:
                raise InputError(
                    f"{name} must be {expected(known[name])}, not {value!r}."
                ) from None

    @classmethod
    def described(cls) -> dict[str, param.Parameter]:
        """The options, in the order in which to show them."""
        options = sorted(cls.param.objects(False).items(), key=lambda item: item[1].precedence or 0)
        return {name: option for name, option in options if name != "name"}

    @classmethod
    def parse(cls, name: str, text: str) -> Any:
        """The value of an option as typed in a flag or a URL."""
        option = cls.described()[name]
        try:
            value = _typed(option, text.strip())
        except (ValueError, KeyError):
            raise InputError(f"{name} must be {expected(option)}, not {text[:40]!r}.") from None
        return getattr(cls(**{name: value}), name)

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.described()}


def _typed(option: param.Parameter, text: str) -> Any:
    if isinstance(option, param.String):
        return text[:200]
    if isinstance(option, param.Boolean):
        return {"true": True, "false": False}[text.lower()]
    if isinstance(option, param.Selector):
        return {str(choice).lower(): choice for choice in option.objects}[text.lower()]
    number = float(text)
    return int(number) if isinstance(option, param.Integer) and number.is_integer() else number


def whole_numbers(name: str, text: str) -> list[int]:
    """A typed list, such as "3, 5 8"."""
    try:
        return sorted({int(word) for word in text.replace(",", " ").replace(";", " ").split()})
    except ValueError:
        raise InputError(
            f"{name} must be whole numbers with commas between them, not {text[:40]!r}."
        ) from None


def expected(option: param.Parameter) -> str:
    """The values that an option takes, in words."""
    if isinstance(option, param.Selector):
        return "one of " + ", ".join(map(str, option.objects))
    if isinstance(option, param.Boolean):
        return "true or false"
    if isinstance(option, param.String):
        return "text"
    kind = "a whole number" if isinstance(option, param.Integer) else "a number"
    low, high = getattr(option, "bounds", None) or (None, None)
    if low is None and high is None:
        return kind
    if high is None:
        return f"{kind} of at least {low:,}"
    if low is None:
        return f"{kind} of at most {high:,}"
    return f"{kind} from {low:,} to {high:,}"
