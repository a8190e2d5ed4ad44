"""All that a page's `compute` is given: what was asked, and the means to work on it."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from isingviz.base.options import Options
from isingviz.views.framework.scheduler import Turn

Inputs = TypeVar("Inputs")
Value = TypeVar("Value")

_SETTLE_SECONDS = 0.35  # a slider that has been still for this long is taken to be let go
_LOADING_SECONDS = 5  # the longest that slow work waits for the browser to load the page


@dataclass(frozen=True)
class Request(Generic[Inputs]):
    """A page at the moment when its work was submitted. Later input makes another request.

    Attributes:
        settings: the value of every control, by its name in the URL.
        method_options: those of the settings that are the chosen method's own, as `learn` takes
            them. Empty on a page without a menu of methods.
        inputs: what `Page.inputs` gave, such as the user's samples or the paths of uploads.
        is_live: whether a visitor asked, who may yet move on. A script waits for every result.
    """

    settings: Mapping[str, Any]
    method_options: Mapping[str, Any]
    inputs: Inputs
    is_live: bool

    def values_of(self, options: type[Options]) -> dict[str, Any]:
        """The settings that this class of options describes."""
        return {name: self.settings[name] for name in options.described()}


class StageCache:
    """The latest value of each stage of one page's work, with the key that it was computed for."""

    def __init__(self) -> None:
        self._latest: dict[str, tuple[object, Any]] = {}

    def has(self, stage: str, key: object) -> bool:
        return stage in self._latest and self._latest[stage][0] == key

    def get(self, stage: str, key: object, compute: Callable[[], Value]) -> Value:
        """Call `compute` only if `key`, which holds all that it depends on, has changed."""
        if not self.has(stage, key):
            self._latest[stage] = (key, compute())
        return self._latest[stage][1]


class Worker:
    """The means to work on one request.

    Attributes:
        cancel, progress: to pass to the library's long calls.
        cache: lasts from one request to the next. A page works on one request at a time.
    """

    def __init__(self, turn: Turn, cache: StageCache, page_loaded: threading.Event) -> None:
        self.cancel = turn.pausing_cancel()
        self.progress = turn.report
        self.cache = cache
        self._cancelled = turn.cancelled
        self._page_loaded = page_loaded

    def wait_until_settled(self, request: Request[Any]) -> bool:
        """Call this between the quick results and the slow ones; False means to skip the slow.

        So only quick work follows a moving slider, or competes with a browser on the same machine
        that is still loading the page.
        """
        self._page_loaded.wait(_LOADING_SECONDS)
        if not request.is_live:
            return True
        return not self._cancelled.wait(_SETTLE_SECONDS)
