"""What the plots do in the browser alone, so that it works in a saved report too.

Each file is the code of a Bokeh `CustomJS`. Its first comment names the arguments that it needs.
"""

from functools import cache
from importlib.resources import files


@cache
def browser_code(*names: str) -> str:
    """The code of these files, one after the other."""
    return "\n".join((files(__name__) / name).read_text("utf-8") for name in names)
