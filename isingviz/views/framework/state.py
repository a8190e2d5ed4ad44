"""A page's settings under one flat set of names, and their form as text in a link."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, urlencode

import param

from isingviz.base.errors import InputError
from isingviz.base.options import Options
from isingviz.views.framework.method_section import MethodSection
from isingviz.views.framework.sections import Section

_LINK_KEYS = ("controls", "theme")  # in a link, but not the setting of any section
# A link can hold anything, so a message quotes only a little of it.
_MOST_UNKNOWN_NAMES = 3
_LONGEST_QUOTED_NAME = 40


class PageState:
    """The settings of all sections.

    Args:
        on_change: called with the section in which a control has moved.
    """

    def __init__(self, sections: list[Section], on_change: Callable[[Section], None]) -> None:
        self.sections = sections
        self._on_change = on_change
        self._is_loading = False
        self._methods = next((each for each in sections if isinstance(each, MethodSection)), None)
        if self._methods is not None:
            # A name has one value, so the page's own `seed` or `beta` wins over a method's.
            self._methods.omit(_LINK_KEYS)
            for section in sections:
                self._methods.omit(section.options.described())
        for section in sections:
            section.watch(partial(self._changed, section))

    def values(self) -> dict[str, Any]:
        return {name: getattr(holder, name) for name, holder in self._holders().items()}

    def display_values(self) -> dict[str, Any]:
        """Only the settings that choose what to show."""
        values: dict[str, Any] = {}
        for section in self.sections:
            if section.display_only:
                values |= section.values()
        return values

    def method_options(self) -> dict[str, Any]:
        """Only the settings that are the chosen method's own."""
        return {} if self._methods is None else self._methods.method_options()

    def labels(self) -> dict[str, str]:
        labels: dict[str, str] = {}
        for section in self.sections:
            labels = section.labels() | labels
        return labels

    def option(self, name: str) -> param.Parameter:
        """The declaration of a setting, with its label and bounds."""
        return self._holders()[name].param[name]

    def query(self, **extras: str) -> str:
        """The settings as they follow the "?" of a URL."""
        texts = {}
        for name, value in self.values().items():
            if isinstance(value, bool):
                texts[name] = str(value).lower()
            elif value is not None or self.option(name).default is not None:
                texts[name] = str(value)
        return urlencode(texts | extras)

    def load(self, given: Mapping[str, object] | str) -> list[str]:
        """Take these values, or those of a query, without calling `on_change`.

        Returns:
            A sentence on each that could not be taken.
        """
        if isinstance(given, str):
            given = dict(parse_qsl(given.lstrip("?"), keep_blank_values=True))
        pending = dict(given)
        problems = []
        with self._quietly():
            # One at a time, since the choice of a method brings settings of its own.
            while (name := self._first_setting_among(pending)) is not None:
                try:
                    self._set(name, pending.pop(name))
                except InputError as error:
                    problems.append(str(error))
        problems += self.apply_ceilings(given)
        for name in list(pending)[:_MOST_UNKNOWN_NAMES]:
            problems.append(f"There is no setting {name[:_LONGEST_QUOTED_NAME]!r}.")
        return problems

    def restore(self, query: str) -> list[str]:
        """As `load`, for what `query` wrote: a setting that it left out was unset."""
        given = dict(parse_qsl(query.lstrip("?"), keep_blank_values=True))
        problems = self.load({name: given[name] for name in given if name not in _LINK_KEYS})
        self.load(dict.fromkeys(self.values().keys() - given.keys()))
        return problems

    def apply_ceilings(self, given: Collection[str] = ()) -> list[str]:
        """That of every section, without calling `on_change`."""
        with self._quietly():
            return [text for section in self.sections for text in section.apply_ceilings(given)]

    @contextmanager
    def _quietly(self) -> Iterator[None]:
        self._is_loading = True
        try:
            yield
        finally:
            self._is_loading = False

    def _holders(self) -> dict[str, Options]:
        holders: dict[str, Options] = {}
        for section in self.sections:
            holders |= section.settings()
        return holders

    def _first_setting_among(self, names: Mapping[str, object]) -> str | None:
        return next((name for name in self._holders() if name in names), None)

    def _set(self, name: str, value: object) -> None:
        holder = self._holders()[name]
        if value is not None or not holder.param[name].allow_None:
            value = holder.parse(name, str(value))
        setattr(holder, name, value)

    def _changed(self, section: Section) -> None:
        if not self._is_loading:
            self.apply_ceilings()
            self._on_change(section)
