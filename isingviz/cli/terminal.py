"""What the commands print. It imports little, so that `isingviz --help` is quick."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

from isingviz.base.wording import with_options


def say(*lines: str, file: TextIO | None = None) -> None:
    """Print lines without their control characters: names in a file must not steer the terminal."""
    stream = file or sys.stdout
    try:
        for line in lines:
            print("".join(char if char.isprintable() else " " for char in line), file=stream)
        stream.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. The command still has its files to write.
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())


def flag_of(option: str) -> str:
    return "--" + option.replace("_", "-")


def with_flags(message: str) -> str:
    """The message with each `option` in backquotes written as its flag."""
    return with_options(message, flag_of)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], object]]:
    """A `progress` function that draws a bar, if the output is a terminal."""
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}% |{bar}| {elapsed}"
    with tqdm(desc=label, total=100, bar_format=layout, leave=False, disable=None) as bar:
        yield lambda done: bar.update(int(100 * done) - bar.n)
