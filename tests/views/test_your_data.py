"""The controls and the words of the Your data page, on a file of the user's."""

import asyncio
from html import escape
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import panel_material_ui as pmui
import pytest
from editing import answer, cells, edit, question_of, saved, table_of
from paging import all_words, button, click, control, upload, words_in

import isingviz as iv
from isingviz.io.read.formats import READERS
from isingviz.views.pages.your_data_text import file_formats


def sites():
    """Its `site` has three values, and its `age` is a number."""
    spins = iv.sample(iv.models.tree(8, seed=1), 600, seed=1).spins
    return pd.DataFrame(spins, columns=list("abcdefgh")).assign(
        site=np.resize(["x", "y", "z"], 600), age=np.random.default_rng(1).uniform(20, 80, 600)
    )


@pytest.fixture(scope="module")
def only_page():
    """A page is slow to make. This one starts without a file, and so has no example to fit."""
    return iv.views.YourData(own_file=True, resamples=0, check=False)


@pytest.fixture
def drawn_page(only_page):
    assert not only_page.state.load({"resamples": 0, "colour_by": "groups"})
    upload(only_page, "sites.csv", sites().to_csv(index=False))
    return only_page


@pytest.fixture
def page(request, undrawn):
    return request.getfixturevalue("drawn_page")


@pytest.fixture
def uncompared(monkeypatch):
    """Comparing the groups takes most of the time of a page that has some."""
    monkeypatch.setattr("isingviz.validation.analysis._with_comparison", lambda same, _: same)


def test_the_table_says_how_each_column_was_understood(page):
    assert list(cells(page, "role").values()) == 8 * ["variable"] + 2 * ["left out"]
    assert cells(page, "values")["site"] == "x, y, z"
    assert cells(page, "values")["age"].startswith("600 values, 20.")
    assert list(cells(page, "up").values()) == 8 * ["1"] + 2 * [""]


@pytest.mark.usefixtures("uncompared")
def test_any_column_can_be_the_group_and_only_one_is(page):
    edit(page, "role", "group", "a")
    assert page.samples.rows.group.column == "a"
    edit(page, "role", "group", "site")
    assert sorted(page.samples.groups) == ["x", "y", "z"]
    assert cells(page, "role")["a"] == "left out"
    assert page.samples.names == tuple("bcdefgh")
    edit(page, "role", "variable", "a")
    assert page.samples.names == tuple("abcdefgh")


def test_a_column_that_cannot_be_a_variable_is_not_left_out_in_silence(page):
    edit(page, "role", "variable", "site")
    assert "site has 3 values" in page.error
    edit(page, "role", "left out", "site")
    edit(page, "role", "variable", "age")
    assert page.fit is None
    answer(page, "median")
    assert page.samples.names[-1] == "age"
    assert cells(page, "up")["age"] == "high"
    assert control(page, "binarise").value == "median"
    assert not question_of(page).visible


def test_the_table_stands_beside_an_error_and_can_mend_it(page, inputs):
    upload(page, "typo.csv", (inputs / "one-typo.csv").read_text())
    assert "line 252" in page.error
    assert cells(page, "role")["focus"] == "undecided"
    (faded,) = page.main.select(lambda each: each.styles.get("opacity", "1") != "1")
    assert table_of(page) not in faded.select()
    edit(page, "role", "left out", "focus")
    assert (page.error, page.samples.n_spins) == (None, 5)


@pytest.mark.parametrize(("label", "n_samples"), [("“n”", 600), ("No column", 200)])
def test_a_question_on_the_counts_is_answered_by_a_click(page, label, n_samples):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(0, 2, (200, 3)), columns=list("abc"))
    upload(page, "n.csv", table.assign(n=np.resize([1, 5, 2, 4], 200)).to_csv(index=False))
    assert "may count the rows" in question_of(page).content["text"]
    assert list(cells(page, "name")) == list("abcn")
    answer(page, label)
    assert page.samples.n_samples == n_samples
    assert (cells(page, "role")["n"] == "counts") == (n_samples == 600)


def test_an_edit_or_an_answer_that_was_meant_for_another_file_is_dropped(page, inputs):
    late_edit = {"listing": table_of(page).content["listing"], "rows": [0], "field": "role"}
    upload(page, "turned.tsv", (inputs / "variables-as-rows.tsv").read_text())
    late_answer = {"number": question_of(page).content["number"], "answer": 0}
    upload(page, "clean.csv", (inputs / "clean.csv").read_text())
    table_of(page)._handle_msg(late_edit | {"value": "left out"})
    question_of(page)._handle_msg(late_answer)
    assert page.samples.spins.shape == (400, 6)


