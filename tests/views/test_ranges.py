"""Ranges that follow other settings."""

import asyncio

import pytest
from paging import control, words

import isingviz as iv
from isingviz.views.pages import annealer

QUICK = {"size": 2, "reads": 500}


def test_a_chip_shrinks_to_the_largest_size_of_its_topology():
    page = iv.views.Annealer(reads=500, rounds=1)
    control(page, "topology").value = "zephyr"
    assert page.error is None
    assert page.state.values()["size"] == control(page, "size").value == 5
    assert control(page, "size").end == control(page, "size").fixed_end == 5
    page.set(topology="chimera", size=7)
    assert control(page, "size").value == 7
    assert control(page, "size").end == 16


def test_the_last_round_stays_the_last_and_an_earlier_one_stays_put():
    page = iv.views.Annealer(**QUICK, round=10)
    shown = control(page, "round")
    assert shown.value == shown.end == 4
    control(page, "rounds").value = 5
    assert shown.value == shown.end == 5
    shown.value = 2
    control(page, "rounds").value = 3
    assert shown.value == 2
    assert shown.end == 3


def test_play_goes_on_to_rounds_that_are_still_to_be_simulated(monkeypatch):
    async def play_during_work():
        page = iv.views.Annealer(**QUICK, rounds=1)
        control(page, "rounds").value = 3
        page.stop()  # so that the later rounds cannot come during Play
        await page._play(None)
        return page

    monkeypatch.setattr(annealer, "_PLAY_SECONDS", 0)
    page = asyncio.run(play_during_work())
    assert page.calibration.n_rounds == 1
    page.set()
    assert "in round 3" in words(page.score.text)


def test_a_given_calibration_has_its_own_rounds():
    calibration = iv.views.Annealer(**QUICK, rounds=2).calibration
    assert control(iv.views.Annealer(calibration), "round").end == 2


def test_only_a_term_of_the_model_can_be_nudged():
    with pytest.raises(iv.InputError, match="term is at most 30, not 50"):
        iv.views.Locality(term=50)
    page = iv.views.Locality(term=30)
    control(page, "size").value = 5
    assert control(page, "term").value == control(page, "term").end == len(page.model.terms) - 1
