import threading
from contextlib import nullcontext, suppress

import pytest

import isingviz as iv
from isingviz.base.job import Job

PATIENCE = 30  # seconds, after which a wait for another thread fails the test


def test_maps_nest_and_keep_their_order():
    job = Job(threads=4)
    sums = job.map(lambda a: sum(job.map(lambda b: a * b, range(50))), range(50))
    assert sums == [a * 1225 for a in range(50)]


def test_the_first_error_is_raised_and_the_job_stays_usable():
    job = Job(threads=4)
    with pytest.raises(ZeroDivisionError):
        job.map(lambda a: 1 / (a - 20), range(50))
    assert job.map(abs, [-1, -2]) == [1, 2]


def test_cancelling_stops_a_map():
    cancel = threading.Event()
    with pytest.raises(iv.Cancelled):
        Job(1, cancel=cancel).map(lambda _: cancel.set(), range(2))


def run_beside_a_failing_map(handle):
    """An outer task calls `check` while an inner map has failed, but has not yet returned."""
    job = Job(threads=2)
    both_inside = threading.Barrier(2, timeout=PATIENCE)
    has_failed = threading.Event()
    has_checked = threading.Event()

    def inner(item):
        both_inside.wait()
        if item == "fails":
            raise ZeroDivisionError
        with suppress(iv.Cancelled):
            while True:
                job.check()
        has_failed.set()
        assert has_checked.wait(PATIENCE)

    def outer(item):
        if item == "nests":
            with handle:
                job.map(inner, ["fails", "lingers"])
        else:
            assert has_failed.wait(PATIENCE)
            try:
                job.check()
            finally:
                has_checked.set()
        return item

    return job.map(outer, ["nests", "checks"])


def test_an_error_in_a_nested_map_is_raised_as_itself():
    with pytest.raises(ZeroDivisionError):
        run_beside_a_failing_map(nullcontext())


def test_an_error_that_a_task_handles_stops_no_other_task():
    assert run_beside_a_failing_map(suppress(ZeroDivisionError)) == ["nests", "checks"]


def test_an_error_stops_the_parts_of_the_job_too():
    job = Job(threads=2)
    both_inside = threading.Barrier(2, timeout=PATIENCE)

    def work(item):
        both_inside.wait()
        if item == "fails":
            raise ZeroDivisionError
        part = job.part(0.5)
        while True:
            part.check()

    with pytest.raises(ZeroDivisionError):
        job.map(work, ["runs", "fails"])
