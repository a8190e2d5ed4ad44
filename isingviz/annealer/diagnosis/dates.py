"""Two calibrations of one chip: which biases persist, and which drift."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from isingviz.annealer.calibration import Calibration
from isingviz.base.errors import InputError


class Dates(NamedTuple):
    """`terms` has each bias on both dates. It `drifted` if they differ, at a false discovery rate of 5%, and it
    `persists` if both are clearly on one side of zero. `sizes` has, for fields and for couplers, the typical size
    of the `persistent` part and of the part that `drifts`, without the noise of measuring them.
    """

    terms: pd.DataFrame
    sizes: pd.DataFrame


def compare_dates(first: Calibration, second: Calibration) -> Dates:
    """Of the qubits and couplers that both could measure."""
    from scipy import stats  # slow to import

    terms = _table(first, "first").merge(_table(second, "second"), on=["kind", "term"]).dropna()
    if terms.empty:
        raise InputError("These calibrations have no measured bias in common.")
    terms["change"], terms["stderr"] = (
        terms.second - terms["first"],
        np.hypot(terms.first_stderr, terms.second_stderr),
    )
    terms["drifted"] = (
        stats.false_discovery_control(2 * special.ndtr(-terms.change.abs() / terms.stderr)) < 0.05
    )
    scores = np.array([terms["first"] / terms.first_stderr, terms.second / terms.second_stderr])
    terms["persists"] = (scores > 1.96).all(axis=0) | (scores < -1.96).all(axis=0)
    variances = {
        "persistent": terms["first"] * terms.second,
        "drifts": (terms.change**2 - terms.stderr**2) / 2,
    }
    groups = pd.DataFrame(variances).groupby(terms.kind)
    sizes = groups.mean().clip(lower=0) ** 0.5
    errors = (sizes**2 + groups.sem()) ** 0.5 - sizes
    return Dates(terms.reset_index(drop=True), sizes.join(errors.add_suffix("_stderr")))


def _table(calibration: Calibration, name: str) -> pd.DataFrame:
    wiring = calibration.wiring
    kinds = np.where(np.arange(wiring.size) < wiring.n_qubits, "field", "coupler")
    terms = pd.Series(wiring.terms, dtype=object)
    return pd.DataFrame(
        {
            "kind": kinds,
            "term": terms,
            name: calibration.biases,
            f"{name}_stderr": calibration.bias_stderr,
        }
    )
