"""`isingviz lesson`"""

import argparse
from pathlib import Path

from isingviz.cli.shared import Command, say


def declare(parser: argparse.ArgumentParser) -> Command:
    from isingviz.views.lessons.texts import LESSONS

    parser.add_argument(
        "name", metavar="NAME", type=str.lower, choices=list(LESSONS), help=", ".join(LESSONS)
    )
    parser.add_argument(
        "-o", "--output", metavar="FILE", type=Path, required=True, help="write the lesson here"
    )

    def run(args: argparse.Namespace) -> None:
        from isingviz.io.files import atomic
        from isingviz.views.lessons.lesson import lesson_html

        with atomic(args.output) as temporary:
            temporary.write_text(lesson_html(args.name), "utf-8")
        say(f"Wrote {args.output}.")

    return run
