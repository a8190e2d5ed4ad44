"""Every method on every kind of input, each interface, the largest fit, and starting up."""

import os
import subprocess
import sys
import tempfile
import threading
import time
import tracemalloc
from pathlib import Path

import numpy as np
from annealer_file import whole_command
from common import best_time, milliseconds, print_table
from inputs import KINDS, samples_of

import isingviz as iv

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from browsing import chromium, running

PATIENCE = 3  # seconds for one fit
LARGEST = """
import isingviz as iv, time
model = iv.models.random_regular(5000, 4, coupling=0.3, glass=True, seed=1)
samples, start = iv.sample(model, 100_000, seed=1), time.perf_counter()
exact = iv.learn(samples, "rple", threshold=0.15).edges == model.edges
peak = open("/proc/self/status").read().split("VmHWM:")[1].split()[0]
print(time.perf_counter() - start, exact, peak)
"""


def timed(function):
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def fit_time(samples, method, structure):
    """In seconds, or the reason why there is none."""
    cancel = threading.Event()
    timer = threading.Timer(PATIENCE, cancel.set)
    timer.start()
    try:
        first = timed(lambda: iv.learn(samples, method, structure=structure, cancel=cancel))
        return (
            first
            if first > 0.5
            else min(first, timed(lambda: iv.learn(samples, method, structure=structure)))
        )
    except iv.Cancelled:
        return f"over {PATIENCE} s"
    except iv.IsingError:
        return "refused"
    finally:
        timer.cancel()


def peak(function):
    tracemalloc.start()
    function()
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{most / 1e6:,.0f} MB" if most > 1e6 else "under 1 MB"


def methods():
    inputs, tenth = {kind: samples_of(kind) for kind in KINDS}, samples_of("hubs", 0.1)
    for method, described in iv.METHODS.items():
        structures = {
            kind: KINDS[kind][0]() if described.needs_structure else None for kind in KINDS
        }
        seconds = {
            kind: fit_time(samples, method, structures[kind]) for kind, samples in inputs.items()
        }
        row = {
            kind: value if isinstance(value, str) else milliseconds(value)
            for kind, value in seconds.items()
        }
        row |= {"hubs: memory": "", "10x the samples": "", "over RPLE": ""}
        if not isinstance(seconds["hubs"], str):
            row["hubs: memory"] = peak(
                lambda m=method, s=structures: iv.learn(inputs["hubs"], m, structure=s["hubs"])
            )
            row["over RPLE"] = f"{seconds['hubs'] / fit_time(inputs['hubs'], 'rple', None):.1f}x"
            if not isinstance(small := fit_time(tenth, method, structures["hubs"]), str):
                row["10x the samples"] = f"{seconds['hubs'] / small:.1f}x"
        yield {"method": f"`{method}`", **row}


def interfaces(folder):
    for kind, (build, n_samples) in KINDS.items():
        model, samples, path = build(), samples_of(kind), Path(folder, "samples.csv")
        iv.io.write_samples(samples, path)
        seconds, megabytes = whole_command(path, "auto")
        draw, fewer = (
            best_time(lambda m=model, n=n: iv.sample(m, n, seed=1), 1, 0)
            for n in (n_samples, n_samples // 10)
        )
        yield {
            "input": kind,
            "size": f"{samples.n_spins:,} x {samples.n_samples:,}",
            "`iv.sample`": milliseconds(draw),
            "over a tenth": f"{draw / fewer:.1f}x",
            "read and fit": milliseconds(timed(lambda path=path: iv.learn(iv.read_samples(path)))),
            "`isingviz fit`": f"{seconds:.1f} s, {megabytes:.0f} MB",
            "the page, as a widget": milliseconds(
                timed(lambda s=samples: iv.views.YourData(s, resamples=0, check=False))
            ),
        }


def largest():
    seconds, exact, kilobytes = subprocess.check_output(
        [sys.executable, "-c", LARGEST], text=True
    ).split()
    matrix = np.ones((3000, 3000), np.float32)
    # A pass is two products of samples x spins x spins; a fit of this kind takes five.
    worth = 5 * 4 * 100_000 * 5000**2 / (2 * 3000**3 / best_time(lambda: matrix @ matrix, 3))
    row = {
        "time": f"{float(seconds):.0f} s",
        "peak memory": f"{int(kilobytes) / 2**20:.1f} GB",
        "exact graph": exact,
    }
    return row | {"five passes at the float32 matrix-multiply peak": f"{worth:.0f} s"}


def starting(folder):
    seconds = best_time(
        lambda: subprocess.check_output([sys.executable, "-m", "isingviz", "--help"]), 3
    )
    yield {"what": "`isingviz --help`", "time": milliseconds(seconds)}
    command = ["-m", "isingviz", "serve", "--port", "{port}", "--no-browser"]
    with chromium() as browser:
        for what in ("first-ever start, to the fitted plots", "a later start"):
            page, start = browser.new_page(), time.perf_counter()
            with running(*command, env=os.environ | {"NUMBA_CACHE_DIR": folder}) as address:
                page.goto(address)
                page.get_by_text("edges found").wait_for(timeout=90_000)
                yield {"what": what, "time": f"{time.perf_counter() - start:.1f} s"}
                page.close()


def main():
    subprocess.check_call([sys.executable, "-m", "isingviz.cli.warm_up"])
    print_table("Every method, on all cores", methods())
    with tempfile.TemporaryDirectory() as folder:
        print_table("Each interface, with auto", interfaces(folder))
        print_table("Starting", starting(folder))
    print_table("RPLE on 5,000 spins and 100,000 samples", [largest()])
