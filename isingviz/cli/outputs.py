"""The files that the commands write: their flags, and what is checked before any work."""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path

from isingviz.base.errors import InputError
from isingviz.io.files import check_writable


def declare_output(parser: argparse.ArgumentParser, what: str, *, required: bool) -> None:
    """The flag -o. `what` completes "write" in its help."""
    parser.add_argument(
        "-o", "--output", metavar="FILE", type=Path, required=required, help=f"write {what}"
    )


def declare_format(parser: argparse._ActionsContainer, formats: Iterable[str]) -> None:
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=list(formats),
        help="lanl is the bare matrix or histogram",
    )


def check_outputs(outputs: Sequence[Path | None], inputs: Sequence[Path | None] = ()) -> None:
    """Refuse outputs that cannot be written, or would replace each other or an input.

    None stands for a file that was not asked for.
    """
    targets = [check_writable(output) for output in outputs if output is not None]
    if len(set(targets)) < len(targets):
        raise InputError("The outputs need different files.")
    sources = [source.expanduser() for source in inputs if source is not None]
    for target in targets:
        if any(_is_same_file(target, source) for source in sources):
            raise InputError(f"Writing {target.name} would overwrite an input.")


def _is_same_file(one: Path, other: Path) -> bool:
    return one.exists() and other.exists() and one.samefile(other)
