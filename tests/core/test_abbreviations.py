import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import isingviz as iv
from isingviz.core.abbreviations import LONGEST_LABEL, short_names


def labels_of(names, given=None):
    return list(short_names(names, given).labels.values())


def test_questions_are_cut_down_to_what_sets_them_apart(inputs):
    names = list(pd.read_csv(inputs / "long-names.csv"))
    labels, key = short_names(names)
    assert list(labels.values()) == ["sleep", "mood", "energy", "focus", "worry", "appetite"]
    assert list(key.values()) == names


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        (["mood", 7, "集中"], ["mood", "7", "集中"]),
        (["left_hemisphere_unit_1", "left_hemisphere_unit_12"], ["unit 1", "unit 12"]),
        (["troubleFallingAsleep", "troubleStayingAsleep"], ["Falling", "Staying"]),
        (["concentrationtest1", "concentrationtest2"], ["concent…est1", "concent…est2"]),
        ([1, "1"], ["1", "1 #2"]),
    ],
)
def test_labels_keep_what_differs(names, labels):
    assert labels_of(names) == labels


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.text("ab 1_集\n\u0301", max_size=30), unique=True, max_size=8))
def test_any_names_get_distinct_short_labels(names):
    labels = labels_of(names)
    assert len(set(labels)) == len(names)
    assert all(label and len(label.replace("\u0301", "")) <= LONGEST_LABEL for label in labels)


def test_the_users_labels_come_first():
    labels, key = short_names(["a", "b", 3], {"b": "a", "3": "three", "other": "x", "a": ""})
    assert labels == {"a": "a #2", "b": "a", 3: "three"}
    assert key == {"a #2": "a", "a": "b", "three": "3"}
    with pytest.raises(iv.InputError, match="repeated: x"):
        short_names("ab", {"a": "x", "b": "x"})
    with pytest.raises(iv.InputError, match="none of the variables"):
        short_names("ab", {"c": "x"})
