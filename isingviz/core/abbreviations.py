"""Short labels for long names, the same in every figure and table."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import count, groupby
from typing import Any, NamedTuple

from isingviz.base.errors import InputError
from isingviz.base.wording import listing
from isingviz.core.names import Names, positions_by_name

LONGEST_LABEL = 12  # letters, chosen so that "concentrate" and most other single words stay whole
_SHORTEST_WORD = 3  # letters that can stand for a name alone
_CUT = "\N{HORIZONTAL ELLIPSIS}"
_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")


class ShortNames(NamedTuple):
    """What figures and tables call the variables.

    Attributes:
        labels: each name's label, in the order of the names. No two are the same.
        key: for each label that is not simply its name, the name in full.
    """

    labels: dict[Hashable, str]
    key: dict[str, str]


def short_names(
    names: Iterable[Hashable], given: Mapping[Hashable, str] | None = None
) -> ShortNames:
    """A distinct label for each name. A long name is cut down to what sets it apart.

    Args:
        names: of all the variables, since a label depends on the other names.
        given: the user's own labels for some of them, which are kept as they are.

    >>> short_names(["age", "How often do you worry?", "How often do you sleep?"]).key
    {'worry': 'How often do you worry?', 'sleep': 'How often do you sleep?'}
    """
    names = tuple(names)
    texts = {name: one_line(name) for name in names}
    labels = {} if given is None else _checked_labels(given, names)
    taken = set(labels.values())
    for name, text in texts.items():
        if name not in labels and 0 < _length(text) <= LONGEST_LABEL and text not in taken:
            labels[name] = text
            taken.add(text)

    words = {name: _words(text) for name, text in texts.items()}
    uses = Counter(word for each in words.values() for word in set(map(str.casefold, each)))
    for name in names:
        if name not in labels:
            candidates = _candidates(texts[name], _telling_words(words[name], uses))
            labels[name] = next(label for label in candidates if label and label not in taken)
            taken.add(labels[name])
    key = {labels[name]: text for name, text in texts.items() if labels[name] != text}
    return ShortNames({name: labels[name] for name in names}, key)


def one_line(name: object) -> str:
    """A name as text, with a single space for each run of spaces and control characters."""
    letters = (" " if unicodedata.category(char) in ("Cc", "Cs") else char for char in str(name))
    return " ".join("".join(letters).split())


def is_wide(char: str) -> bool:
    """Whether a character fills a whole square, as in Chinese."""
    return unicodedata.east_asian_width(char) in "WF"


def given_by_name(given: Mapping[Hashable, Any], names: Names, what: str) -> dict[Hashable, Any]:
    """The entries of a user's mapping that are about these names, or about their text.

    It may have others, so that one mapping serves several sets of variables. `what` is its name.
    """
    if not hasattr(given, "items"):
        raise InputError(f"{what} must be a dict with the variables' names as its keys.")
    position_of = positions_by_name(names)
    found = {names[position_of[key]]: value for key, value in given.items() if key in position_of}
    if len(given) and not found:
        raise InputError(f"{what} names none of the variables, which are {listing(names)}.")
    return found


def _checked_labels(given: Mapping[Hashable, str], names: Names) -> dict[Hashable, str]:
    """A blank label counts as none."""
    texts = {name: one_line(text) for name, text in given_by_name(given, names, "labels").items()}
    labels = {name: text for name, text in texts.items() if text}
    repeated = [label for label, n_uses in Counter(labels.values()).items() if n_uses > 1]
    if repeated:
        raise InputError(
            f"Each variable needs a short name of its own; repeated: {listing(repeated)}."
        )
    return labels


def _length(text: str) -> int:
    """In Latin letters. An accent that is stored apart from its letter takes no room."""
    return sum(1 + is_wide(char) for char in text if unicodedata.category(char) != "Mn")


def _words(text: str) -> list[str]:
    def is_in_word(char: str) -> bool:
        return unicodedata.category(char)[0] in "LMN"  # letters, their marks, and numbers

    runs = groupby(_CAMEL_HUMP.sub(" ", text), is_in_word)
    return ["".join(run) for is_word, run in runs if is_word]


def _telling_words(words: list[str], uses: Counter[str]) -> list[str]:
    """The words that best tell a name from the others. `uses` counts the names that have each."""
    own = [word for word in words if uses[word.casefold()] == 1]
    longest = max(own, key=_length, default="")
    if _length(longest) >= _SHORTEST_WORD and not longest.isdecimal():
        return [longest]
    if own:  # such as an item's number, which needs a word beside it
        place = words.index(longest)
        return words[max(place - 1, 0) :][:2]
    rarest = sorted(dict.fromkeys(words), key=lambda word: uses[word.casefold()])
    most_words = LONGEST_LABEL // (_SHORTEST_WORD + 1)
    return sorted(rarest[:most_words], key=words.index)


def _candidates(text: str, words: list[str]) -> Iterator[str]:
    """Labels for a name, the best first, without end."""
    if len(words) == 1 and _length(words[0]) > LONGEST_LABEL:
        best = _with_ends_kept(words[0])
    else:
        best = _cut_evenly(words) or _with_ends_kept(text)
    yield best
    for number in count(2):
        ending = f" #{number}"
        yield (_start(best, LONGEST_LABEL - len(ending)).rstrip() + ending).lstrip()


def _cut_evenly(words: list[str]) -> str:
    """The words together, with the longest ones cut until they fit. Numbers are cut last."""
    words = list(words)
    while _length(" ".join(words)) > LONGEST_LABEL:
        longest = max(words, key=lambda word: (len(word) > 1, not word.isdecimal(), _length(word)))
        words[words.index(longest)] = longest[:-1]
    return " ".join(words)


def _with_ends_kept(word: str) -> str:
    """Similar words often differ only at the end, as do numbered ones."""
    if _length(word) <= LONGEST_LABEL:
        return word
    end = _start(word[::-1], _SHORTEST_WORD + 1)[::-1]
    return _start(word, LONGEST_LABEL - _length(end) - 1) + _CUT + end


def _start(text: str, length: int) -> str:
    ends = (end for end in range(len(text)) if _length(text[: end + 1]) > length)
    return text[: next(ends, len(text))]
