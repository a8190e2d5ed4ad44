"""`isingviz serve`"""

import argparse
import subprocess
import sys


def declare(parser: argparse.ArgumentParser) -> None:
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
    # Compiling holds the interpreter's lock, so another process fills numba's cache. It starts
    # before the slow import below. -P keeps files in the current folder from shadowing modules.
    compiler = subprocess.Popen(
        [sys.executable, "-P", "-m", "isingviz.cli.warm_up"], stderr=subprocess.DEVNULL
    )
    try:
        from isingviz.views.server import serve

        serve(host=args.host, port=args.port, browser=not args.no_browser)
    finally:
        compiler.terminate()
