"""A simulated file of each released format version. Every later isingviz must open these as they are."""

import json
from pathlib import Path

import pytest

import isingviz as iv

SAVED = Path(__file__).parent / "saved"


def test_a_fit_of_version_1_opens_whole(tmp_path):
    fit = iv.io.load_fit(SAVED / "fit-1.json")
    assert (
        fit.model.names[0] == "sleep"
        and len(fit.edges) == 5
        and fit.inverse_fisher.shape == (11, 11)
    )
    iv.io.save_fit(fit, tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text()) == json.loads(
        (SAVED / "fit-1.json").read_text()
    )


def test_a_calibration_of_version_1_opens_whole():
    calibration = iv.annealer.Calibration.load(SAVED / "calibration-1.json")
    assert (calibration.n_reads, len(calibration.field_bias), len(calibration.coupler_bias)) == (
        4000,
        8,
        16,
    )
    assert calibration.beta == pytest.approx(7, abs=3 * calibration.beta_stderr)
