"""How lists and terms are written in sentences, tables and figures."""

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from typing import Self

TERM_SEPARATOR = " \N{EN DASH} "
MOST_LISTED = 8


def listing(items: Iterable[object], most: int = MOST_LISTED) -> str:
    """'a, b and c', cut short after `most` items."""
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} and {words[-1]}"


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def finding_and_advice(caveat: str) -> tuple[str, str]:
    """A caveat without its last sentence, and that sentence, which tells the user what to do."""
    finding, _, advice = caveat.rpartition(". ")
    return f"{finding}.", advice


def with_options(text: str, write: Callable[[str], str]) -> str:
    """The text with each `option` in backquotes as `write` gives it, such as a flag."""
    return re.sub(r"`([a-z_]+)`", lambda found: write(found[1]), text)


def term_names(term: Iterable[int], names: Sequence[Hashable]) -> tuple[Hashable, ...]:
    """The names of a term's spins. The term may be a row of `members`, padded with -1."""
    return tuple(names[spin] for spin in term if spin >= 0)


def term_label(
    term: Iterable[int], names: Sequence[Hashable], separator: str = TERM_SEPARATOR
) -> str:
    """A term as one text: its spins' names, with a dash between them."""
    return separator.join(map(str, term_names(term, names)))


class LeadingCaveat(str):
    """A caveat so grave that a fit lists it before all others."""


class UnmeasuredCaveat(str):
    """A caveat on something that no number of such rows could measure. It ends with advice."""


class MixingCaveat(str):
    """A caveat that the edges may come from pooling unlike rows. Its last sentence is the cure."""


class LostRowsNote(str):
    """A note that rows were left out, so that the rest no longer stand where they did."""


class TermCaveat(str):
    """A caveat that lists terms, and so can be written again when a threshold drops some.

    In `template`, "{terms}" becomes "(a, b) and (c, d)", and "{count}" becomes their number.
    Terms are kept by name, which stays true when spins are numbered afresh.
    """

    template: str
    terms: list[tuple[Hashable, ...]]

    def __new__(cls, template: str, terms: Iterable[tuple[Hashable, ...]]) -> Self:
        terms = list(terms)
        listed = listing(f"({', '.join(map(str, term))})" for term in terms)
        caveat = super().__new__(cls, template.format(terms=listed, count=f"{len(terms):,}"))
        caveat.template = template
        caveat.terms = terms
        return caveat

    def __getnewargs__(self) -> tuple[str, list[tuple[Hashable, ...]]]:  # type: ignore[override]
        """Fits travel to process pools, which copy a string by calling its class."""
        return self.template, self.terms

    @property
    def text(self) -> str:
        """The sentence alone, which no threshold writes again."""
        return self[:]

    def about(self, kept: Collection[tuple[Hashable, ...]]) -> "TermCaveat":
        """The same caveat about only those of its terms that are `kept`."""
        return TermCaveat(self.template, (term for term in self.terms if term in kept))
