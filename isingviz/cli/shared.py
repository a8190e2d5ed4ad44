"""What the commands share. It imports little, so that `isingviz --help` is quick."""

import argparse
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from isingviz.base.errors import InputError

if TYPE_CHECKING:
    from isingviz.base.options import Options

Command = Callable[[argparse.Namespace], None]


def check_outputs(outputs: Sequence[Path | None], inputs: Sequence[Path | None] = ()) -> None:
    from isingviz.io.files import check_writable
    from isingviz.io.write.formats import check_text_name

    targets = [check_writable(output) for output in outputs if output]
    if len(set(targets)) < len(targets):
        raise InputError("The outputs need different files.")
    for target in targets:
        check_text_name(target)
        if any(
            source and target.exists() and source.exists() and target.samefile(source)
            for source in inputs
        ):
            raise InputError(f"Writing {target.name} would overwrite an input.")


def declare_output(
    parser: argparse.ArgumentParser, what: str, formats: Sequence[str], *, required: bool
) -> None:
    parser.add_argument(
        "-o", "--output", metavar="FILE", type=Path, required=required, help=f"write {what}"
    )
    parser.add_argument(
        "--format", type=str.lower, choices=formats, help="lanl is the bare matrix or histogram"
    )
    parser.add_argument("--threads", type=int, help="default: all cores")


def declare_options(
    parser: argparse.ArgumentParser, title: str, owners: Iterable[type["Options"]]
) -> list[str]:
    """A flag for each option of any of the classes; returns their names."""
    from isingviz.base.options import expected

    group = parser.add_argument_group(title)
    described = [owner.described() for owner in owners]
    options = {name: option for each in described for name, option in each.items()}
    for name, option in options.items():
        defaults = {each[name].default for each in described if name in each}
        default = option.default if len(defaults) == 1 else "the method's own"
        switch: dict[str, Any] = (
            {"nargs": "?", "const": "true"} if isinstance(option.default, bool) else {}
        )
        text = f"{option.doc} ({expected(option)}; default: {default})".replace("%", "%%")
        group.add_argument("--" + name.replace("_", "-"), help=text, **switch)
    return list(options)


def given_options(
    args: argparse.Namespace, flags: list[str], owner: type["Options"]
) -> dict[str, Any]:
    given = {name: getattr(args, name) for name in flags if getattr(args, name) is not None}
    for name in given.keys() - owner.described().keys():
        raise InputError(f"The method {args.method} has no option --{name.replace('_', '-')}.")
    return {name: owner.parse(name, text) for name, text in given.items()}


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], object]]:
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}% |{bar}| {elapsed}"
    with tqdm(desc=label, total=100, bar_format=layout, leave=False, disable=None) as bar:
        yield lambda done: bar.update(int(100 * done) - bar.n)


def with_flags(message: str) -> str:
    return re.sub(r"`(\w+)`", lambda name: "--" + name[1].replace("_", "-"), message)


def say(*lines: str, file: Any = None) -> None:
    """Names come from files, and must not steer the terminal."""
    for line in lines:
        print("".join(char if char.isprintable() else " " for char in line), file=file)
