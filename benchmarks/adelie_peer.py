"""Time adelie's L1 logistic regressions. `fitting.py` runs this in an environment of its own."""

import itertools
import json
import sys
import time

import adelie
import numpy as np

TOLERANCES = [1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8]


def fit_spin(spins, weights, spin, penalty, tol, irls_tol):
    """The spin's couplings, and the seconds spent inside adelie."""
    features = np.asfortranarray(np.delete(spins, spin, axis=1))
    response = adelie.glm.binomial(
        (spins[:, spin] > 0).astype(np.float32), weights=weights, dtype=np.float32
    )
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
        couplings, elapsed = fit_spin(
            spins, case["counts"].astype(np.float32), spin, float(case["penalty"]), *tolerances
        )
        error = max(error, np.abs(couplings - np.delete(case["optimum"][spin], spin)).max())
        seconds += elapsed
    return seconds, float(error)


def main(path):
    case = dict(np.load(path))
    spins = np.asfortranarray(case["spins"], np.float32)
    n_spins, n_timed = spins.shape[1], int(case["n_timed"])
    # Rank its tolerances by speed on a few spins, then take the fastest that is accurate on all.
    probes = {
        pair: fit(case, spins, range(min(4, n_timed // 5)), pair)
        for pair in itertools.product(TOLERANCES, repeat=2)
    }
    for pair in sorted(probes, key=probes.get):
        if probes[pair][1] <= case["accuracy"]:
            seconds, error = fit(case, spins, range(n_timed), pair)
            if error <= case["accuracy"]:
                seconds = min(seconds, fit(case, spins, range(n_timed), pair)[0])
                print(
                    json.dumps(
                        {"seconds": seconds * n_spins / n_timed, "error": error, "tolerances": pair}
                    )
                )
                return
    # It never reached the accuracy, so it gets the fastest tolerance that comes near its best.
    least = min(error for _, error in probes.values())
    pair = next(pair for pair in sorted(probes, key=probes.get) if probes[pair][1] <= 2 * least)
    seconds, error = fit(case, spins, range(n_timed), pair)
    print(json.dumps({"seconds": seconds * n_spins / n_timed, "error": error, "tolerances": pair}))


if __name__ == "__main__":
    main(sys.argv[1])
