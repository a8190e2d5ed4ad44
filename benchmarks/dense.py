"""`auto` where the truth is not sparse: its accuracy on simulations, and its fits of real data."""

import resource
import time
from math import comb

import numpy as np
from common import data_file, milliseconds, print_table
from real_data import TABLES, adhd, r_table

import isingviz as iv
from isingviz.core.network import Z_95
from isingviz.core.resampling import folds
from isingviz.inference.loss import held_out_loss

N_DATA_SETS = 100


def model_of(couplings, n_spins, fields=None):
    J = np.zeros((n_spins, n_spins))
    J[np.triu_indices(n_spins, 1)] = couplings
    return iv.Model.from_arrays(J + J.T, fields)


def planted(rng):
    couplings = rng.normal(0.04, 0.01, 190)
    couplings[rng.choice(190, 12, replace=False)] += rng.choice([-0.4, 0.4], 12)
    return model_of(couplings, 20)


def glass(rng):
    return model_of(rng.normal(0, 0.12, 190), 20)


def heavy_tails(rng):
    couplings = np.clip(0.05 * rng.standard_t(2.5, 190), -0.6, 0.6)
    return model_of(couplings, 20, rng.uniform(-0.8, 0, 20))


def communities(rng):
    first, second = np.array(np.triu_indices(20, 1)) // 5
    within = rng.uniform(0.05, 0.3, 190)
    between = rng.normal(-0.01, 0.02, 190)
    return model_of(np.where(first == second, within, between), 20, rng.uniform(-0.3, 0.3, 20))


def cross_validated(samples):
    """`predictive` chooses a penalty by cross-validation when it is given a structure."""
    every_pair = np.column_stack(np.triu_indices(samples.n_spins, 1))
    return iv.learn(samples, "predictive", structure=every_pair).model


def questionnaire():
    """The 25 personality items, each cut at several points of its scale, as 57 binary items."""
    answers = r_table("sapa_items/bfi.rda", "bfi").iloc[:, :25].dropna().to_numpy(float)
    rng = np.random.default_rng(0)
    # Noise of its own keeps each item from being determined by the other cuts of its answer.
    noisy = answers[:, np.arange(57) % 25] + rng.normal(0, 1.5, (len(answers), 57))
    return iv.Samples(noisy > np.quantile(noisy, 0.55, axis=0), independent=True)


def truths():
    """The name, a function that draws a model, and the number of samples."""
    if data_file("adhd_symptoms"):
        symptoms = iv.Samples(adhd())
        fitted = {
            "cross-validated fit of the ADHD symptoms": cross_validated(symptoms),
            "RPLE fit of the ADHD symptoms": iv.learn(symptoms, "rple").model,
        }
        for name, model in fitted.items():
            for n_samples in (355, 2000):
                yield name, lambda _, model=model: model, n_samples
        items = cross_validated(questionnaire())
        yield "cross-validated fit of 57 questionnaire items", lambda _: items, 3000
    yield "20 spins at 0.04, and 12 pairs at ±0.4", planted, 500
    yield "20 spins, all J ~ N(0, 0.12²)", glass, 500
    yield "20 spins, heavy-tailed J, with fields", heavy_tails, 1000
    yield "four communities of five", communities, 600


def accuracy(name, draw_model, n_samples):
    errors, stderr, is_edge, is_wrong, sparse_errors = [], [], [], [], []
    for seed in range(N_DATA_SETS):
        rng = np.random.default_rng(seed)
        truth = draw_model(rng)
        samples = iv.sample(truth, n_samples, seed=rng)
        fit = iv.learn(samples)
        pairs = np.triu_indices(truth.n_spins, 1)
        true = truth.J[pairs]
        errors.append(fit.model.J[pairs] - true)
        stderr.append(fit.stderr.J[pairs])
        is_edge.append(fit.network.strongest().matrix()[pairs] != 0)
        is_wrong.append(fit.model.J[pairs] * true <= 0)
        if seed < 10:
            sparse_errors.append(iv.learn(samples, background="never").model.J[pairs] - true)
    errors, stderr, is_edge, is_wrong = map(np.array, (errors, stderr, is_edge, is_wrong))
    return {
        "truth": name,
        "samples": f"{n_samples:,}",
        "error": f"{root_mean_square(errors):.3f}",
        "error if sparse": f"{root_mean_square(sparse_errors):.3f}",
        "edges": f"{is_edge.sum(axis=1).mean():.0f}",
        "covered": f"{(np.abs(errors) < Z_95 * stderr)[is_edge].mean():.0%}",
        "zero or wrong sign": f"{is_wrong[is_edge].mean():.1%}",
        "stderr / error": f"{root_mean_square(stderr) / root_mean_square(errors):.2f}",
    }


def root_mean_square(values):
    return np.sqrt(np.mean(np.square(values)))


def timed(samples):
    start = time.perf_counter()
    fit = iv.learn(samples)
    return fit, time.perf_counter() - start


def real(name):
    samples = iv.Samples(TABLES[name]())
    fit, seconds = timed(samples)
    row = {
        "data": name,
        "size": f"{samples.n_spins} x {samples.n_samples:,}",
        "time": milliseconds(seconds),
        "edges": len(fit.edges),
    }
    if "give" in (fit.caveats or [""])[0]:
        return row | {"means and pairs off": "see its caveat", "loss": "", "cross-validated": ""}
    check = iv.studies.check_model(fit, samples)
    moments = check.table[check.table.kind.isin(["means", "pairs"])]
    losses = [
        [held_out_loss(model, test) for model in (iv.learn(train).model, cross_validated(train))]
        for train, test in complete_test_folds(samples)
    ]
    ours, theirs = np.mean(losses, axis=0)
    return row | {
        "means and pairs off": f"{moments.off.sum()} of {len(moments):,}",
        "loss": f"{ours:.4f}",
        "cross-validated": f"{theirs:.4f}",
    }


def complete_test_folds(samples):
    return ((train, test.complete()) for train, test in folds(samples))


def simulated_time(n_spins, n_samples, share_missing):
    rng = np.random.default_rng(0)
    couplings = rng.normal(0.5 / n_spins, 0.5 / np.sqrt(n_spins), comb(n_spins, 2))
    model = model_of(couplings, n_spins, rng.uniform(-0.4, 0.2, n_spins))
    spins = iv.sample(model, n_samples, seed=rng).spins
    _, seconds = timed(np.where(rng.random(spins.shape) < share_missing, np.nan, spins))
    size = f"{n_spins} x {n_samples:,}"
    return {"size": size, "missing": f"{share_missing:.0%}", "time": milliseconds(seconds)}


def main():
    simulated_time(22, 1000, 0.02)  # compiles
    sizes = [(60, 3500, 0.02), (100, 20_000, 0)]
    print_table("Simulated dense tables", (simulated_time(*size) for size in sizes))
    if data_file("adhd_symptoms"):
        print_table("Real data", map(real, TABLES))
        print(f"\nPeak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GB")
    print_table(f"Over {N_DATA_SETS} data sets", (accuracy(*truth) for truth in truths()))
