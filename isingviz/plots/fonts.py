"""How wide a text is, and which fonts can draw it."""

import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from isingviz.core.abbreviations import is_wide

# Journals ask for Arial, whose widths Liberation Sans shares. matplotlib brings DejaVu Sans.
FAMILIES = ("Arial", "Liberation Sans", "DejaVu Sans")
_WIDER_IN_ARIAL = {"J": 0.5}  # by more than a tenth of the font's size
_UNKNOWN_WIDTH = 0.9  # of a letter that DejaVu Sans lacks; generous for Indian scripts and Thai
_MEASURED_SIZE = 100
_FIXED_POINT = 2**16  # FreeType's unit
_REGULAR_WEIGHT = 400
_PLACEHOLDER_FONT = "Last Resort"  # matplotlib's, which has a box for every character


def text_width(text: str, size: float) -> float:
    """Enough room for a text in any of the `FAMILIES`, in the unit of `size`."""
    return size * sum(map(_letter_width, text))


def families_for(texts: Iterable[str]) -> tuple[list[str], set[str]]:
    """The installed font families that draw these texts, and the characters that none has."""
    from matplotlib import font_manager

    manager = font_manager.fontManager
    installed = {font.name for font in manager.ttflist}
    families = [family for family in FAMILIES if family in installed]
    missing = _lacking(_dejavu(), {char for text in texts for char in text if _has_ink(char)})
    if not missing:
        return families, missing

    # matplotlib keeps its list of fonts in a file, and so overlooks those installed since.
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
        with suppress(OSError, RuntimeError):  # such as a font of bitmaps
            manager.addfont(path)
    for font in sorted(manager.ttflist, key=lambda font: font.name):
        is_regular = font.style == "normal" and font.weight == _REGULAR_WEIGHT
        if missing and is_regular and not font.name.startswith(_PLACEHOLDER_FONT):
            path = manager.findfont(font_manager.FontProperties(family=[font.name]))
            still_missing = _lacking(font_manager.get_font(path), missing)
            if still_missing != missing:
                families.append(font.name)
            missing = still_missing
    return families, missing


def _has_ink(char: str) -> bool:
    return unicodedata.category(char) not in ("Cc", "Cf")


def _lacking(font: Any, chars: set[str]) -> set[str]:
    return {char for char in chars if not font.get_char_index(ord(char))}


@cache
def _letter_width(char: str) -> float:
    """In DejaVu Sans, the widest of the families, as a share of the font's size."""
    if is_wide(char):
        return 1.0
    font = _dejavu()
    if _lacking(font, {char}):
        return _UNKNOWN_WIDTH
    font.set_size(_MEASURED_SIZE, 72)
    width = font.load_char(ord(char)).linearHoriAdvance / _FIXED_POINT / _MEASURED_SIZE
    return _WIDER_IN_ARIAL.get(char, width)


def _dejavu() -> Any:
    """Opened anew for each use, since threads cannot share a font."""
    import matplotlib
    from matplotlib.ft2font import FT2Font

    return FT2Font(str(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")))
