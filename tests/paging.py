"""Using a page without a browser."""

import re

import panel as pn
import panel_material_ui as pmui
from bokeh.models import Div


def control(page, option):
    (widget,) = page.controls.select(lambda each: f"option-{option}" in each.css_classes)
    return widget


def button(page, label):
    everything = [*page.controls.select(), *page.main.select()]
    (found,) = [each for each in everything if getattr(each, "label", None) == label]
    return found


def click(page, label):
    button(page, label).clicks += 1


def upload(page, name, text):
    (widget,) = page.controls.select(pmui.FileInput)
    widget.param.update(filename=name, value=text.encode())


def words(html):
    return " ".join(re.sub(r"<[^>]+>", " ", html).split())


def words_in(layout):
    """Those of its text that changes."""
    shown = [pane.object for pane in layout.select(pn.pane.Bokeh)]
    return words(" ".join(model.text for model in shown if isinstance(model, Div)))


def all_words(page):
    return words_in(page.main)
