"""One class of options serves `read_samples`, the command's flags and the page's controls."""

import argparse
import inspect
import shlex

import numpy as np
import pandas as pd
import param
import pytest

import isingviz as iv
from isingviz.cli import main
from isingviz.cli.flags import declare_options, given_options
from isingviz.io.read.options import ReadOptions
from isingviz.views.pages import reading_controls
from isingviz.views.pages.reading_controls import ReadingControls

LONG_NAME = "How often, in the last two weeks, " * 8 + "Did You Sleep?"


def from_flags(flags, owner=ReadOptions):
    parser = argparse.ArgumentParser()
    declare_options(parser, "reading", [owner])
    return given_options(parser.parse_args(shlex.split(flags)), owner)


@pytest.fixture
def controls():
    return ReadingControls(lambda: None)


def test_the_signature_is_that_of_the_class():
    _, *keywords = inspect.signature(iv.read_samples).parameters.values()
    assert {keyword.name: keyword.default for keyword in keywords} == ReadOptions().values()
    for keyword in keywords:
        assert f"{keyword.name}: " in iv.read_samples.__doc__


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        ("--header --no-independent", {"header": True, "independent": False}),
        ("--no-header --independent", {"header": False, "independent": True}),
        ("--exclude 'a;b' --exclude ID", {"exclude": ["a;b", "ID"]}),
        ("--missing -99 --missing Refused", {"missing": ["-99", "Refused"]}),
        ("--counts none --group None", {"counts": "none", "group": "None"}),
        ("--variables rows --blank no", {"variables": "rows", "blank": "no"}),
        ("--array Sheet1 --encoding cp1252", {"array": "Sheet1", "encoding": "cp1252"}),
        ("--binarise median --bin-width 2e-2", {"binarise": "median", "bin_width": 0.02}),
    ],
)
def test_flags_give_the_arguments(flags, options):
    assert from_flags(flags) == options


@pytest.fixture
def look_alikes(tmp_path):
    """Each option's column has a namesake in lower case, which comes first."""
    rng = np.random.default_rng(1)
    names = ["id", "ID", "arm", "Arm", "w", LONG_NAME]
    table = pd.DataFrame(rng.integers(2, size=(60, len(names))), columns=names)
    table["W"] = 3
    table.to_csv(tmp_path / "table.csv", index=False)
    return tmp_path / "table.csv"


def test_letter_case_is_kept_in_a_call(look_alikes):
    samples = iv.read_samples(look_alikes, exclude=["ID", LONG_NAME], group="Arm", counts="W")
    assert samples.names == ("id", "arm", "w")
    assert samples.n_samples == 180


def test_letter_case_is_kept_in_flags(look_alikes, tmp_path):
    flags = ["--exclude", "ID", "--exclude", LONG_NAME, "--group", "Arm", "--counts", "W"]
    assert main(["fit", str(look_alikes), *flags, "-o", str(tmp_path / "fit.json")]) == 0
    assert iv.io.load_fit(tmp_path / "fit.json").model.names == ("id", "arm", "w")


def widgets_of(controls):
    """By the name of the option, which each has in its CSS class."""
    return {
        own.css_classes[0].removeprefix("option-"): own
        for own in controls.widgets()
        if own.css_classes
    }


def test_letter_case_is_kept_in_controls(controls):
    controls.answers_to(iv.Question("Which?", "array", ["spk", "Spk"]))
    widgets_of(controls)["array"].value = "“Spk”"
    widgets_of(controls)["missing"].value = f"Refused; {LONG_NAME}"
    assert controls.arguments() == {"array": "Spk", "missing": ("Refused", LONG_NAME)}


def test_controls_give_only_what_was_changed_and_reset_quietly():
    changes = []
    controls = ReadingControls(lambda: changes.append(controls.arguments()))
    controls.reset(array="Wave", missing=[-99, "x"])
    assert controls.arguments() == {"array": "Wave", "missing": ("-99", "x")}
    controls.reset()
    assert controls.arguments() == {}
    assert changes == []

    widgets_of(controls)["header"].value = "data"
    widgets_of(controls)["bin_width"].value = "0,5"
    assert changes == [{"header": False}, {"header": False, "bin_width": 0.5}]


def test_a_wrong_number_is_refused_under_its_label(controls):
    widgets_of(controls)["bin_width"].value = "short"
    with pytest.raises(iv.InputError, match="“Bin spike times by” must be a number above 0"):
        controls.arguments()


def test_a_question_shows_and_marks_its_control(controls):
    assert not widgets_of(controls)["array"].visible
    controls.answers_to(iv.Question("Which?", "array", ["spk", "stim"]))
    controls.point_at("array")
    assert widgets_of(controls)["array"].visible
    assert [name for name, widget in widgets_of(controls).items() if widget.error_state] == [
        "array"
    ]
    widgets_of(controls)["array"].value = "“stim”"
    assert controls.arguments() == {"array": "stim"}


def test_a_new_parameter_gets_its_flag_and_its_control(monkeypatch):
    class MoreOptions(ReadOptions):
        skip_rows = param.Integer(0, bounds=(0, None), doc="Rows to skip.")

    assert from_flags("--skip-rows 2", MoreOptions) == {"skip_rows": 2}
    monkeypatch.setattr(reading_controls, "ReadOptions", MoreOptions)
    controls = ReadingControls(lambda: None)
    assert widgets_of(controls)["skip_rows"].css_classes == ["option-skip_rows"]
    widgets_of(controls)["skip_rows"].value = "2"
    assert controls.arguments() == {"skip_rows": 2}


@pytest.mark.parametrize("missing", [11, np.int64(11), "11", {11}, iter([11]), [np.nan, 11]])
def test_a_repeatable_option_takes_one_value_or_any_collection(inputs, missing):
    assert iv.read_samples(inputs / "one-typo.csv", missing=missing).n_missing == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"variables": "across"}, "variables must be one of columns, rows"),
        ({"blank": "yes"}, "blank must be one of no, missing"),
        ({"header": "infer"}, "header must be one of True, False"),
        ({"bin_width": 0}, "bin_width must be a number above 0"),
        ({"bin_width": np.inf}, "finite"),
        ({"binarise": "mode"}, "binarise must be median, mean or a number"),
    ],
)
def test_a_wrong_value_is_refused(inputs, options, message):
    with pytest.raises(iv.InputError, match=message):
        iv.read_samples(inputs / "clean.csv", **options)
