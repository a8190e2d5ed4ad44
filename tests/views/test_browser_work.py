import numpy as np
import pandas as pd
import pytest
from browsing import (
    choose,
    click_in_place,
    downloaded,
    hover,
    slider,
    visit,
    wait_for_change,
    wait_for_plots,
)
from oracle import save_runs
from playwright.sync_api import expect

import isingviz as iv


def test_the_annealer_page_steps_reveals_and_takes_real_runs(tab, address, tmp_path):
    visit(tab, f"{address}/annealer?size=3")
    expect(tab.get_by_role("status")).to_contain_text("80,000 reads")
    before = wait_for_plots(tab, 5)
    tab.get_by_role("button", name="Step").click()
    expect(tab.get_by_role("status")).to_contain_text("in round 1")
    wait_for_change(tab, before, range(1, 5))
    tab.get_by_role("button", name="Play").click()
    expect(tab.get_by_role("status")).to_contain_text("in round 4")
    before = wait_for_plots(tab, 5)
    tab.locator(".option-reveal input").click()
    wait_for_change(tab, before, range(5))
    hover(tab, 0, "qubits")
    expect(tab.locator(".bk-Tooltip").first).to_contain_text("71")
    assert iv.annealer.Calibration.load(downloaded(tab, "Save the calibration")).n_reads == 80_000

    runs = save_runs(iv.annealer.virtual_chip("chimera", 1, beta=5), tmp_path)
    tab.locator("input[type=file]").set_input_files(runs)
    expect(tab.get_by_role("status")).to_contain_text("8 qubits, 20,000 reads")
    beta = float(tab.get_by_role("status").locator("b").first.inner_text())
    assert beta == pytest.approx(5, abs=0.3)


def test_the_diagnosis_page_draws_every_experiment(tab, address):
    visit(tab, f"{address}/diagnosis")
    expect(tab.get_by_role("status")).to_contain_text("χ")
    expect(tab.get_by_text("passed without fields")).to_contain_text("failed with fields")
    before = wait_for_plots(tab, 6)
    slider(tab, "beta").press("ArrowLeft")
    wait_for_change(tab, before, [0, 2, 3, 4, 5])


def test_a_study_streams_in_and_a_point_opens_its_trial(tab, address):
    visit(tab, f"{address}/sample_size")
    expect(tab.get_by_role("status")).to_contain_text("6 of 6 points")
    last = pd.read_csv(downloaded(tab, "Download the table")).iloc[-1]
    hover(tab, 1, "points")
    with tab.expect_popup() as popup:
        click_in_place(tab)
    expect(popup.value.get_by_role("status")).to_contain_text(
        f"exactly.16 spins, {last.m_star:,.0f} simulated"
    )
    popup.value.close()
    choose(tab, "study", "Glass lattice, against β")
    expect(tab.get_by_role("progressbar", name="Working")).to_be_attached()
    tab.get_by_role("button", name="Stop").click()
    expect(tab.get_by_role("progressbar", name="Working")).not_to_be_attached()


def test_a_large_upload_becomes_a_report_and_figures(tab, address, tmp_path):
    model = iv.models.tree(20, seed=1)
    names = [f"<img src=x onerror=alert({k})>" for k in range(20)]
    is_up = iv.sample(model, 1_050_000, seed=1).spins > 0
    pd.DataFrame(is_up.astype(int), columns=names).to_csv(tmp_path / "big.csv", index=False)
    assert (tmp_path / "big.csv").stat().st_size > 40 * 2**20
    visit(tab, f"{address}/your_data?resamples=0&check=false")
    expect(tab.get_by_role("status")).to_contain_text("13edges")
    tab.locator("input[type=file]").set_input_files(tmp_path / "big.csv")
    expect(tab.get_by_role("status")).to_contain_text("1,050,000samples20variables19edges")
    assert len(pd.read_csv(downloaded(tab, "Edge table"))) == 19
    assert iv.io.load_fit(downloaded(tab, "Whole fit")).edges == model.edges
    drawing = downloaded(tab, "Save SVG").read_text()
    assert drawing.count("<path") > 39
    assert "&lt;img" in drawing
    assert "<image" not in drawing
    assert downloaded(tab, "Save PNG").read_bytes().startswith(b"\x89PNG")
    other = tab.context.browser.new_page()
    other.goto(f"{address}/your_data")
    expect(other.get_by_role("status")).to_contain_text("1,200samples")
    other.close()
    tab.goto(downloaded(tab, "Report").rename(tmp_path / "report.html").as_uri())
    wait_for_plots(tab, 2)
    expect(tab.get_by_role("cell", name=names[3]).first).to_be_visible()
    assert not tab.locator("img").count()


def test_an_ambiguous_upload_asks_and_a_control_answers(tab, address, tmp_path):
    spins = iv.sample(iv.models.tree(6, seed=1), 900, seed=1).spins
    np.savez(tmp_path / "cells.npz", raster=spins.T, stimulus=spins.T[:2])
    visit(tab, f"{address}/your_data?resamples=0")
    expect(tab.get_by_role("status")).to_contain_text("13edges")
    tab.locator("input[type=file]").set_input_files(tmp_path / "cells.npz")
    expect(tab.get_by_role("alert")).to_contain_text(
        "raster and stimulus. Choose one with the option “Array or sheet”"
    )
    choose(tab, "array", "“raster”")
    expect(tab.get_by_role("alert")).to_contain_text("“Variables are the”")
    choose(tab, "variables", "rows")
    expect(tab.get_by_role("status")).to_contain_text("900samples6variables5edges")
    tab.get_by_text("Copy as Python").click()
    expect(tab.locator("pre")).to_contain_text(
        "iv.read_samples('cells.npz', array='raster', variables='rows')"
    )
