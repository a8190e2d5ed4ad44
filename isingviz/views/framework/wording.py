"""The library's messages name an `option` in backquotes. A page calls it by its control's label."""

import re
from collections.abc import Mapping

_OPTION = re.compile(r"`([a-z_]+)`")


def worded(message: str, labels: Mapping[str, str]) -> str:
    """An option that has no label here keeps its name, in ordinary quotes."""
    return _OPTION.sub(lambda found: f"“{labels.get(found[1], found[1])}”", message)
