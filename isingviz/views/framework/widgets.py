"""A widget for each kind of option, whichever of its bounds, step, label and doc it declares."""

import math
from typing import Any

import panel_material_ui as pmui
import param

from isingviz.base.options import Options, Verbatim, can_be_typed

_LOGARITHMIC_RATIO = 1000  # between soft bounds, from which a slider goes 1, 2, 5, 10 and so on
_FEWEST_STEPS = 50  # of a slider whose option declares no step
_FEWEST_DECIMALS = 4  # that a slider can show
_ROUNDING_NOISE = 1e-9  # as a share of a step; far above that of a sum of floats
_SLIDER_MARGIN = (0, 14)
_BOX_MARGIN = (8, 14)
# The label on one line, and a narrow box for a typed value at the right.
_TYPED_VALUE_CSS = """
.MuiFormLabel-root { max-width: none !important; white-space: nowrap !important; }
.MuiFormLabel-root + .MuiBox-root { justify-content: flex-end; align-items: center; }
.MuiTextField-root + svg { font-size: 11px; } /* the help, as small as elsewhere */
.MuiTextField-root { flex: 0 0 52px !important; }
.MuiTextField-root input { text-align: right; font-weight: 600; padding: 0 !important; }
.MuiTextField-root .MuiGrid-container { display: none !important; }
"""
_STEPPERS_IN_INK = {"& .MuiIconButton-root": {"color": "text.secondary"}}  # in the dark theme too


def is_plain(option: param.Parameter) -> bool:
    """Whether a widget and a URL can hold the option. On a page, any other keeps its default."""
    return can_be_typed(option) and not isinstance(option, Verbatim)


def linked_widget(options: Options, name: str) -> Any:
    """The widget of a plain option. A change to either one changes the other."""
    option = options.param[name]
    widget = _widget(option, getattr(options, name))
    # Panel waits 50 ms for further events, half of our budget; the runner drops stale work anyway.
    widget._debounce = 0

    def to_widget(*_: object) -> None:
        value = _displayable(option, getattr(options, name))
        # A value that came from the widget is not sent back, since the pointer may have moved on.
        if _value_of(widget) != value:
            _put(widget, option, value)

    def from_widget(_: object) -> None:
        value = _value_of(widget)
        if value == _displayable(option, getattr(options, name)):
            return
        if _allows(options, name, value):
            setattr(options, name, value)
        else:
            to_widget()

    options.param.watch(to_widget, name)
    widget.param.watch(from_widget, "value")
    return widget


def limit_slider(slider: Any, highest: int) -> None:
    """Neither the slider nor its box goes higher. One that is left a single value is disabled."""
    end = max(highest, slider.start + slider.step)  # a rail needs a length
    slider.param.update(end=end, fixed_end=highest, disabled=highest <= slider.start)


def _value_of(widget: Any) -> Any:
    """A browser's slider reaches 0.3 as 0.29999999999999966, by adding up its steps."""
    if not isinstance(widget, pmui.EditableFloatSlider):
        return widget.value
    rounded = round(widget.value, _decimals(widget.step))
    is_noise = abs(rounded - widget.value) < _ROUNDING_NOISE * widget.step
    return rounded + 0.0 if is_noise else widget.value  # adding 0.0 drops the sign of -0.0


def _put(widget: Any, option: param.Parameter, value: Any) -> None:
    """Set a widget's value. A slider makes room for one that it does not have."""
    room: dict[str, Any] = {}
    if isinstance(widget, pmui.DiscreteSlider) and value not in widget.values:
        room = {"options": _logarithmic_steps(option, value)}
    elif isinstance(widget, pmui.EditableFloatSlider | pmui.EditableIntSlider):
        room = {"start": min(widget.start, value), "end": max(widget.end, value)}
    widget.param.update(**room, value=value)


def _allows(options: Options, name: str, value: Any) -> bool:
    """A widget knows nothing of a bound that is itself excluded, or of a pattern for text."""
    try:
        type(options)(**{name: value})
    except ValueError:
        return False
    return True


