"""The scripts and styles of the parts that are plain HTML controls, from the files beside this."""

from importlib.resources import files

from isingviz.views.framework.theme import PAGE_CSS


def _text_of(name: str) -> str:
    return (files(__package__) / name).read_text("utf-8")


def script(name: str) -> str:
    return f"{_text_of('element.js')}\n{_text_of(name)}"


STYLESHEETS = [PAGE_CSS, _text_of("columns.css")]
