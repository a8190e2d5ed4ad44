"""500,000 real D-Wave reads, from the zip to converged RISE couplings."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from common import best_time, data_file, milliseconds, print_table

import isingviz as iv

# A child reports its own peak, since Linux's rusage would count this process's memory too.
COMMAND = """
from isingviz.cli import main
assert main() == 0
print(open("/proc/self/status").read())
"""


def whole_command(path, method="rise"):
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        arguments = ["fit", path, "--method", method, "-o", Path(folder, "out.csv")]
        output = subprocess.check_output([sys.executable, "-c", COMMAND, *arguments], text=True)
    return time.perf_counter() - start, int(output.split("VmHWM:")[1].split()[0]) / 1000


def main():
    if path := data_file("dwave2x_lanl/dwave_samples.zip"):
        pandas = best_time(lambda: pd.read_csv(path, header=None), repeats=3)
        ours = best_time(lambda: iv.learn(iv.read_samples(path), "rise"), repeats=3)
        seconds, megabytes = min(whole_command(path) for _ in range(3))
        row = {
            "`pandas.read_csv`": milliseconds(pandas),
            "read and fit": milliseconds(ours),
            "ratio": f"{ours / pandas:.1f}",
            "whole command": f"{seconds:.1f} s",
            "its peak memory": f"{megabytes:.0f} MB",
        }
        print_table("D-Wave 2X reads, on two cores", [row])
