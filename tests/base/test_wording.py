import copy

import pytest

from isingviz.base.wording import TermCaveat, listing, term_label


@pytest.mark.parametrize(
    ("items", "text"),
    [
        ("", ""),
        ("a", "a"),
        ("ab", "a and b"),
        ("abc", "a, b and c"),
        ("abcde", "a, b, c and 2 more"),
    ],
)
def test_lists_read_as_english(items, text):
    assert listing(items, most=3) == text


def test_a_label_skips_the_padding():
    assert term_label([2, 0, -1], ("a", "b", 7)) == "7 \N{EN DASH} a"


def test_a_caveat_on_terms_is_text_that_can_be_narrowed_and_copied():
    caveat = TermCaveat("{count} are odd: {terms}.", [("a", "{b}"), ("c", "d", 5)])
    assert caveat == "2 are odd: (a, {b}) and (c, d, 5)."
    assert copy.deepcopy(caveat).about({("c", "d", 5)}) == "1 are odd: (c, d, 5)."
