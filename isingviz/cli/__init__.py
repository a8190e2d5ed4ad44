"""The `isingviz` command. Each subcommand is a module, imported only when it is chosen."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from isingviz.base.errors import IsingError
from isingviz.cli.shared import say, with_flags

COMMANDS = {
    "serve": "open the app (the default)",
    "fit": "learn a model from a file of samples",
    "sample": "simulate samples of a model",
    "study": "run a named study and write its table",
    "lesson": "save a lesson as one HTML file that needs no server",
    "calibrate": "diagnose an annealer from its runs, and write the next input",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"isingviz: {message} (see {self.prog} --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    argv = list(sys.argv[1:] if argv is None else argv)
    if not argv or (argv[0].startswith("--") and argv[0] not in ("--help", "--version")):
        argv.insert(0, "serve")
    parser = _Parser(prog="isingviz", description="From binary samples to who interacts with whom.")
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
        if name == argv[0]:
            command.set_defaults(run=import_module(f"isingviz.cli.{name}").declare(command))
    args = parser.parse_args(argv)
    try:
        getattr(args, "run", _show_version)(args)
    except IsingError as error:
        return _fail(with_flags(str(error)))
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        return _fail("There is not enough memory for this.")
    except KeyboardInterrupt:
        return _fail("Interrupted.", 130)
    return 0


def _show_version(_: argparse.Namespace) -> None:
    from importlib.metadata import version

    print("isingviz", version("isingviz"))


def _fail(message: str, status: int = 1) -> int:
    say(f"isingviz: {message}", file=sys.stderr)
    return status
