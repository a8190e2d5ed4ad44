"""`isingviz serve`"""

import argparse
import subprocess
import sys

from isingviz.cli.shared import Command


def declare(parser: argparse.ArgumentParser) -> Command:
    parser.add_argument(
        "--host",
        nargs="?",
        const="0.0.0.0",
        default="127.0.0.1",
        help="let others in, on every address or on this one",
    )
    parser.add_argument("--port", type=int, help="default: 5006, or any free port if that is taken")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")

    def run(args: argparse.Namespace) -> None:
        # Another process shares the compiling, and later spares this one's interpreter.
        helper = subprocess.Popen(
            [sys.executable, "-P", "-m", "isingviz.cli.warm_up"], stderr=subprocess.DEVNULL
        )
        try:
            from isingviz.views.server import serve

            serve(host=args.host, port=args.port, browser=not args.no_browser)
        finally:
            helper.terminate()

    return run