@pytest.mark.usefixtures("uncompared")
def test_roles_stay_with_the_columns_that_they_were_chosen_for(page):
    edit(page, "role", "group", "site")
    control(page, "header").value = "data"
    assert "no column" not in (page.error or "")
    control(page, "header").value = "Found from the file"
    assert sorted(page.samples.groups) == ["x", "y", "z"]


def test_names_and_colours_reach_every_figure_and_the_code_without_a_refit(
    drawn_page, tmp_path, monkeypatch
):
    page = drawn_page
    page.set(colour_by="communities")
    assert "colours='communities'" in page.python()
    analysis = page.analysis
    edit(page, "short_name", "<i>$1$", "a")
    edit(page, "colour_group", "Left", *"abc")
    edit(page, "colour_group", "Right", "d", "site")
    assert page.analysis is analysis
    assert page.state.values()["colour_by"] == "groups"
    assert "&lt;i&gt;$1$" in words_in(page.cards["Every edge"])
    drawing = saved(page, "Network SVG").read()
    assert {"<i>$1$", "Left", "Right"} <= set(ElementTree.fromstring(drawing).itertext())

    edit(page, "role", "covariate", "age")
    monkeypatch.chdir(tmp_path)
    sites().to_csv("sites.csv", index=False)
    namespace = {}
    exec(page.python(), namespace)
    assert namespace["colours"] == {"a": "Left", "b": "Left", "c": "Left", "d": "Right"}
    assert namespace["analysis"].edges.equals(page.analysis.edges)
    assert (tmp_path / "network.pdf").read_bytes() == saved(page, "Network PDF").read()


def test_centralities_and_groups_are_drawn_and_saved_and_go_with_their_analysis(drawn_page):
    page = drawn_page

    def visible():
        return {
            title for title in ("Couplings by group", "Centralities") if page.cards[title].visible
        }

    assert (visible(), button(page, "Groups table").disabled) == ({"Centralities"}, True)
    page.state.load({"resamples": 5})
    edit(page, "role", "group", "site")
    assert len(visible()) == 2
    groups = pd.read_csv(saved(page, "Groups table"))
    assert list(groups.test[:3]) == ["any coupling", "global strength", "pair"]
    centrality = pd.read_csv(saved(page, "Centrality table"), index_col="variable")
    strengths = np.abs(page.fit.model.J).sum(axis=1)
    assert centrality.strength[list("abcdefgh")].to_numpy() == pytest.approx(strengths, abs=1e-4)
    assert "strength_low" in centrality
    assert saved(page, "Groups PDF").read(4) == b"%PDF"
    edit(page, "role", "left out", "site")
    assert visible() == {"Centralities"}


def test_a_file_that_cannot_be_made_says_why(page):
    edit(page, "short_name", "\U000f0001", "a")  # of private use, and so in no font
    with pytest.raises(asyncio.CancelledError):
        saved(page, "Network PDF")
    (refusal,) = page.main.select(lambda each: "No file was" in str(getattr(each, "object", "")))
    assert refusal.visible
    assert "font" in refusal.object
    edit(page, "short_name", "", "a")
    assert not refusal.visible


def test_no_two_variables_get_one_short_name(page):
    edit(page, "short_name", " first ", "a")
    edit(page, "short_name", "first", "b")
    assert "short name of a" in table_of(page).content["refusal"]
    assert list(cells(page, "short_name").values())[:2] == ["first", ""]


def test_given_samples_can_be_named_but_keep_their_roles():
    page = iv.views.YourData(iv.sample(iv.models.tree(4, seed=1), 300), resamples=0, check=False)
    edit(page, "role", "left out", "0")
    edit(page, "short_name", "hub", "0")
    assert set(cells(page, "role").values()) == {"variable"}
    assert "labels = {0: 'hub'}" in page.python()


def test_a_rare_option_is_folded_away_unless_it_is_set_or_mistyped(page):
    def marked():
        return page.controls.select(lambda each: getattr(each, "error_state", False))

    width = control(page, "bin_width")
    assert not width.visible
    click(page, "Show more options")
    assert width.visible
    width.value = "wide"
    click(page, "Show fewer options")
    assert (width.visible, control(page, "header").visible) == (True, False)
    assert marked() == [width]
    width.value = ""
    assert (marked(), width.visible) == ([], False)


