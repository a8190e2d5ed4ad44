"""Two calibrations of one chip: which biases persist, and which drift."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from isingviz.annealer.calibration import Calibration
from isingviz.base.errors import InputError
from isingviz.core.network import Z_95

_FALSE_DISCOVERY_RATE = 0.05  # the usual one


class DateComparison(NamedTuple):
    """What `compare_dates` found.

    Attributes:
        terms: each bias on the `first` and `second` date, and its `change`. It `drifted` if they
            differ, at a false discovery rate of 5%, and it `persists` if both are clearly on one
            side of zero.
        sizes: for fields and for couplers, the typical size of the `persistent` part and of the
            part that `drifts`, without the noise of measuring them.
    """

    terms: pd.DataFrame
    sizes: pd.DataFrame


def compare_dates(first: Calibration, second: Calibration) -> DateComparison:
    """Compare the biases of the qubits and couplers that both calibrations could measure.

    Args:
        first, second: calibrations of one chip, on two dates.
    """
    terms = _biases(first, "first").merge(_biases(second, "second"), on=["kind", "term"])
    terms = terms.dropna().reset_index(drop=True)
    if terms.empty:
        raise InputError("These calibrations have no measured bias in common.")
    terms["change"] = terms["second"] - terms["first"]
    terms["stderr"] = np.hypot(terms["first_stderr"], terms["second_stderr"])
    terms["drifted"] = _has_drifted(terms)
    terms["persists"] = _persists(terms)
    return DateComparison(terms, _typical_sizes(terms))


def _biases(calibration: Calibration, date: str) -> pd.DataFrame:
    wiring = calibration.wiring
    columns = {
        "kind": wiring.by_kind("field", "coupler"),
        "term": pd.Series(wiring.terms, dtype=object),
        date: calibration.biases,
        f"{date}_stderr": calibration.bias_stderr,
    }
    return pd.DataFrame(columns)


def _has_drifted(terms: pd.DataFrame) -> np.ndarray:
    from scipy import stats  # slow to import

    p_values = 2 * special.ndtr(-terms["change"].abs() / terms["stderr"])
    return stats.false_discovery_control(p_values) < _FALSE_DISCOVERY_RATE


def _persists(terms: pd.DataFrame) -> pd.Series:
    first_z = terms["first"] / terms["first_stderr"]
    second_z = terms["second"] / terms["second_stderr"]
    both_positive = (first_z > Z_95) & (second_z > Z_95)
    both_negative = (first_z < -Z_95) & (second_z < -Z_95)
    return both_positive | both_negative


def _typical_sizes(terms: pd.DataFrame) -> pd.DataFrame:
    """If a bias is a persistent part plus one that is new each day, these are their variances.

    The dates share only the first part, and a change holds the second twice, besides the noise.
    """
    variances = {
        "persistent": terms["first"] * terms["second"],
        "drifts": (terms["change"] ** 2 - terms["stderr"] ** 2) / 2,
    }
    by_kind = pd.DataFrame(variances).groupby(terms["kind"])
    sizes = by_kind.mean().clip(lower=0) ** 0.5
    # How far one standard error of the variance moves its root, which is finite at zero too.
    stderrs = (sizes**2 + by_kind.sem()) ** 0.5 - sizes
    return sizes.join(stderrs.add_suffix("_stderr"))
