"""RPLE beside adelie in float32, at equal accuracy, on periodic +-0.4 spin glasses."""

import json
import os
import subprocess
import sys
import tempfile
import tracemalloc
from pathlib import Path

import numpy as np
from common import best_time, milliseconds, print_table
from inputs import KINDS, samples_of

import isingviz as iv

CASES = [(5, 5_000), (10, 10_000), (10, 100_000), (20, 10_000)]
ACCURACY = 1.5e-4


def adelie(samples, optimum, n_timed=None):
    """adelie pins an old numpy, so uv gives it an environment of its own."""
    penalty = 0.2 * np.sqrt(np.log(samples.n_spins**2 / 0.05) / samples.n_samples)
    with tempfile.TemporaryDirectory() as folder:
        case = Path(folder, "case.npz")
        np.savez(
            case,
            spins=samples.spins,
            counts=samples.counts,
            n_timed=n_timed or samples.n_spins,
            optimum=optimum,
            penalty=penalty,
            accuracy=ACCURACY,
        )
        command = [
            "uv",
            "run",
            "-q",
            "--no-project",
            "--isolated",
            "--python",
            sys.executable,
            "--with",
            "adelie==1.1.52",
        ]
        script = Path(__file__).with_name("adelie_peer.py")
        environment = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        output = subprocess.check_output([*command, script, case], env=environment, text=True)
    return json.loads(output.splitlines()[-1])


def measure(side, n_samples):
    samples = iv.sample(
        iv.models.lattice(side, side, coupling=0.4, glass=True, seed=1), n_samples, seed=2
    )
    optimum = iv.learn(samples, "rple", tolerance=1e-9).nodewise
    peer = adelie(samples, optimum)
    one = {
        key: best_time(lambda key=key: iv.learn(samples, key, threads=1))
        for key in ("rple", "rise", "logrise")
    }
    two = best_time(lambda: iv.learn(samples, "rple", threads=2))
    tracemalloc.start()
    fit = iv.learn(samples, "rple", threads=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {
        "spins, samples": f"{side**2}, {n_samples:,}",
        "adelie": milliseconds(peer["seconds"]),
        "its error": f"{peer['error']:.0e}",
        "RPLE": milliseconds(one["rple"]),
        "our error": f"{np.abs(fit.nodewise - optimum).max():.0e}",
        "speed-up": f"{peer['seconds'] / one['rple']:.0f}x",
        "RISE / RPLE": f"{one['rise'] / one['rple']:.2f}",
        "logRISE / RPLE": f"{one['logrise'] / one['rple']:.2f}",
        "two cores": f"{one['rple'] / two:.2f}x",
        "working memory": f"{peak / 1e6:.1f} MB",
    }


def untuned(kind):
    samples = samples_of(kind)
    optimum = iv.learn(samples, "rple", tolerance=1e-6).nodewise
    peer, ours = (
        adelie(samples, optimum, 10),
        best_time(lambda: iv.learn(samples, "rple", threads=1), 1),
    )
    row = {
        "input": kind,
        "adelie": milliseconds(peer["seconds"]),
        "its error": f"{peer['error']:.0e}",
    }
    return row | {"RPLE": milliseconds(ours), "speed-up": f"{peer['seconds'] / ours:.0f}x"}


def main():
    print_table("Fitting, on one core", (measure(*case) for case in CASES))
    print_table("Other inputs; adelie's time is scaled up from ten spins", map(untuned, KINDS))