def test_a_file_keeps_its_name(page, inputs):
    for name in ["症状 調査.csv", "опрос: 1/2.csv", 200 * "é" + "<b>.csv"]:
        upload(page, name, (inputs / "clean.csv").read_text())
        assert f"Source: {escape(name)}" in all_words(page)
        assert f"iv.read_samples({name!r})" in page.python()


@pytest.mark.parametrize(("status", "reason"), [("finished", "empty"), ("error", "250 MB")])
def test_a_file_that_never_arrives_gets_a_message(page, status, reason):
    (widget,) = page.controls.select(pmui.FileInput)
    widget._handle_msg({"status": status})
    assert reason in words_in(page.controls)
    upload(page, "sites.csv", sites().to_csv(index=False))
    assert reason not in words_in(page.controls)


@pytest.mark.usefixtures("uncompared")
def test_the_address_of_a_file_gives_no_example_in_its_place(page):
    reloaded = iv.views.YourData(**page.state.values())
    assert "Your file is gone" in reloaded.error
    assert (reloaded.samples, cells(reloaded, "name")) == (None, {})
    assert "Simulated" not in all_words(reloaded)
    click(reloaded, "Back to the examples")
    assert reloaded.samples.n_samples == 1200


@pytest.mark.usefixtures("uncompared")
def test_back_and_forward_lose_nothing_that_was_chosen_for_a_file(page):
    edit(page, "role", "group", "site")
    edit(page, "short_name", "first", "a")
    control(page, "missing").value = "-99"
    code = page.python()
    page.set(own_file=False)
    assert "Source: Simulated" in all_words(page)
    assert control(page, "missing").value == ""
    page.set(own_file=True)
    assert page.python() == code


def test_the_list_of_formats_follows_the_readers(monkeypatch):
    monkeypatch.setitem(READERS, ".novel", READERS[".npy"])
    assert "novel" in file_formats()


def test_messages_call_options_by_their_labels(drawn_page):
    page = drawn_page
    edit(page, "role", "covariate", "age")
    assert "cannot allow for “covariates”" in words_in(page.controls)
    edit(page, "role", "left out", *"abcdefgh")
    assert "“Cut numbers at”" in page.error
    assert "`" not in all_words(page) + words_in(page.controls)


def test_an_option_without_a_control_is_quoted_by_its_name():
    page = iv.explore(size=4)
    page.show_error(iv.InputError("Give a `structure`, or fewer `n_samples`."))
    assert page.error == "Give a “structure”, or fewer “Samples”."


@pytest.mark.usefixtures("uncompared")
def test_a_table_that_scrolls_says_so(drawn_page):
    page = drawn_page
    edit(page, "role", "group", "site")
    assert "for all 16 rows" in words_in(page.cards["Effects of groups and covariates"])
    assert "Scroll" not in words_in(page.cards["Every edge"])


@pytest.mark.usefixtures("uncompared")
def test_a_file_takes_the_place_of_the_menu_of_examples_until_it_is_forgotten(page):
    assert not control(page, "example").visible
    assert "Your file: sites.csv" in words_in(page.controls)
    click(page, "Back to the examples")
    assert control(page, "example").visible
    assert page.samples.n_samples == 1200
    assert cells(page, "role")["wave"] == "group"


@pytest.mark.usefixtures("uncompared")
def test_nothing_can_be_downloaded_until_the_checks_are_done():
    async def drive():
        page = iv.views.YourData(resamples=0, check=False)
        report = button(page, "Report")
        assert not report.disabled
        enabled = asyncio.Event()
        report.param.watch(lambda event: event.new or enabled.set(), "disabled")
        control(page, "resamples").value = 4
        assert report.disabled
        await asyncio.wait_for(enabled.wait(), 120)
        assert page.analysis.repeats == 4

    asyncio.run(drive())


def test_the_earlier_results_cannot_be_downloaded_beside_an_error():
    page = iv.views.Annealer(size=2, reads=500, rounds=1)
    assert not button(page, "Save the calibration").disabled
    upload(page, "runs.json", "no JSON")
    assert page.error is not None
    assert button(page, "Save the calibration").disabled
