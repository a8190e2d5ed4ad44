"""Flags for a user's own options, which may be any plain parameters."""

import argparse

import param
import pytest

import isingviz as iv
from isingviz.base.options import Options
from isingviz.cli.flags import declare_options, given_options


class Plain(Options):
    bare = param.Number(0.5)
    share = param.Number(0.5, bounds=(0, 1))
    capped = param.Number(0.5, bounds=(None, 1), doc="At most 100%.")
    inside = param.Number(0.5, bounds=(0, 1), inclusive_bounds=(False, False))
    optional = param.Number(None)
    steps = param.Integer(3)
    text = param.String("")
    switch = param.Boolean(False)
    norm = param.Selector(objects=["L1", "L2"])
    letter = param.Selector(objects=["a", "A"])
    size = param.Selector(objects=[1, 2.5, None, (1, 2)])
    summary = param.Selector(objects={"Least": min, "Most": max})
    weights = param.List([1, 2], item_type=int)
    several = param.ListSelector(["a"], objects=["a", "b"])
    day = param.CalendarDate()
    anything = param.Parameter()


@pytest.fixture
def parser():
    parser = argparse.ArgumentParser()
    declare_options(parser, "options", [Plain])
    return parser


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("bare", "-7.5", -7.5),
        ("share", "1", 1.0),
        ("capped", "-3", -3.0),
        ("optional", "none", None),
        ("steps", "1e3", 1000),
        ("steps", str(2**60 + 1), 2**60 + 1),
        ("text", "Mixed Case", "Mixed Case"),
        ("switch", "TRUE", True),
        ("norm", "l2", "L2"),
        ("letter", "a", "a"),
        ("letter", "A", "A"),
        ("size", "1", 1),
        ("size", "2.5", 2.5),
        ("size", "none", None),
        ("size", "(1, 2)", (1, 2)),
        ("summary", "most", max),
    ],
)
def test_a_flag_gives_the_value_in_its_own_type(parser, name, text, value):
    given = given_options(parser.parse_args([f"--{name}", text]), Plain)
    assert given == {name: value}
    assert type(given[name]) is type(value)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("bare", "much", "bare must be a number, not 'much'"),
        ("bare", "none", "bare must be a number"),
        ("share", "2", "a number from 0 to 1"),
        ("capped", "2", "a number of at most 1"),
        ("inside", "1", "a number above 0 and below 1"),
        ("steps", "2.5", "a whole number"),
        ("switch", "maybe", "true or false"),
        ("norm", "L3", "one of L1, L2"),
        ("weights", "1,2", "param.List. Set it from Python"),
        ("several", "a", "Set it from Python"),
        ("day", "1", "Set it from Python"),
        ("anything", "1", "Set it from Python"),
    ],
)
def test_a_wrong_value_is_explained(parser, name, text, message):
    with pytest.raises(iv.InputError, match=message):
        given_options(parser.parse_args([f"--{name}", text]), Plain)


def test_the_help_needs_no_doc(parser):
    text = " ".join(parser.format_help().split())
    assert "Bare (a number; default: 0.5)" in text
    assert "At most 100%." in text
    assert "Weights (set from Python; default: [1, 2])" in text


def test_a_kind_that_cannot_be_typed_is_checked_in_python():
    assert Plain(weights=[3]).weights == [3]
    for wrong in (3, ["three"]):
        with pytest.raises(iv.InputError, match="weights cannot be"):
            Plain(weights=wrong)