def _displayable(option: param.Parameter, value: Any) -> Any:
    """A switch and a text box cannot hold None."""
    if isinstance(option, param.Boolean):
        return bool(value)
    if isinstance(option, param.String):
        return value or ""
    return value


def _widget(option: param.Parameter, value: Any) -> Any:
    shared = {
        "label": option.label,
        "description": option.doc or "",
        "value": _displayable(option, value),
        "size": "small",
        "sizing_mode": "stretch_width",
        "css_classes": [f"option-{option.name}"],
    }
    if isinstance(option, param.Boolean):
        return pmui.Switch(margin=_SLIDER_MARGIN, **shared)
    if isinstance(option, param.Selector):
        return pmui.Select(options=dict(option.get_range()), margin=_BOX_MARGIN, **shared)
    if isinstance(option, param.String):
        return pmui.TextInput(margin=_BOX_MARGIN, **shared)

    span = _slider_span(option)
    if span is None or value is None:
        return _number_box(option, shared)
    start, end = span
    if start > 0 and end / start >= _LOGARITHMIC_RATIO:
        steps = _logarithmic_steps(option, value)
        return pmui.DiscreteSlider(options=steps, margin=_SLIDER_MARGIN, **shared)
    return _linear_slider(option, min(start, value), max(end, value), shared)


def _number_box(option: param.Number, shared: dict[str, Any]) -> Any:
    low, high = _finite(option, option.bounds)
    box = pmui.IntInput if isinstance(option, param.Integer) else pmui.FloatInput
    step = option.step or box.param.step.default
    return box(start=low, end=high, step=step, margin=_BOX_MARGIN, sx=_STEPPERS_IN_INK, **shared)


def _linear_slider(option: param.Number, start: float, end: float, shared: dict[str, Any]) -> Any:
    if isinstance(option, param.Integer):
        slider = pmui.EditableIntSlider
        step = option.step or 1
    else:
        slider = pmui.EditableFloatSlider
        step = option.step or 10.0 ** _exponent((end - start) / _FEWEST_STEPS)
    decimals = "0" * _decimals(step)
    low, high = _finite(option, option.bounds)
    return slider(
        start=start if low is None else max(start, low),
        end=end if high is None else min(end, high),
        step=step,
        format=f"0.[{decimals}]",
        fixed_start=low,
        fixed_end=high,
        stylesheets=[_TYPED_VALUE_CSS],
        margin=_SLIDER_MARGIN,
        **shared,
    )


def _decimals(step: float) -> int:
    return max(_FEWEST_DECIMALS, -_exponent(step))


def _slider_span(option: param.Number) -> tuple[float, float] | None:
    """The soft bounds, or else the hard ones. None if the number is better typed than slid to."""
    if isinstance(option, param.Integer) and option.softbounds is None:
        return None  # such as a seed
    low, high = _finite(option, option.bounds)
    soft_low, soft_high = _finite(option, option.softbounds)
    start = low if soft_low is None else soft_low
    end = high if soft_high is None else soft_high
    if start is None or end is None or start >= end:
        return None
    return start, end


def _logarithmic_steps(option: param.Number, value: float) -> dict[str, float]:
    """The present value, and 1, 2, 5, 10 and so on within the bounds, by their labels."""
    start, end = _slider_span(option) or (value, value)
    low, high = _finite(option, option.bounds)
    if low is not None:
        start = max(start, low)
    if high is not None:
        end = min(end, high)
    steps = {value}
    for power in range(_exponent(start), _exponent(end) + 1):
        for digit in (1, 2, 5):
            step = digit * 10**power if power >= 0 else digit / 10**-power
            if start <= step <= end:
                steps.add(step)
    return {f"{step:,}": step for step in sorted(steps)}


def _finite(option: param.Number, bounds: tuple | None) -> list[float | None]:
    """Both ends, as the option's kind of number. An end that is open or infinite is None."""
    ends: list[float | None] = []
    for end in bounds or (None, None):
        if end is None or math.isinf(end):
            ends.append(None)
        else:
            ends.append(int(end) if isinstance(option, param.Integer) else end)
    return ends


def _exponent(number: float) -> int:
    """That of the largest power of ten that is not above the number."""
    return math.floor(math.log10(number))
