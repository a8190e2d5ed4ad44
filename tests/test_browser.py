import socket
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest
from browsing import choose, running, serving, slider, wait_for_change, wait_for_plots
from oracle import save_runs
from playwright.sync_api import expect

import isingviz as iv

expect.set_options(timeout=30_000)
APPS = Path(__file__).parents[1] / "apps"


@pytest.fixture(scope="module")
def address(browser):
    with serving() as served:
        yield served


def hover(tab, plot, source):
    """Point at the first item of a plot's named source."""
    x, y = tab.evaluate(
        """([plot, name]) => {
          const view = [...Bokeh.index.all_views()].filter(view => view.model.type == "Figure")[plot]
          const {x, y} = view.model.renderers.map(r => r.data_source).find(s => s.name == name).data
          const box = view.canvas_view.el.getBoundingClientRect()
          return [box.x + view.frame.x_scale.compute(x.at(-1)), box.y + view.frame.y_scale.compute(y.at(-1))]
        }""",
        [plot, source],
    )
    tab.mouse.move(x - 1, y)
    tab.mouse.move(x, y)


def test_the_page_opens_on_an_example_and_follows_a_slider(tab, address):
    tab.goto(address)
    expect(tab.get_by_role("status")).to_contain_text("49of 49 edges found")
    before = wait_for_plots(tab, 6)
    slider(tab, "beta").press("Home")
    wait_for_change(tab, before, range(6))
    expect(tab.get_by_role("status")).to_contain_text("0of 0 edges found")


def test_the_url_holds_the_whole_state(tab, address):
    tab.goto(f"{address}/?family=torus&glass=true&size=25&n_samples=300&seed=7")
    wait_for_plots(tab, 6)
    choose(tab, "method", "logRISE")
    tab.wait_for_url("**penalty=0.8*")
    slider(tab, "penalty").press("ArrowRight")
    tab.wait_for_url("**penalty=0.82*")
    score, pixels = tab.get_by_role("status").inner_text(), wait_for_plots(tab, 6)
    assert "25 spins, 300 simulated samples" in score
    tab.reload()
    expect(tab.get_by_role("status")).to_have_text(score, use_inner_text=True)
    assert wait_for_plots(tab, 6)[:3] == pixels[:3]


@pytest.mark.parametrize(("plot", "source"), [(0, "nodes"), (4, "points")])
def test_hovering_marks_every_plot(tab, address, plot, source):
    tab.goto(address)
    before = wait_for_plots(tab, 6)
    hover(tab, plot, source)
    wait_for_change(tab, before, range(6))
    expect(tab.locator(".bk-Tooltip").first).to_contain_text("spin" if source == "nodes" else "inferred")


def test_a_bad_link_is_explained_as_text(tab, address):
    tab.goto(f"{address}/?size=1e9&family=<i>x</i>")
    expect(tab.get_by_role("alert").first).to_contain_text("not '<i>x</i>'")
    expect(tab.get_by_role("alert").last).to_contain_text("from 4 to 400")
    expect(tab.get_by_role("status")).to_contain_text("edges found")


def test_a_heavy_job_neither_blocks_the_page_nor_outlives_new_input(tab, address):
    tab.goto(f"{address}/?family=torus&glass=true&size=400&beta=10&n_samples=1000000")
    expect(tab.locator(".busy [role=progressbar]")).to_be_visible()
    slider(tab, "n_samples").press("Home")
    slider(tab, "size").press("Home")
    expect(tab.get_by_role("status")).to_contain_text("4 spins, 50 simulated samples")
    expect(tab.locator(".busy [role=progressbar]")).to_be_hidden()


def test_the_app_listens_on_loopback_alone(address):
    # A server on every interface would also hold this port on the second loopback address.
    with socket.socket() as probe:
        assert probe.connect_ex(("127.0.0.2", urlsplit(address).port)) != 0


def test_precision_streams_points_follows_presets_and_tallies(tab, address):
    tab.goto(address)
    tab.get_by_role("link", name="Precision").click()
    expect(tab.get_by_text("of 20 draws")).to_be_visible()
    expect(tab.locator(".busy [role=progressbar]")).to_be_hidden()
    before = wait_for_plots(tab, 4)
    tab.get_by_role("button", name="Draw once").click()
    tab.get_by_role("button", name="Draw 100").click()
    expect(tab.get_by_text("of 121 draws")).to_be_visible()
    wait_for_change(tab, before, [3])
    tab.get_by_role("button", name="Fig. 5").click()
    tab.wait_for_url("**family=chain*beta=0.2*")
    expect(tab.get_by_text("over all 12 parameters")).to_be_visible()
    wait_for_change(tab, before, range(4))
    choose(tab, "method", "TAP")
    expect(tab.get_by_role("alert")).to_contain_text("TAP does not suit this model")


def test_methods_race_and_a_click_hides_a_spin(tab, address):
    tab.set_viewport_size({"width": 1400, "height": 1300})
    tab.goto(f"{address}/methods")
    expect(tab.get_by_text("Bresler, Mossel and Sly")).to_be_visible()
    before = wait_for_plots(tab, 8)
    hover(tab, 5, "nodes")
    tab.mouse.down()
    tab.mouse.up()
    tab.wait_for_url("**hide=true&hidden=15*")
    wait_for_change(tab, before, range(8))


def test_locality_nudges_the_clicked_term(tab, address):
    tab.goto(f"{address}/locality?family=triples")
    expect(tab.get_by_role("status")).to_contain_text("59of 59 observables move")
    before = wait_for_plots(tab, 4)
    hover(tab, 1, "nodes")
    tab.mouse.down()
    tab.mouse.up()
    expect(tab.get_by_role("status")).to_contain_text("7of 59 couplings movenudging the term on spins 15")
    wait_for_change(tab, before, range(4))


