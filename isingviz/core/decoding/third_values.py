"""Columns of over two values: a variable with a mistake in it, or the labels of groups."""

from collections import Counter
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher

from isingviz.base.errors import InputError
from isingviz.base.wording import listing
from isingviz.core.decoding.cells import FAMILIAR_CODINGS, Coding, as_coding
from isingviz.core.decoding.columns import Column
from isingviz.core.variable import Level, shown_level

# Rules of thumb. A column may be a variable if two values fill more than this share of it.
_SHARE_OF_KNOWN_CODING = 0.5
_SHARE_OF_ANY_TWO = 0.98
_FEWEST_ROWS_OF_GROUP = 3  # a value that is rarer may be a slip of the hand
_MOST_GROUPS_NOTED = 8
_ANSWERS = (("no", "yes"), ("n", "y"), ("false", "true"))  # beside which a word is no group
_LIKENESS_OF_TYPO = 0.75  # by difflib's ratio, which is 0.83 for "femael" and "female"


def notes_on_third_values(columns: Sequence[Column], in_use: Sequence[Coding]) -> list[str]:
    """A note on each column of groups. A mistake is refused, since leaving it out would hide it.

    Args:
        in_use: the codings of the two-valued columns, the commonest first.
    """
    n_holders = Counter(value for column in columns for value in column.values)
    notes = []
    for column in columns:
        if len(column.values) <= 2:
            continue
        tally = column.tally()
        coding = _prevailing_coding(tally, [*in_use, *FAMILIAR_CODINGS])
        usual = coding or [value for value, _ in tally.most_common(2)]
        is_like_others = all(n_holders[value] > 1 for value in usual)
        if not is_like_others and _are_groups(tally, usual):
            notes += _notes_on_groups(column, tally)
        elif coding is not None:
            raise _refusal(column, tally, coding)
    return notes


def _prevailing_coding(tally: Counter[Level], known: Sequence[Coding]) -> Coding | None:
    """The two values that nearly all cells hold, if any. A tie goes to the earlier value."""

    def share(coding: Coding) -> float:
        return sum(tally[value] for value in coding) / tally.total()

    present = [coding for coding in known if all(value in tally for value in coding)]
    likeliest = max(present, key=share, default=None)
    if likeliest is not None and share(likeliest) > _SHARE_OF_KNOWN_CODING:
        return likeliest
    commonest = as_coding(*(value for value, _ in tally.most_common(2)))
    return commonest if share(commonest) > _SHARE_OF_ANY_TWO else None


def _are_groups(tally: Counter[Level], usual: Collection[Level]) -> bool:
    """Whether all values are words that recur, and none is a misspelling of the usual two."""
    if not all(isinstance(value, str) for value in tally) or tuple(usual) in _ANSWERS:
        return False
    spellings = [str(value) for value in usual]
    return all(
        count >= _FEWEST_ROWS_OF_GROUP
        and (value in usual or not _is_misspelling(str(value), spellings))
        for value, count in tally.items()
    )


def _is_misspelling(word: str, spellings: list[str]) -> bool:
    """One that is as like the two as they are like each other, as "arm c" is, is of their kind."""
    first, second = spellings
    closest = max(SequenceMatcher(None, word, spelling).ratio() for spelling in spellings)
    return closest > max(_LIKENESS_OF_TYPO, SequenceMatcher(None, first, second).ratio())


def _notes_on_groups(column: Column, tally: Counter[Level]) -> list[str]:
    if len(tally) > _MOST_GROUPS_NOTED:
        return []
    return [
        f"The column {column.name} holds {len(tally)} groups: {_sizes(tally)}. To compare them, "
        "name it as the `group`."
    ]


def _refusal(column: Column, tally: Counter[Level], coding: Coding) -> InputError:
    address, stray = column.first_of([value for value in tally if value not in coding])
    down, up = map(shown_level, coding)
    fault = f"{address}: the value {shown_level(stray)} is neither {down} nor {up}."
    if tally[stray] < _FEWEST_ROWS_OF_GROUP:
        return InputError(
            f"{fault} Correct it, or use the option `missing` if it marks a gap, or `exclude` to "
            "leave the column out."
        )
    are_numbers = all(isinstance(value, float) for value in tally)
    cut = "cut a scale in two with `binarise`, " if are_numbers else ""
    return InputError(
        f"{fault} The column holds {len(tally)} values: {_sizes(tally)}. If they label groups, "
        f"such as the arms of a trial, name it as the `group`. Otherwise {cut}name a value that "
        "marks a gap in `missing`, or `exclude` the column."
    )


def _sizes(tally: Counter[Level]) -> str:
    return listing(f"{shown_level(value)} ({count:,})" for value, count in tally.most_common())
