"""A slider that replays recorded states of figures, in the browser alone."""

from collections.abc import Callable, Iterable, Mapping
from math import isnan
from typing import Any

from bokeh.models import CategoricalSlider, ColumnDataSource, CustomJS

_Property = tuple[Any, str]  # a Bokeh model, and the name of one of its properties
_Recording = dict[_Property, Any]

_REPLAY = """
const frame = frames[slider.categories.indexOf(slider.value)]
for (const [model, name, value] of frame) {
  model[name] = name == "data" ? {...value.data} : value
}
"""


def replaying_slider(
    title: str, roots: Iterable[Any], steps: Mapping[str, Callable[[], object]], first: str
) -> Any:
    """A Bokeh slider that moves figures through recorded states.

    Args:
        title: the slider's label.
        roots: Bokeh models. They and all models under them are recorded.
        steps: for each position of the slider, a call that puts the models into its state.
        first: the position at which the slider and the models start.
    """
    models = {model for root in roots for model in root.references()}
    recordings = []
    for step in steps.values():
        step()
        recordings.append(_recorded(models))
    steps[first]()

    changing = _changing(recordings)
    frames = [_frame(recording, changing) for recording in recordings]
    slider = CategoricalSlider(
        categories=list(steps), value=first, title=title, sizing_mode="stretch_width"
    )
    slider.js_on_change("value", CustomJS(args={"slider": slider, "frames": frames}, code=_REPLAY))
    return slider


def _recorded(models: Iterable[Any]) -> _Recording:
    return {(model, name): value for model in models for name, value in _state(model).items()}


def _state(model: Any) -> dict[str, Any]:
    """The columns of a data source, or the plain properties of any other model."""
    if isinstance(model, ColumnDataSource):
        return {"data": dict(model.data)}
    values = model.properties_with_values(include_defaults=True, include_undefined=True)
    return {name: value for name, value in values.items() if _is_plain(value)}


def _is_plain(value: object) -> bool:
    """NaN, which Bokeh uses for a limit that is not set, would always seem to have changed."""
    if isinstance(value, float):
        return not isnan(value)
    return isinstance(value, str | int)


def _changing(recordings: list[_Recording]) -> list[_Property]:
    first, *others = recordings
    return [
        key
        for key, value in first.items()
        if not all(_is_same(other.get(key), value) for other in others)
    ]


def _is_same(value: Any, first_value: Any) -> bool:
    if isinstance(first_value, dict):
        # A plot replaces a column only when it changes.
        return all(value[name] is column for name, column in first_value.items())
    return bool(value == first_value)


def _frame(recording: _Recording, properties: list[_Property]) -> list[list[Any]]:
    """What the browser has to set: a model, the name of a property and its value, for each."""
    frame = []
    for model, name in properties:
        value = recording.get((model, name))
        if name == "data":
            value = ColumnDataSource(value)
        frame.append([model, name, value])
    return frame