def test_the_annealer_page_steps_reveals_and_takes_real_runs(tab, address, tmp_path):
    tab.goto(f"{address}/annealer?size=3")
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
    tab.locator("input[type=file]").set_input_files(save_runs(iv.annealer.virtual_chip("chimera", 1, beta=5), tmp_path))
    expect(tab.get_by_role("status")).to_contain_text("8 qubits, 20,000 reads")
    assert float(tab.get_by_role("status").locator("b").first.inner_text()) == pytest.approx(5, abs=0.3)


def test_the_diagnosis_page_draws_every_experiment(tab, address):
    tab.goto(f"{address}/diagnosis")
    expect(tab.get_by_role("status")).to_contain_text("χ", timeout=90_000)
    expect(tab.get_by_text("passed without fields")).to_contain_text("failed with fields")
    before = wait_for_plots(tab, 6)
    slider(tab, "beta").press("ArrowLeft")
    wait_for_change(tab, before, [0, 2, 3, 4, 5])


def test_a_study_streams_in_and_a_point_opens_its_trial(tab, address):
    tab.goto(f"{address}/sample_size")
    expect(tab.get_by_role("status")).to_contain_text("6 of 6 points", timeout=90_000)
    last = pd.read_csv(downloaded(tab, "Download the table")).iloc[-1]
    hover(tab, 1, "points")
    with tab.expect_popup() as popup:
        tab.mouse.down()
        tab.mouse.up()
    expect(popup.value.get_by_role("status")).to_contain_text(f"exactly.16 spins, {last.m_star:,.0f} simulated")
    popup.value.close()
    choose(tab, "study", "Glass lattice, against β")
    expect(tab.get_by_role("progressbar", name="Working")).to_be_attached()
    tab.get_by_role("button", name="Stop").click()
    expect(tab.get_by_role("progressbar", name="Working")).not_to_be_attached()


def downloaded(tab, name):
    with tab.expect_download(timeout=60_000) as download:
        tab.get_by_role("button", name=name).first.click()
    return Path(download.value.path())


def test_a_large_upload_becomes_a_report_and_figures(tab, address, tmp_path):
    model, names = iv.models.tree(20, seed=1), [f"<img src=x onerror=alert({k})>" for k in range(20)]
    pd.DataFrame((iv.sample(model, 1_050_000, seed=1).spins > 0) * 1, columns=names).to_csv(
        tmp_path / "big.csv", index=False
    )
    assert (tmp_path / "big.csv").stat().st_size > 40 * 2**20
    tab.goto(f"{address}/your_data?resamples=0&check=false")
    expect(tab.get_by_role("status")).to_contain_text("13edges")
    tab.locator("input[type=file]").set_input_files(tmp_path / "big.csv")
    expect(tab.get_by_role("status")).to_contain_text("1,050,000samples20variables19edges", timeout=90_000)
    assert len(pd.read_csv(downloaded(tab, "Edge table"))) == 19
    assert iv.io.load_fit(downloaded(tab, "Whole fit")).edges == model.edges
    drawing = downloaded(tab, "Save SVG").read_text()
    assert drawing.count("<path") > 39 and "&lt;img" in drawing and "<image" not in drawing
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
    tab.goto(f"{address}/your_data?resamples=0")
    expect(tab.get_by_role("status")).to_contain_text("13edges")
    tab.locator("input[type=file]").set_input_files(tmp_path / "cells.npz")
    expect(tab.get_by_role("alert")).to_contain_text("raster and stimulus. Choose one with the option “Array or sheet”")
    choose(tab, "array", "“raster”")
    expect(tab.get_by_role("alert")).to_contain_text("“Variables are the”")
    choose(tab, "variables", "rows")
    expect(tab.get_by_role("status")).to_contain_text("900samples6variables5edges")
    tab.get_by_text("Copy as Python").click()
    expect(tab.locator("pre")).to_contain_text("iv.read_samples('cells.npz', array='raster', variables='rows')")


def test_panel_serve_runs_the_app(tab):
    command = ["-m", "panel", "serve", *APPS.glob("*.py"), "--address", "127.0.0.1", "--port", "{port}"]
    with running(*command, "--allow-websocket-origin", "127.0.0.1:{port}") as served:
        tab.goto(f"{served}/reconstruct")
        for page, n_plots in (("Reconstruct", 6), ("Methods", 8), ("Precision", 4), ("Locality", 4)):
            tab.get_by_role("link", name=page).click()
            tab.wait_for_url(f"**/{page.lower()}?*")
            before = wait_for_plots(tab, n_plots)
            slider(tab, "beta").press("ArrowRight")
            wait_for_change(tab, before, range(n_plots))
        tab.goto("about:blank")


def test_own_names_stay_text_and_errors_appear_inline(tab, inputs):
    program = f"""
import isingviz as iv
from isingviz.inference.screening import RISE
def fail(*_): raise iv.InputError("<b>no</b> luck")
RISE.fit = fail
samples = iv.Samples(iv.read_samples({str(inputs / "clean.csv")!r}), names=[*"abcde", "<b>mood</b>"])
iv.explore(samples).show(port={{port}}, browser=False)
"""
    with running("-c", program) as served:
        tab.goto(served)
        wait_for_plots(tab, 4)
        hover(tab, 1, "nodes")
        expect(tab.locator(".bk-Tooltip").first).to_contain_text("<b>mood</b>")
        choose(tab, "method", "RISE")
        expect(tab.get_by_role("alert")).to_have_text("<b>no</b> luck")
        tab.goto("about:blank")
