"""`auto` where the truth is not sparse: its accuracy on simulations, and its fits of real data."""

import resource
import time
from math import comb

import numpy as np
from common import data_file, milliseconds, print_table
from real_data import TABLES, adhd, r_table

import isingviz as iv
from isingviz.base.job import Job
from isingviz.core.network import Z_95
from isingviz.core.resampling import folds
from isingviz.inference.loss import held_out_loss
from isingviz.sampling.imputation import completed
from isingviz.validation.checks import _compared_statistics

N_DATA_SETS = 100
MOST_SPINS_IN_FOLDS = 100  # a limit on time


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


RIVALS = {
    "loss": lambda samples: iv.learn(samples).model,
    "without matching": lambda samples: iv.learn(samples, match_moments=False).model,
    "cross-validated": cross_validated,
}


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
    """The fit, with its time and the longest that its progress stood still."""
    moves = {0: time.perf_counter()}
    fit = iv.learn(samples, progress=lambda done: moves.setdefault(done, time.perf_counter()))
    times = [*moves.values(), time.perf_counter()]
    return fit, {
        "time": milliseconds(times[-1] - times[0]),
        "longest pause": milliseconds(np.diff(times).max()),
    }


def real(name):
    samples = iv.Samples(TABLES[name]())
    fit, times = timed(samples)
    rng = np.random.default_rng(0)
    check = _compared_statistics(fit, completed(samples, fit.model, rng), rng, Job())
    moments = check[check.kind.isin(["means", "pairs"])]
    row = {
        "data": name,
        "size": f"{samples.n_spins} x {samples.n_samples:,}",
        **times,
        "edges": len(fit.edges),
        "means and pairs off": f"{moments.off.sum()} of {len(moments):,}",
    }
    if samples.n_spins > MOST_SPINS_IN_FOLDS:
        return row | dict.fromkeys(RIVALS, "")
    losses = [
        [held_out_loss(fit_of(train), test) for fit_of in RIVALS.values()]
        for train, test in complete_test_folds(samples)
    ]
    mean_losses = np.mean(losses, axis=0)
    return row | {rival: f"{loss:.4f}" for rival, loss in zip(RIVALS, mean_losses, strict=True)}


def complete_test_folds(samples):
    return ((train, test.complete()) for train, test in folds(samples))


def simulated_time(n_spins, n_samples, share_missing):
    rng = np.random.default_rng(0)
    couplings = rng.normal(0.5 / n_spins, 0.5 / np.sqrt(n_spins), comb(n_spins, 2))
    model = model_of(couplings, n_spins, rng.uniform(-0.4, 0.2, n_spins))
    spins = iv.sample(model, n_samples, seed=rng).spins
    _, times = timed(np.where(rng.random(spins.shape) < share_missing, np.nan, spins))
    size = f"{n_spins} x {n_samples:,}"
    return {"size": size, "missing": f"{share_missing:.0%}", **times}


def main():
    simulated_time(22, 1000, 0.02)  # compiles
    sizes = [(60, 3500, 0.02), (100, 20_000, 0)]
    print_table("Simulated dense tables", (simulated_time(*size) for size in sizes))
    if data_file("adhd_symptoms"):
        print_table("Real data", map(real, TABLES))
        print(f"\nPeak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GB")
    print_table(f"Over {N_DATA_SETS} data sets", (accuracy(*truth) for truth in truths()))
