"""Reading large files beside the libraries beneath, and the bootstrap."""

import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from common import best_time, data_file, milliseconds, print_table
from scipy import io

import isingviz as iv


def readers(folder):
    bits = (np.random.default_rng(1).random((1_000_000, 100), np.float32) < 0.3).astype(np.int8)
    table = pd.DataFrame(bits, columns=[f"item {k}" for k in range(100)])
    words = table[:600_000].map(["no", "yes"].__getitem__)
    files = {
        "digits.csv": (lambda path: table.to_csv(path, index=False), pd.read_csv),
        "words.csv": (lambda path: words.to_csv(path, index=False), pd.read_csv),
        "table.parquet": (table.to_parquet, pd.read_parquet),
        "array.npy": (lambda path: np.save(path, np.tile(bits, (2, 1))), np.load),
        "matrix.mat": (
            lambda path: io.savemat(path, {"x": bits[:250_000].astype(float)}),
            io.loadmat,
        ),
        "sheet.xlsx": (table[:2000].to_excel, pd.read_excel),
    }
    for name, (save, load) in files.items():
        save(path := Path(folder, name))
        theirs, ours = (
            best_time(lambda read=read, path=path: read(path), 1, 0)
            for read in (load, iv.read_samples)
        )
        size = f"{path.stat().st_size / 1e6:.0f} MB"
        yield {
            "file": name,
            "size": size,
            "library": milliseconds(theirs),
            "ours": milliseconds(ours),
            "ratio": f"{ours / theirs:.1f}",
        }


def bootstraps(path):
    samples = iv.read_samples(path, exclude="group")
    fit = iv.learn(samples)
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("fork")) as processes:
        for name, executor in (("one core", None), ("a process on each core", processes)):
            start = time.perf_counter()
            iv.studies.bootstrap(fit, samples, 1000, executor=executor)
            yield {"on": name, "time": f"{time.perf_counter() - start:.1f} s"}


def main():
    with tempfile.TemporaryDirectory() as folder:
        print_table("Reading", readers(folder))
    if path := data_file("adhd_symptoms/derived_ADHD.csv"):
        print_table("1,000 bootstrap fits of the ADHD data with auto", bootstraps(path))
