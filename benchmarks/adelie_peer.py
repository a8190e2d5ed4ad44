"""Time adelie's L1 logistic regression of every spin. Run by `fitting.py`, in an environment of its own."""

import itertools
import json
import sys
import time

import adelie
import numpy as np

TOLERANCES = [1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8]


def fit_spin(spins, spin, penalty, tol, irls_tol):
    """The spin's couplings, and the seconds spent inside adelie."""
    features = np.asfortranarray(np.delete(spins, spin, axis=1))
    response = adelie.glm.binomial((spins[:, spin] > 0).astype(np.float32), dtype=np.float32)
    start = time.perf_counter()
    # adelie's coefficients are 2J, so its penalty is lambda / 2.
    state = adelie.grpnet(
        features,
        response,
        lmda_path=np.array([penalty / 2], np.float32),
        tol=tol,
        irls_tol=irls_tol,
        early_exit=False,
        progress_bar=False,
        n_threads=1,
    )
    return state.betas[-1].toarray()[0] / 2, time.perf_counter() - start


def fit(case, spins, nodes, tolerances):
    error = seconds = 0.0
    for spin in nodes:
        couplings, elapsed = fit_spin(spins, spin, float(case["penalty"]), *tolerances)
        error = max(error, np.abs(couplings - np.delete(case["optimum"][spin], spin)).max())
        seconds += elapsed
    return seconds, float(error)


def main(path):
    case = dict(np.load(path))
    spins = np.asfortranarray(case["spins"], np.float32)
    n_spins = spins.shape[1]
    # Rank its tolerances by speed on a few spins, then take the fastest that is accurate on all.
    probes = {pair: fit(case, spins, range(4), pair) for pair in itertools.product(TOLERANCES, repeat=2)}
    for pair in sorted(probes, key=probes.get):
        if probes[pair][1] <= case["accuracy"]:
            seconds, error = fit(case, spins, range(n_spins), pair)
            if error <= case["accuracy"]:
                seconds = min(seconds, fit(case, spins, range(n_spins), pair)[0])
                print(json.dumps({"seconds": seconds, "error": error, "tolerances": pair}))
                return
    sys.exit("adelie did not reach the accuracy at any tolerance.")


if __name__ == "__main__":
    main(sys.argv[1])
