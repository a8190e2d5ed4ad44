"""`isingviz lesson`"""

import argparse

from isingviz.cli.outputs import declare_output
from isingviz.cli.terminal import say
from isingviz.io.files import atomic
from isingviz.io.suffixes import HTML
from isingviz.views.lessons.texts import LESSONS


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name", metavar="NAME", type=str.lower, choices=list(LESSONS), help=", ".join(LESSONS)
    )
    declare_output(parser, "the lesson here", required=True)


def run(args: argparse.Namespace) -> None:
    with atomic(args.output, HTML) as temporary:
        from isingviz.views.lessons.lesson import lesson_html  # too slow for --help or a refusal

        temporary.write_text(lesson_html(args.name), "utf-8")
    say(f"Wrote {args.output}.")
