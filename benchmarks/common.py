"""Timing and reporting, shared by the benchmarks."""

import os
import time
from pathlib import Path


def best_time(function, repeats=7, seconds=1.0):
    """The least wall time over at least `repeats` calls and `seconds`, after one that compiles."""
    function()
    times, end = [], time.perf_counter() + seconds
    while len(times) < repeats or time.perf_counter() < end:
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def print_table(title, rows):
    """Rows are dicts with the same keys, printed as Markdown as they come."""
    print(f"\n## {title}\n")
    for number, row in enumerate(rows):
        if number == 0:
            print_row(row)
            print_row(["---"] * len(row))
        print_row(row.values())


def print_row(cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def milliseconds(seconds):
    return f"{seconds * 1e3:,.0f} ms" if seconds >= 0.1 else f"{seconds * 1e3:.1f} ms"


def data_file(name):
    """A file of other people's data, or None with the reason printed."""
    if "ISINGVIZ_DATA" in os.environ:
        return Path(os.environ["ISINGVIZ_DATA"], name)
    print(f"\nSkipped {name}: ISINGVIZ_DATA is not set.")
    return None
