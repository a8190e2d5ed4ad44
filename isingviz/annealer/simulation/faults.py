"""The faults that can be planted in a virtual chip, and their usual sizes."""

import param

from isingviz.base.options import Options

_LARGEST_SIZE = 0.2
_SLIDER_STEPS = 20


def _beta(default: float, *, label: str) -> param.Number:
    return param.Number(
        default,
        bounds=(0.01, 100),
        softbounds=(1, 12),
        step=0.5,
        label=label,
        doc="Its mean over the chip.",
    )


def _size(default: float, *, slider_end: float, label: str, doc: str) -> param.Number:
    return param.Number(
        default,
        bounds=(0, _LARGEST_SIZE),
        softbounds=(0, slider_end),
        step=slider_end / _SLIDER_STEPS,
        label=label,
        doc=doc,
    )


class Faults(Options):
    """Sizes are standard deviations in programmed units, unless they say otherwise.

    The default betas, biases and susceptibility lie within the ranges reported of real chips.
    """

    beta = _beta(7.0, label="β of the couplers")
    beta_field = _beta(6.0, label="β of the fields")
    beta_spread = _size(
        0.03,
        slider_end=0.1,
        label="Spread of β",
        doc="How much β varies from qubit to qubit, as a share of its mean.",
    )
    field_bias = _size(
        0.018,
        slider_end=0.04,
        label="Field bias",
        doc="The typical offset that each qubit adds to its field.",
    )
    coupler_bias = _size(
        0.012,
        slider_end=0.04,
        label="Coupler bias",
        doc="The typical offset that each coupler adds to its coupling.",
    )
    susceptibility = param.Number(
        -0.025,
        bounds=(-1, 1),
        softbounds=(-0.1, 0),
        step=0.005,
        label="Susceptibility χ",
        doc="Each qubit passes on χ J h to its neighbours' fields, and couples them to each other "
        "by χ J J.",
    )
    dead = _size(
        0.01,
        slider_end=0.1,
        label="Dead share",
        doc="The share of qubits, and a fifth of it of couplers, that do not work.",
    )
    idle = _size(
        0.002,
        slider_end=0.02,
        label="Idle share",
        doc="The share of qubits that are never read, but still pull on four others.",
    )
    drift = _size(
        0.001,
        slider_end=0.01,
        label="Drift between calls",
        doc="How much each bias changes from call to call.",
    )
    day_drift = _size(
        0.005,
        slider_end=0.02,
        label="Drift between days",
        doc="The part of each bias that is new every day.",
    )
