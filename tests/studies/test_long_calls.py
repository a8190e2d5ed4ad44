"""Every long study reports its progress, can be cancelled, and names its arguments."""

import inspect
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

import isingviz as iv
from isingviz import studies
from isingviz.studies.experiments import Case, ErrorExperiment, Experiment

MODEL = iv.models.lattice(2, coupling=0.5)
CASES = [Case("lattice", 4, beta, "rise") for beta in (1.0, 1.5)]
ON_EXECUTOR = {
    "sweep": partial(studies.sweep, MODEL, n_samples=[100, 200], repeats=2),
    "stream": partial(studies.stream, MODEL, n_samples=[100, 200], repeats=2),
    "m_star": partial(studies.m_star, MODEL, repeats=3),
    "plan": partial(studies.plan, MODEL, repeats=3),
    "race": partial(studies.race, MODEL, ["bethe", "tap"], [(1, 100), (1, 200)]),
    "preset": partial(studies.PRESETS["figure-4"].run, repeats=2),
    "experiment": partial(Experiment("M*", "beta", CASES).run, repeats=2),
    "error experiment": partial(ErrorExperiment("Error", "n_samples", CASES).run, repeats=2),
}
CALLS = ON_EXECUTOR | {
    "penalty_path": partial(studies.penalty_path, iv.sample(MODEL, 99, seed=1), "rple", [1, 2, 3]),
    "theory": lambda **job: studies.Theory(MODEL).table([0.5, 1, 2], 100, **job),
}


def finish(name, **arguments):
    result = CALLS[name](**arguments)
    return list(result) if inspect.isgenerator(result) else result


@pytest.mark.parametrize("name", CALLS)
def test_progress_rises_to_one(name):
    shares = []
    finish(name, progress=shares.append)
    assert shares == sorted(shares)
    assert shares[0] < 1
    assert shares[-1] == pytest.approx(1)


@pytest.mark.parametrize("name", CALLS)
def test_a_call_can_be_cancelled_midway(name):
    cancel = threading.Event()
    with pytest.raises(iv.Cancelled):
        finish(name, cancel=cancel, progress=lambda _: cancel.set())


@pytest.mark.parametrize("name", ON_EXECUTOR)
def test_the_work_goes_to_the_executor(name):
    started = []
    with ThreadPoolExecutor(1, initializer=lambda: started.append(True)) as executor:
        finish(name, executor=executor)
    assert started
    with pytest.raises(iv.InputError, match="executor"):
        finish(name, executor="threads")


@pytest.mark.parametrize("name", ON_EXECUTOR)
def test_each_argument_is_named_and_documented(name):
    function = ON_EXECUTOR[name].func
    parameters = inspect.signature(function).parameters
    assert {"executor", "progress", "cancel", "seed"} <= set(parameters)
    assert [each for each in parameters if each not in function.__doc__] == []
