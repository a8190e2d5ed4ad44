"""Damaged files end in a clear error, within limits on memory and time, and end no process."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from operator import methodcaller

import numpy as np
import pytest
from savers import SAVERS

import isingviz as iv
from isingviz.io.read.formats import apart

# Any error but ours ends this program with a traceback. Its own children inherit the limits.
READ_EACH = """
import pathlib, resource, sys, isingviz as iv
from isingviz.io.read.formats import apart
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
resource.setrlimit(resource.RLIMIT_CPU, (300, 300))
apart._BASE_SECONDS = 20
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    print(path.name, end=" ", flush=True)
    try:
        print("read", iv.read_samples(path).n_samples)
    except iv.InputError as error:
        print("refused", repr(str(error)))
"""


def mutated(content, rng):
    """Half the changes lie near the start, where formats state their sizes."""
    content = bytearray(content)
    place = int(rng.integers(min(len(content), rng.choice([400, len(content)]))))
    match rng.integers(5):
        case 0:
            del content[place:]
        case 1:
            content[place : place + 4] = b"\x7f\xff\xff\x7f"
        case 2:
            content[place : place + 16] = bytes(16)
        case 3:
            del content[place : place + 3]
        case _:
            for position in rng.integers(len(content), size=5):
                content[position] = rng.integers(256)
    return bytes(content)


def write_mutated(folder, table, inputs, seeds):
    whole = folder / "whole"
    whole.mkdir()
    for name, save in SAVERS.items():
        save(whole / name, table.head(40))
    for name in ("survey-export.csv", "excel-unicode.txt", "dimod-sampleset.json"):
        shutil.copy(inputs / name, whole)
    for name in ("labelled.sav", "labelled.RData", "clean.sas7bdat"):
        shutil.copy(inputs / name, whole)
    for suffix in ("gz", "bz2", "xz", "zip"):
        table.head(40).to_csv(whole / f"a.csv.{suffix}")
    damaged = folder / "damaged"
    damaged.mkdir()
    for seed in seeds:
        for number, path in enumerate(sorted(whole.iterdir())):
            content = mutated(path.read_bytes(), np.random.default_rng([seed, number]))
            (damaged / f"{seed}-{path.name}").write_bytes(content)
    return damaged


@pytest.mark.skipif(sys.platform != "linux", reason="the limit on memory is Linux's")
def test_mutated_files_of_each_format_are_read_or_refused(table, inputs, tmp_path):
    damaged = write_mutated(tmp_path, table, inputs, range(6))
    command = [sys.executable, "-c", READ_EACH, damaged]
    run = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert run.returncode == 0, run.stdout[-200:] + run.stderr
    lines = run.stdout.splitlines()
    assert len(lines) == len(list(damaged.iterdir()))
    assert sum(" refused " in line for line in lines) > len(lines) / 2


class Calling:
    """Stands for a reader that goes wrong: the process that receives it runs the statement."""

    def __init__(self, statement):
        self.statement = statement

    def __reduce__(self):
        return exec, (self.statement,)


@pytest.mark.parametrize(
    ("statement", "verdict"),
    [
        ("import os; os._exit(1)", "crashed"),
        ("import time; kept = b'1' * 2**28; time.sleep(600)", "was stopped at 0.2 GiB"),
        ("import time; time.sleep(600)", "was stopped after"),
    ],
)
def test_a_reader_that_goes_wrong_is_stopped_alone(statement, verdict, inputs, monkeypatch):
    if "GiB" in verdict:
        monkeypatch.setattr(apart, "_BASE_BYTES", 2**28 - 2**25)
    if "after" in verdict:
        monkeypatch.setattr(apart, "_BASE_SECONDS", 0)
    with pytest.raises(iv.InputError, match=f"clean.csv is damaged or too large.*{verdict}"):
        apart.run_apart(Calling(statement), inputs / "clean.csv")
    monkeypatch.undo()
    assert apart.run_apart(os.fspath, inputs / "clean.csv") == str(inputs / "clean.csv")


def test_readers_on_several_threads_get_their_own_replies(inputs):
    paths = [inputs / "clean.csv", inputs / "yes-no.csv"] * 3
    with ThreadPoolExecutor(2) as pool:
        replies = pool.map(lambda path: apart.run_apart(methodcaller("read_bytes"), path), paths)
    assert list(replies) == [path.read_bytes() for path in paths]
