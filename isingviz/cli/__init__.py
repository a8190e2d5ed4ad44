"""The `isingviz` command.

Each subcommand is a module with `declare(parser)` and `run(args)`, and an entry in `COMMANDS`. Only
the chosen one is imported, so that `isingviz --help` is quick.
"""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from isingviz.base.errors import IsingError
from isingviz.cli.terminal import say, with_flags

COMMANDS = {
    "serve": "open the app (the default)",
    "fit": "learn a model from a file of samples",
    "sample": "simulate samples of a model",
    "study": "run a named study and write its table",
    "lesson": "save a lesson as one HTML file that needs no server",
    "calibrate": "diagnose an annealer from its runs, and write the next input",
}
# Exit statuses, by the conventions of the shell.
_FAILED = 1
_MISUSED = 2
_INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """One line, in place of the whole usage."""
        self.exit(_MISUSED, f"isingviz: {message} (see {self.prog} --help)\n")

    def print_help(self, file: object = None) -> None:
        say(*self.format_help().splitlines())


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command with these arguments, by default the process's, and give its exit status."""
    argv = _with_default_command(sys.argv[1:] if argv is None else argv)
    args = _parser_for(argv[0]).parse_args(argv)
    try:
        args.run(args)
    except IsingError as error:
        return _fail(with_flags(str(error)))
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        return _fail("There is not enough memory for this.")
    except KeyboardInterrupt:
        return _fail("Interrupted.", _INTERRUPTED)
    return 0


def _with_default_command(argv: Sequence[str]) -> list[str]:
    """So that `isingviz` and `isingviz --port 8000` open the app."""
    if not argv or (argv[0].startswith("--") and argv[0] not in ("--help", "--version")):
        return ["serve", *argv]
    return list(argv)


def _parser_for(chosen: str) -> argparse.ArgumentParser:
    """A parser that lists every subcommand, and knows the flags of the chosen one."""
    parser = _Parser(prog="isingviz", description="From binary samples to who interacts with whom.")
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    parser.set_defaults(run=_show_version)  # the only way to get here without a subcommand
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        sentence = f"{summary[0].upper()}{summary[1:]}."
        command = commands.add_parser(name, help=summary, description=sentence)
        if name == chosen:
            module = import_module(f"isingviz.cli.{name}")
            module.declare(command)
            command.set_defaults(run=module.run)
    return parser


def _show_version(_: argparse.Namespace) -> None:
    from importlib.metadata import version

    say(f"isingviz {version('isingviz')}")


def _fail(message: str, status: int = _FAILED) -> int:
    say(f"isingviz: {message}", file=sys.stderr)
    return status
