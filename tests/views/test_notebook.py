import json
import os
import shutil
from pathlib import Path

import nbformat
import pytest
from browsing import running, slider, wait_for_change, wait_for_plots, with_ci_taking
from playwright.sync_api import expect

FOLDER = Path(__file__).parents[2] / "notebooks"
NOTEBOOKS = {path.stem: path for path in sorted(FOLDER.glob("*.ipynb"))}
SAVED_LENGTH = "jupyterapp.shell.currentWidget.model.toString().length"
# Characters. So that they work offline, its outputs hold Bokeh, Panel and the widgets' code.
LONGEST_QUICK_START = 10_000_000
AS_IN_VS_CODE = Path("vs-code.ipynb")
VS_CODE_CELL = nbformat.v4.new_code_cell(
    """import os
os.environ["VSCODE_PID"] = "1"  # by which Panel knows that editor
import isingviz as iv, panel
page = iv.explore(family="lattice", glass=True)
assert panel.config.comms == "vscode"
page"""
)
# In each notebook: its plots, then a slider and the plots that it must change.
DRIVES = {
    "quick-start": (6, "beta", range(6)),
    "closed-forms": (8, "beta", range(4)),
    "screening": (13, "trial_a", [1, 2]),
    "calibration": (11, "round", [1]),
    "your-data": (12, "threshold", [1, 2]),
    "adding-a-method": (6, "ridge", [2, 3]),
    "lessons": (2, "beta", [1]),
}


def cells_of(notebook):
    return json.loads(notebook.read_text(encoding="utf-8"))["cells"]


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_each_notebook_is_stored_clean(name):
    assert not any(cell.get("outputs") for cell in cells_of(NOTEBOOKS[name]))


@pytest.mark.parametrize("name", with_ci_taking(["quick-start"], of=NOTEBOOKS))
def test_each_notebook_runs_with_live_widgets(tab, lab, name):
    drive(tab, lab, NOTEBOOKS[name], cells_of(NOTEBOOKS[name]), *DRIVES[name])


def test_widgets_are_live_through_jupyter_bokeh_as_in_vs_code(tab, lab):
    drive(tab, lab, AS_IN_VS_CODE, [VS_CODE_CELL], *DRIVES["quick-start"])


def drive(tab, lab, notebook, cells, n_plots, option, changing):
    """Run the notebook, move a slider, and wait for the plots to follow."""
    tab.goto(f"{lab}/lab/workspaces/{notebook.stem}/tree/{notebook.name}?token=test")
    expect(tab.get_by_text("| Idle")).to_be_visible()
    tab.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    n_code_cells = sum(cell["cell_type"] == "code" for cell in cells)
    expect(tab.get_by_text(f"[{n_code_cells}]:").first).to_be_attached()
    assert not tab.locator("[data-mime-type='application/vnd.jupyter.stderr']").all_inner_texts()
    slider(tab, option).first.scroll_into_view_if_needed()
    before = wait_for_plots(tab, n_plots)
    if notebook.stem == "quick-start":
        assert tab.evaluate(SAVED_LENGTH) < LONGEST_QUICK_START
    slider(tab, option).first.press("Home" if option == "round" else "End")
    wait_for_change(tab, before, changing)
    assert tab.faults == []
    tab.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
    tab.goto("about:blank")
    tab.faults.clear()  # Jupyter complains about being closed


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("lab")
    for notebook in NOTEBOOKS.values():
        shutil.copy(notebook, tmp_path)
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    in_vs_code = nbformat.v4.new_notebook(cells=[VS_CODE_CELL], metadata=kernel)
    nbformat.write(in_vs_code, tmp_path / AS_IN_VS_CODE)
    config = tmp_path / "config"
    extension = config / "lab/user-settings/@jupyterlab/notebook-extension"
    settings = extension / "tracker.jupyterlab-settings"
    settings.parent.mkdir(parents=True)
    settings.write_text(json.dumps({"windowingMode": "none"}))
    command = [
        "-m",
        "jupyterlab",
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port={port}",
        "--expose-app-in-browser",
        "--IdentityProvider.token=test",
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    environment = {**os.environ, "JUPYTER_CONFIG_DIR": str(config)}
    with running(*command, cwd=tmp_path, env=environment) as address:
        yield address
