"""A slider that replays recorded states of figures, in the browser alone."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from bokeh.models import CategoricalSlider, ColumnDataSource, CustomJS

_REPLAY = """
for (const [model, name, value] of frames[slider.categories.indexOf(slider.value)])
  model[name] = name == "data" ? {...value.data} : value
"""


def replaying_slider(
    title: str, roots: Iterable[Any], steps: Mapping[str, Callable[[], object]], first: str
) -> Any:
    """Each of `steps` puts the Bokeh models under `roots` into one state. They are left in the state `first`."""
    models, states = {model for root in roots for model in root.references()}, []
    for step in steps.values():
        step()
        states.append(
            {
                (model, name): value
                for model in models
                for name, value in _plain_state(model).items()
            }
        )
    steps[first]()
    changing = [
        key
        for key, value in states[0].items()
        if any(not _same(state.get(key), value) for state in states)
    ]
    frames = [
        [
            [
                model,
                name,
                ColumnDataSource(state[model, name])
                if name == "data"
                else state.get((model, name)),
            ]
            for model, name in changing
        ]
        for state in states
    ]
    slider = CategoricalSlider(
        categories=list(steps), value=first, title=title, sizing_mode="stretch_width"
    )
    slider.js_on_change("value", CustomJS(args={"slider": slider, "frames": frames}, code=_REPLAY))
    return slider


def _plain_state(model: Any) -> dict[str, Any]:
    if isinstance(model, ColumnDataSource):
        return {"data": dict(model.data)}
    values = model.properties_with_values(include_defaults=True, include_undefined=True)
    return {
        name: value
        for name, value in values.items()
        if isinstance(value, str | int | float) and value == value
    }


def _same(one: Any, other: Any) -> bool:
    """Columns are replaced only when they change."""
    return (
        all(one[name] is other[name] for name in other)
        if isinstance(other, dict)
        else bool(one == other)
    )
