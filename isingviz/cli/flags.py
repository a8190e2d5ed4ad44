"""Flags from classes of `Options`, and the options from the flags that were given."""

import argparse
from collections.abc import Iterable
from typing import Any

import param

from isingviz.base.options import Options, Repeated, Verbatim, expected
from isingviz.cli.terminal import flag_of


def declare_options(
    parser: argparse.ArgumentParser, title: str, owners: Iterable[type[Options]]
) -> None:
    """A titled group with a flag for each option of any of the classes."""
    group = parser.add_argument_group(title)
    for name, namesakes in _options_by_name(owners).items():
        option = namesakes[-1]
        text = _help(option, _default_in_words(namesakes))
        group.add_argument(flag_of(name), help=text.replace("%", "%%"), **_syntax(option))


def given_names(args: argparse.Namespace, owners: Iterable[type[Options]]) -> list[str]:
    """Those options of any of the classes whose flags were given."""
    return [name for name in _options_by_name(owners) if getattr(args, name) is not None]


def given_options(args: argparse.Namespace, owner: type[Options]) -> dict[str, Any]:
    """The values of those options of the class whose flags were given."""
    options = {}
    for name in given_names(args, [owner]):
        given = getattr(args, name)
        # argparse has already made a list of a repeated flag, and a boolean of a --no- pair.
        options[name] = owner.parse(name, given) if isinstance(given, str) else given
    return options


def declare_threads(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--threads", type=int, help="default: all cores")


def _options_by_name(owners: Iterable[type[Options]]) -> dict[str, list[param.Parameter]]:
    by_name: dict[str, list[param.Parameter]] = {}
    for owner in owners:
        for name, option in owner.described().items():
            by_name.setdefault(name, []).append(option)
    return by_name


def _syntax(option: param.Parameter) -> dict[str, Any]:
    """The arguments of `add_argument` that say how the flag is written."""
    if isinstance(option, Repeated):
        return {"action": "append", "metavar": option.metavar}
    if isinstance(option, Verbatim):
        return {"metavar": option.metavar}
    if _is_yes_no_or_unset(option):
        return {"action": argparse.BooleanOptionalAction}
    if isinstance(option, param.Boolean):
        return {"nargs": "?", "const": "true"}
    return {}


def _is_yes_no_or_unset(option: param.Parameter) -> bool:
    """Such a choice becomes a pair of flags, such as --header and --no-header."""
    if not isinstance(option, param.Selector):
        return False
    return sorted(map(repr, option.objects)) == ["False", "None", "True"]


def _help(option: param.Parameter, default: str | None) -> str:
    details = []
    if isinstance(option, Repeated):
        details.append("repeatable")
    elif not isinstance(option, Verbatim) and not _is_yes_no_or_unset(option):
        details.append(expected(option))
    if default is not None:
        details.append(f"default: {default}")
    description = option.doc or option.label
    return f"{description} ({'; '.join(details)})" if details else description


def _default_in_words(namesakes: list[param.Parameter]) -> str | None:
    """None if the option is simply unset by default. Only methods share a flag."""
    if len({repr(option.default) for option in namesakes}) > 1:
        return "the method's own"
    option = namesakes[0]
    if option.default is None or isinstance(option, Repeated):
        return None
    return str(option.default)
