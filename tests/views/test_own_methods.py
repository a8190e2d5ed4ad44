"""A user's method works on every page that lists methods, however little it declares."""

import copy
import datetime

import numpy as np
import panel as pn
import panel_material_ui as pmui
import param
import pytest

import isingviz as iv
from isingviz.inference.method import Method

SAMPLES = iv.sample(iv.models.tree(5, seed=1), 500, seed=1)
PAGES_WITH_A_MENU = {
    "simulated": lambda **settings: iv.explore(size=6, **settings),
    "given": lambda **settings: iv.explore(SAMPLES, **settings),
    "your data": lambda **settings: iv.views.YourData(SAMPLES, resamples=2, **settings),
    "precision": lambda **settings: iv.views.Precision(size=8, repeats=0, **settings),
}
# Each option as a user might declare it, with its kind of widget and another value that it takes.
OPTIONS = {
    "free": (param.Number(0.5), pmui.FloatInput, -2.25),
    "bounded": (param.Number(0.5, bounds=(0, 1)), pmui.EditableFloatSlider, 0.25),
    "half_open": (param.Number(0.5, bounds=(0, None)), pmui.FloatInput, 7.5),
    "infinite": (param.Number(0.5, bounds=(0, np.inf)), pmui.FloatInput, 7.5),
    "soft": (param.Number(0.5, softbounds=(0, 1)), pmui.EditableFloatSlider, 0.75),
    "half_soft": (param.Number(0.5, softbounds=(0, None)), pmui.FloatInput, 3.5),
    "mixed": (param.Number(1, bounds=(0, None), softbounds=(None, 2)), pmui.EditableFloatSlider, 2),
    "stepped": (param.Number(0.5, step=0.25, label="Step", doc="A doc."), pmui.FloatInput, 0.75),
    "small": (param.Number(1e-3, softbounds=(1e-6, 1)), pmui.DiscreteSlider, 2e-5),
    "fixed": (param.Number(1, bounds=(1, 1)), pmui.FloatInput, 1),
    "unset": (param.Number(None, bounds=(0, 1)), pmui.FloatInput, 0.5),
    "whole": (param.Integer(3), pmui.IntInput, -4),
    "whole_bounded": (param.Integer(3, bounds=(1, 1e6)), pmui.IntInput, 40),
    "whole_soft": (param.Integer(3, softbounds=(1, 9), step=2), pmui.EditableIntSlider, 5),
    "switch": (param.Boolean(), pmui.Switch, True),
    "switch_unset": (param.Boolean(None), pmui.Switch, True),
    "text": (param.String(), pmui.TextInput, "Mixed Case & more"),
    "text_unset": (param.String(None), pmui.TextInput, "x"),
    "choice": (param.Selector(objects=["L1", "L2"]), pmui.Select, "L2"),
    "numbers": (param.Selector(objects=[1, 2.5]), pmui.Select, 2.5),
    "optional": (param.Selector(objects={"One": 1, "Nothing": None}), pmui.Select, None),
}
WITHOUT_WIDGET = {
    "listed": param.List([1, 2]),
    "function": param.Callable(np.tanh),
    "anything": param.Parameter({"a": 1}),
    "span": param.Range((0, 1)),
    "several": param.ListSelector(["a"], objects=["a", "b"]),
    "no_choices": param.Selector(),
    "day": param.Date(datetime.datetime(2020, 1, 1)),
}


@pytest.fixture
def define():
    """Defines a method with a key, a fit and these attributes. It lists the options of each fit."""
    known = dict(iv.METHODS)

    def define(key="mine", **attributes):
        calls = []

        def fit(self, task):
            calls.append(self.values())
            return self.fit_of(iv.Model({(0, 1): 0.5}, names=task.samples.names), task)

        type("Mine", (Method,), {"key": key, "fit": fit, **attributes})
        return calls

    yield define
    iv.METHODS.clear()
    iv.METHODS.update(known)


def declared():
    """Afresh, since a parameter belongs to one class."""
    options = {name: option for name, (option, _, _) in OPTIONS.items()} | WITHOUT_WIDGET
    return {name: copy.copy(option) for name, option in options.items()}


def widgets_of(page):
    widgets = page.controls.select(lambda each: bool(each.css_classes))
    return {widget.css_classes[0].removeprefix("option-"): widget for widget in widgets}


