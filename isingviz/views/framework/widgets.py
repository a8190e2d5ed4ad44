"""A widget for each kind of option."""

from collections.abc import Collection
from typing import Any

import panel_material_ui as pmui
import param

from isingviz.base.options import Options

# The label on one line, and a narrow box for a typed value at the right.
_TYPED_VALUE = """
.MuiFormLabel-root { max-width: none !important; white-space: nowrap !important; }
.MuiFormLabel-root + .MuiBox-root { justify-content: flex-end; align-items: center; }
.MuiTextField-root { flex: 0 0 52px !important; }
.MuiTextField-root input { text-align: right; font-weight: 600; padding: 0 !important; }
.MuiTextField-root .MuiGrid-container { display: none !important; }
"""


def widgets_for(options: Options, hidden: Collection[str] = ()) -> list[Any]:
    """Linked both ways. Options of negative precedence are for the API and the command alone."""
    shown = [name for name, option in options.described().items() if (option.precedence or 0) >= 0]
    return [_linked(options, name) for name in shown if name not in hidden]


def _linked(options: Options, name: str) -> Any:
    option = options.param[name]
    widget = _widget(option, getattr(options, name))
    # Panel waits 50 ms for further events, half of our budget; the runner drops stale work anyway.
    widget._debounce = 0

    def to_widget(event: param.parameterized.Event) -> None:
        if isinstance(widget, pmui.DiscreteSlider):
            widget.options = _steps(option, event.new)
        widget.value = event.new

    def from_widget(event: param.parameterized.Event) -> None:
        if event.new is not None and event.new != getattr(options, name):
            setattr(options, name, event.new)

    options.param.watch(to_widget, name)
    widget.param.watch(from_widget, "value")
    return widget


def _widget(option: param.Parameter, value: Any) -> Any:
    shared = {
        "label": option.label,
        "description": option.doc,
        "value": value,
        "size": "small",
        "sizing_mode": "stretch_width",
        "margin": (0, 14),
        "css_classes": [f"option-{option.name}"],
    }
    if isinstance(option, param.Boolean):
        return pmui.Switch(**shared)
    if isinstance(option, param.Selector):
        return pmui.Select(options=dict(option.get_range()), **shared | {"margin": (8, 14)})
    if isinstance(option, param.String):
        return pmui.TextInput(**shared | {"margin": (8, 14)})
    low, high = option.bounds
    if option.softbounds is None:
        return pmui.IntInput(start=low, end=high, **shared | {"margin": (8, 14)})
    start, end = option.softbounds
    if start > 0 and end / start >= 1000:
        return pmui.DiscreteSlider(options=_steps(option, value), **shared)
    slider = (
        pmui.EditableIntSlider if isinstance(option, param.Integer) else pmui.EditableFloatSlider
    )
    return slider(
        start=min(start, value),
        end=max(end, value),
        step=option.step or 1,
        format="0.[0000]",
        fixed_start=low,
        fixed_end=high,
        stylesheets=[_TYPED_VALUE],
        **shared,
    )


def _steps(option: param.Parameter, value: int) -> dict[str, int]:
    """1, 2, 5, 10, ... within the soft bounds, for a slider that acts on a log scale."""
    start, end = option.softbounds
    ladder = {digit * 10**power for power in range(13) for digit in (1, 2, 5)}
    return {
        f"{step:,}": step
        for step in sorted({value, *(step for step in ladder if start <= step <= end)})
    }
