import json
import os
import shutil
from pathlib import Path

from browsing import running, slider, wait_for_change, wait_for_plots
from playwright.sync_api import expect

NOTEBOOK = Path(__file__).parents[1] / "notebooks" / "quick-start.ipynb"


def test_the_widget_is_live_in_jupyterlab(tab, tmp_path):
    shutil.copy(NOTEBOOK, tmp_path)
    settings = tmp_path / "config/lab/user-settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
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
    with running(*command, cwd=tmp_path, env={**os.environ, "JUPYTER_CONFIG_DIR": str(tmp_path / "config")}) as address:
        tab.goto(f"{address}/lab/tree/{NOTEBOOK.name}?token=test")
        expect(tab.get_by_text("| Idle")).to_be_visible(timeout=60_000)
        tab.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        expect(tab.locator(".jp-OutputArea-output").last).to_contain_text("Fit by auto: 49 spins", timeout=60_000)
        slider(tab, "beta").scroll_into_view_if_needed()
        before = wait_for_plots(tab, 6)
        slider(tab, "beta").press("End")
        wait_for_change(tab, before, range(6))
        assert tab.faults == []
        tab.goto("about:blank")
        tab.faults.clear()  # Jupyter complains about being closed
