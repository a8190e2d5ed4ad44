import os
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import isingviz as iv
from isingviz.cli import main
from isingviz.studies import EXPERIMENTS, exponents, m_star, plan
from isingviz.studies.complexity import MStarSearch
from isingviz.studies.trial import Outcome, simulate
from isingviz.views.pages.sample_size import charts_of

STUDY = EXPERIMENTS["first-look"]
MODEL = iv.models.lattice(3, coupling=0.5, weak_edges=[0.2], seed=1)


@pytest.fixture(scope="module")
def expected():
    with ThreadPoolExecutor(2) as threads:
        return STUDY.run(executor=threads)


def test_m_star_keeps_its_rule():
    found = m_star(MODEL, "rise", seed=3)

    def all_succeed(size):
        fits = (
            iv.learn(simulate(MODEL, size, 3, draw), "rise", threshold=0.1) for draw in range(1, 46)
        )
        return all(fit.edges == MODEL.edges for fit in fits)

    below = round(20 * 1.2 ** (round(np.log(found.m_star / 20) / np.log(1.2)) - 1))
    assert all_succeed(found.m_star)
    assert not all_succeed(below)
    assert found.trials < 300


def search_with_coin_tosses(rng):
    """A search in which a known curve, and no fit, decides each data set."""
    search = MStarSearch(MODEL, "auto", {})
    trials = search.trials()
    outcome = None
    with suppress(StopIteration):
        while True:
            trial = trials.send(outcome)
            exact = rng.random(trial.repeats) < np.exp(-30 * np.exp(-trial.n_samples / 1000))
            first_failure = np.append(exact, False).argmin()
            outcome = Outcome(None, None, exact[: first_failure + 1])
    return search.result


def test_the_range_of_m_star_holds_another_search_nine_times_in_ten():
    rng = np.random.default_rng(1)
    results = [search_with_coin_tosses(rng) for _ in range(200)]
    stars, lows, highs, _ = np.array(results).T
    assert np.mean((lows[:, None] <= stars) & (stars <= highs[:, None])) > 0.9
    assert np.median(highs / lows) < 1.5 * np.quantile(stars, 0.95) / np.quantile(stars, 0.05)


def test_a_graph_that_cannot_be_found_has_no_m_star():
    assert m_star(MODEL, "independent-pair").m_star == np.inf


def test_the_hardest_case_ranks_the_methods_as_published():
    table = EXPERIMENTS["hardest-case"].run()
    slopes = exponents(table).set_index("method").exponent
    assert slopes.rple > slopes.rise > slopes.logrise
    assert list(slopes[["rple", "rise", "logrise"]]) == pytest.approx([5.5, 4.6, 3.9], abs=0.6)
    assert set(table.method[table.groupby("beta").m_star.idxmin()]) == {"auto"}


def test_the_error_falls_as_the_root_of_the_samples():
    table = iv.studies.sweep(MODEL, n_samples=[10**4, 10**8], method="auto", blind=True, repeats=40)
    assert list(table.squared_error / table.predicted) == pytest.approx([1.05] * 4, abs=0.35)


def test_a_link_opens_the_very_trial():
    *_, standing = STUDY.stream(seed=2, repeats=10)
    points = charts_of(STUDY, standing, 2).left[1]
    for point in points[(points.y > 0)].itertuples():
        page = iv.explore(**dict(parse_qsl(urlsplit(point.link).query)))
        assert (page.fit.edges == page.model.edges) == (point.y == 1)
    assert (points.y.between(0.01, 0.99)).any()


def test_a_plan_finds_the_weak_edge_and_enough_samples():
    weak = next(term for term, value in MODEL.terms.items() if value == 0.2)
    searched = plan(MODEL)
    predicted = plan(MODEL, search=False)
    assert searched.bottleneck == weak
    assert 0.6 < predicted.n_samples / searched.n_samples < 1.6
    # On a tree without fields, a coupling's variance is cosh(J)^2 / M.
    fit = iv.learn(iv.sample(iv.Model({(0, 1): 0.3, (1, 2): 1.0}, names="abc"), 100_000, seed=1))
    precise = plan(fit, error=0.01)
    assert precise.bottleneck == ("b", "c")
    assert precise.n_samples == pytest.approx(np.cosh(1) ** 2 / 1e-4, rel=0.06)


def test_a_plan_says_how_many_data_sets_it_tried():
    planned = plan(MODEL, method="rise", repeats=5, options={"penalty": 0.3})
    assert "All 5 simulated data sets" in str(planned)


def n_saved(checkpoint):
    try:
        with closing(sqlite3.connect(checkpoint)) as database:
            return database.execute("SELECT count(*) FROM isingviz_trials").fetchone()[0]
    except sqlite3.Error:
        return 0


def test_a_killed_study_resumes_to_the_same_table(expected, tmp_path):
    output = tmp_path / "out.csv"
    checkpoint = tmp_path / "out.csv.trials"
    command = ["study", "first-look", "-o", str(output)]
    with subprocess.Popen([sys.executable, "-m", "isingviz", *command]) as process:
        while n_saved(checkpoint) < 10 and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert n_saved(checkpoint) >= 10
    assert not output.exists()
    assert main(command) == 0
    assert not checkpoint.exists()
    pd.testing.assert_frame_equal(pd.read_csv(output), expected, check_dtype=False)


def test_a_dask_cluster_gives_the_same_table_though_a_worker_is_killed(expected, tmp_path):
    local = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "worker_dashboard_address": None,
        "silence_logs": 50,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0", "dashboard": False},
    }
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        Client(cluster) as client,
    ):
        victims = list(client.run(os.getpid).values())[:1]

        def kill_midway(done):
            if done > 0.4 and victims:
                os.kill(victims.pop(), signal.SIGKILL)

        pd.testing.assert_frame_equal(STUDY.run(executor=client, progress=kill_midway), expected)
        assert not victims
        command = ["study", "first-look", "-o", str(tmp_path / "t.csv")]
        assert main([*command, "--scheduler", cluster.scheduler_address]) == 0
        pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "t.csv"), expected, check_dtype=False)


def test_a_study_can_be_cancelled():
    cancel = threading.Event()
    with pytest.raises(iv.Cancelled):
        STUDY.run(cancel=cancel, progress=lambda _: cancel.set())