@pytest.mark.parametrize("name", PAGES_WITH_A_MENU)
def test_each_plain_option_gets_its_widget_and_survives_a_link(define, undrawn, name):
    define(**declared())
    page = PAGES_WITH_A_MENU[name]()
    widgets_of(page)["method"].value = "mine"
    assert page.error is None
    assert page.copy().state.values() == page.state.values()
    assert page.state.load(page.state.query()) == []

    widgets = widgets_of(page)
    assert set(widgets).isdisjoint(WITHOUT_WIDGET)
    for option, (_, kind, value) in OPTIONS.items():
        assert type(widgets[option]) is kind, option
        widgets[option].value = value
        assert page.state.values()[option] == value, option
        assert page.error is None

    other = PAGES_WITH_A_MENU[name]()
    assert other.state.load(page.state.query()) == []
    assert other.state.values() == page.state.values()


def test_the_method_is_given_what_its_widgets_say_and_its_other_defaults(define):
    calls = define(**declared())
    page = iv.explore(SAMPLES, method="mine")
    for option, (_, _, value) in OPTIONS.items():
        widgets_of(page)[option].value = value
        assert calls[-1][option] == value, option
    assert calls[-1]["listed"] == [1, 2]


def test_an_array_option_is_left_alone_while_others_move(define):
    calls = define(weights=param.Array(np.arange(3)), share=param.Number(0.5))
    page = iv.explore(SAMPLES, method="mine")
    page.set(share=0.25)
    assert page.error is None
    assert calls[-1]["weights"].tolist() == [0, 1, 2]


def test_your_data_describes_a_method_with_an_array_option(define):
    define(weights=param.Array(np.arange(3)))
    assert PAGES_WITH_A_MENU["your data"](method="mine").error is None


def test_a_bare_method_races_and_is_simulated(define):
    define(**declared())
    methods = iv.views.Methods(size=4, n_samples=100)
    assert methods.error is None
    assert "mine" in set(methods.table.method)
    precision = iv.views.Precision(method="mine", size=8, repeats=2, n_samples=100)
    assert precision.error is None
    assert len(precision.table)


def test_a_slider_without_a_step_can_reach_between_its_ends(define):
    define(share=param.Number(0.5, bounds=(0, 1)))
    assert widgets_of(iv.explore(SAMPLES, method="mine"))["share"].step == 0.01


def test_a_widget_springs_back_from_a_value_that_its_option_refuses(define):
    define(share=param.Number(0.5, bounds=(0, 1), inclusive_bounds=(False, True)))
    page = iv.explore(SAMPLES, method="mine")
    share = widgets_of(page)["share"]
    share.value = 0
    assert share.value == page.state.values()["share"] == 0.5


def test_an_option_named_like_one_of_the_pages_keeps_its_default(define):
    calls = define(beta=param.Number(9.0), seed=param.Integer(77))
    page = iv.explore(method="mine", size=6, beta=0.5, seed=3)
    assert page.model == iv.models.tree(6, fields=(0, 0), beta=0.5, seed=3)
    assert (calls[-1]["beta"], calls[-1]["seed"]) == (9.0, 77)


def test_two_methods_of_one_title_are_both_offered(define):
    define(title="RISE")
    offered = widgets_of(iv.explore(SAMPLES))["method"].options
    assert {"rise", "mine"} <= set(offered.values())


@pytest.mark.parametrize("name", ["given", "your data"])
def test_a_method_that_refuses_the_samples_is_not_offered_and_says_why(define, name):
    define(max_spins=3)
    reason = iv.METHODS["mine"].refusal(SAMPLES)
    page = PAGES_WITH_A_MENU[name]()
    menu = widgets_of(page)["method"]
    assert "mine" not in menu.options.values()
    assert any(reason in text for text in texts_beside_controls(page))

    page.set(method="mine")
    assert page.error == reason
    assert menu.value == "mine"
    menu.value = "rise"
    assert page.fit.method == "rise"
    assert "mine" not in menu.options.values()


def test_the_menu_follows_the_file(define):
    define(max_spins=15)
    page = iv.views.YourData(example="votes", resamples=0, check=False)  # of 20 variables
    menu = widgets_of(page)["method"]
    assert "mine" not in menu.options.values()
    page.set(example="symptoms")  # of 13
    assert "mine" in menu.options.values()
    assert menu.value == page.fit.method == "auto"
    assert not any(texts_beside_controls(page))


def texts_beside_controls(page):
    return [pane.object.text for pane in page.controls.select(pn.pane.Bokeh)]
