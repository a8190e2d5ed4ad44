"""Bounded, documented options, from which widgets, command-line flags and URL keys derive.

Numbers, booleans, text and choices can be typed. Any other kind of parameter is set from Python.
"""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import param

from isingviz.base.errors import InputError
from isingviz.base.wording import listing

_LONGEST_TEXT = 200  # characters; a limit on what a link can put into an option
_LONGEST_QUOTED = 40  # characters of a wrong value that a message repeats
_BOOLEANS = {"true": True, "false": False}


class Verbatim(param.Parameter):
    """An option that names something in the user's file, and so is kept exactly as it is given.

    Args:
        metavar: what stands for the value in the help of its flag.
        suggestions: the values that a menu starts with, by label. Without any, it is typed.
    """

    __slots__ = ("metavar", "suggestions")

    def __init__(
        self,
        default: object = None,
        *,
        label: str,
        doc: str,
        metavar: str,
        suggestions: Mapping[str, object] | None = None,
    ) -> None:
        super().__init__(default, label=label, doc=doc)
        self.metavar = metavar
        self.suggestions = dict(suggestions or {})


class Repeated(Verbatim):
    """Any number of verbatim values, held as a tuple. A single one may be given alone.

    Its flag is repeated for each value. In one text, semicolons stand between them.
    """

    __slots__ = ()

    def __init__(self, *, label: str, doc: str, metavar: str) -> None:
        super().__init__((), label=label, doc=doc, metavar=metavar)

    def __set__(self, owner: object, values: object) -> None:
        if values is None:
            values = ()
        elif isinstance(values, str) or not isinstance(values, Iterable):
            values = (values,)
        super().__set__(owner, tuple(values))


class Options(param.Parameterized):
    """A set of parameters that refuses unknown names and bad values with a message for the user."""

    def __init__(self, **values: Any) -> None:
        super().__init__()
        known = self.described()
        for name, value in values.items():
            if name not in known:
                names = listing(known, most=len(known)) or "none"
                raise InputError(f"There is no option {name!r} here; the options are {names}.")
            self._set_checked(known[name], value)

    def _set_checked(self, option: param.Parameter, value: object) -> None:
        if _is_number(option) and isinstance(value, float) and not math.isfinite(value):
            raise InputError(f"{option.name} must be a finite number, not {value}.")
        try:
            setattr(self, option.name, value)
        except (ValueError, TypeError) as error:
            if can_be_typed(option):
                message = f"{option.name} must be {expected(option)}, not {value!r}."
            else:
                message = f"{option.name} cannot be {value!r}. {error}"
            raise InputError(message) from None

    @classmethod
    def described(cls) -> dict[str, param.Parameter]:
        """The options, in the order in which to show them."""
        options = cls.param.objects(instance=False).values()
        in_order = sorted(options, key=lambda option: option.precedence or 0)
        # Every Parameterized has a `name`, which is no option.
        return {option.name: option for option in in_order if option.name != "name"}

    @classmethod
    def parse(cls, name: str, text: str) -> Any:
        """The value of the option `name`, from the text typed in a flag, a box or a URL."""
        option = cls.described()[name]
        if not can_be_typed(option):
            raise InputError(
                f"{name} cannot be typed, since it is a param.{type(option).__name__}. "
                "Set it from Python."
            )
        try:
            value = _from_text(option, text)
        except (ValueError, KeyError):
            quoted = text[:_LONGEST_QUOTED]
            raise InputError(f"{name} must be {expected(option)}, not {quoted!r}.") from None
        return getattr(cls(**{name: value}), name)

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.described()}


def can_be_typed(option: param.Parameter) -> bool:
    """Whether `Options.parse` knows this kind, so that a flag, a widget or a link can set it."""
    if option.constant or isinstance(option, param.Event):  # an Event is a Boolean with no value
        return False
    is_text_or_switch = isinstance(option, param.Boolean | param.String | Verbatim)
    return is_text_or_switch or _is_number(option) or _is_choice(option)


def expected(option: param.Parameter) -> str:
    """The values that an option takes, in words."""
    if not can_be_typed(option):
        return "set from Python"
    if _is_choice(option):
        # None is what an option is when it is left alone.
        return "one of " + ", ".join(str(choice) for choice in option.objects if choice is not None)
    if _is_number(option):
        kind = "a whole number" if isinstance(option, param.Integer) else "a number"
        return f"{kind} {_range_in_words(option)}".rstrip()
    return "true or false" if isinstance(option, param.Boolean) else "text"


def whole_numbers(name: str, text: str) -> list[int]:
    """A typed list, such as "3, 5 8", in order and without repeats. `name` words the error."""
    words = text.replace(",", " ").replace(";", " ").split()
    try:
        return sorted({int(word) for word in words})
    except ValueError:
        quoted = text[:_LONGEST_QUOTED]
        raise InputError(
            f"{name} must be whole numbers with commas between them, not {quoted!r}."
        ) from None


def _is_number(option: param.Parameter) -> bool:
    is_date = isinstance(option, param.Date | param.CalendarDate)  # subclasses of Number
    return isinstance(option, param.Number) and not is_date


def _is_choice(option: param.Parameter) -> bool:
    """Whether the option takes one value out of a list."""
    if not isinstance(option, param.Selector) or isinstance(option, param.ListSelector):
        return False
    return len(option.objects) > 0


def _from_text(option: param.Parameter, text: str) -> Any:
    """Raises ValueError or KeyError if the text is no value of this kind."""
    if isinstance(option, Repeated):
        return [part.strip() for part in text.split(";") if part.strip()]
    if isinstance(option, Verbatim):
        return text
    text = text.strip()
    if isinstance(option, param.String):
        return text[:_LONGEST_TEXT]
    if _is_choice(option):
        return _choice_written(option, text)
    if option.allow_None and text.lower() == "none":
        return None
    if isinstance(option, param.Boolean):
        return _BOOLEANS[text.lower()]
    if isinstance(option, param.Integer):
        with suppress(ValueError):
            return int(text)
        number = float(text)  # such as 1e5
        return int(number) if number.is_integer() else number
    return float(text)


def _choice_written(option: param.Selector, text: str) -> Any:
    """A choice by its value or else its label. Letter case only decides between look-alikes."""
    choices = [(str(choice), choice) for choice in option.objects]
    choices += [(str(label), choice) for label, choice in option.get_range().items()]
    if option.allow_None:
        choices.append(("None", None))
    exact = [choice for written, choice in choices if written == text]
    alike = [choice for written, choice in choices if written.lower() == text.lower()]
    if not alike:
        raise KeyError(text)
    return (exact or alike)[0]


def _range_in_words(option: param.Number) -> str:
    low, high = option.bounds or (None, None)
    takes_low, takes_high = option.inclusive_bounds
    if low is not None and high is not None and takes_low and takes_high:
        return f"from {low:,} to {high:,}"
    ends = []
    if low is not None:
        ends.append(f"of at least {low:,}" if takes_low else f"above {low:,}")
    if high is not None:
        ends.append(f"of at most {high:,}" if takes_high else f"below {high:,}")
    return " and ".join(ends)
