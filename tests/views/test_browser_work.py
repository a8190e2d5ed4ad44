import re

import numpy as np
import pandas as pd
import pytest
from browsing import (
    choose,
    click_in_place,
    downloaded,
    hover,
    settle,
    slider,
    visit,
    wait_for_change,
    wait_for_plots,
    wait_until_ready,
)
from listening import announced_controls, without_name_or_value
from oracle import save_runs
from playwright.sync_api import expect
from pypdf import PdfReader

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


def upload(tab, path):
    tab.locator("input[type=file]").set_input_files(path)
    expect(tab.get_by_text(f"Source: {path.name}")).to_be_visible()


def type_in_table(tab, name, text):
    tab.get_by_role("textbox", name=name, exact=True).fill(text)
    tab.keyboard.press("Enter")


def test_an_r_file_becomes_a_report_and_a_figure_of_its_four_subtests(tab, address, data, tmp_path):
    visit(tab, f"{address}/your_data?resamples=0&check=false&own_file=true")
    expect(tab.get_by_role("alert")).to_contain_text("Your file is gone")
    upload(tab, data / "sapa_items" / "ability.rda")
    expect(tab.get_by_role("status")).to_contain_text(re.compile(r"16variables\d+edges"))
    settle(tab)

    assert without_name_or_value(announced_controls(tab)) == []

    centrality = pd.read_csv(downloaded(tab, "Centrality table"))
    subtests = centrality.variable.str.split(".").str[0]
    communities = sorted(sorted(members) for _, members in subtests.groupby(centrality.community))
    assert communities == [4 * [subtest] for subtest in ("letter", "matrix", "reason", "rotate")]

    type_in_table(tab, "Short name of reason.4", "Syllogism")
    tab.get_by_role("searchbox", name="Find columns").fill("rotate")
    type_in_table(tab, "Colour group of all 4 found", "Spatial")
    expect(tab.locator("pre")).to_contain_text("'rotate.8': 'Spatial'")
    (figure,) = PdfReader(downloaded(tab, "Network PDF")).pages
    assert {"Syllogism", "Spatial", *centrality.variable[1:]} <= set(figure.extract_text().split())

    tab.goto(downloaded(tab, "Report").rename(tmp_path / "report.html").as_uri())
    expect(tab.get_by_text("The 4 communities found").first).to_be_visible()
    expect(tab.get_by_role("cell", name="Syllogism").first).to_be_visible()
    expect(tab.locator("pre")).to_contain_text("iv.read_samples('ability.rda')")
    wait_until_ready(tab)


def test_uploads_that_are_empty_ambiguous_and_large_each_get_their_answer(tab, address, tmp_path):
    visit(tab, f"{address}/your_data?resamples=0&check=false")
    (tmp_path / "empty.csv").touch()
    tab.locator("input[type=file]").set_input_files(tmp_path / "empty.csv")
    expect(tab.get_by_role("alert")).to_contain_text("It is empty")

    spins = iv.sample(iv.models.tree(6, seed=1), 900, seed=1).spins
    np.savez(tmp_path / "細胞.npz", raster=spins.T, stimulus=spins.T[:2])
    upload(tab, tmp_path / "細胞.npz")
    tab.wait_for_url("**own_file=true**")
    question = tab.get_by_role("region", name="A question about your file")
    question.get_by_role("button", name="raster").click()
    question.get_by_role("button", name="rows").click()
    expect(tab.get_by_role("status")).to_contain_text("900samples6variables5edges")
    role = tab.get_by_role("combobox", name="Role of 5")
    role.focus()
    role.select_option("left out")
    expect(tab.locator("pre")).to_contain_text(
        "iv.read_samples('細胞.npz', array='raster', variables='rows', exclude=[5])"
    )

    model = iv.models.tree(20, seed=1)
    names = [f"<img src=x onerror=alert({k})>" for k in range(20)]
    is_up = iv.sample(model, 1_050_000, seed=1).spins > 0
    pd.DataFrame(is_up.astype(int), columns=names).to_csv(tmp_path / "big.csv", index=False)
    assert (tmp_path / "big.csv").stat().st_size > 40 * 2**20
    upload(tab, tmp_path / "big.csv")
    expect(tab.get_by_role("status")).to_contain_text("1,050,000samples20variables19edges")
    expect(tab.get_by_role("rowheader", name=names[3])).to_be_visible()
    assert not tab.locator(".column-table img, .results img").count()
    assert len(pd.read_csv(downloaded(tab, "Edge table"))) == 19
    assert iv.io.load_fit(downloaded(tab, "Whole fit")).edges == model.edges
    drawing = downloaded(tab, "Save SVG").read_text()
    assert drawing.count("<path") > 39
    assert "&lt;img" in drawing
    assert "<image" not in drawing
    assert downloaded(tab, "Save PNG").read_bytes().startswith(b"\x89PNG")

    other = tab.context.browser.new_page()
    other.goto(tab.url)
    expect(other.get_by_role("alert")).to_contain_text("Your file is gone")
    expect(other.get_by_text("Source:")).to_be_hidden()
    other.close()
    tab.goto(downloaded(tab, "Report").rename(tmp_path / "report.html").as_uri())
    wait_for_plots(tab, 3)
    expect(tab.get_by_role("cell", name=names[3]).first).to_be_visible()
    assert not tab.locator("img").count()
