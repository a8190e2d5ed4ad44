"""What a calibration found, and what it could not tell, in words."""

from collections.abc import Mapping, Sequence

import numpy as np

from isingviz.annealer.pooling import root_mean_square
from isingviz.annealer.response import LinearResponse
from isingviz.annealer.runs import Run
from isingviz.annealer.wiring import Wiring
from isingviz.base.wording import listing

_FAR_FROM_TARGET = 2.0  # in any term of the effective Hamiltonian
_WORTH_STATING = 0.05  # the relative error under which an apparent beta is given

NOTHING_MEASURED = (
    "Beta and the biases are not identifiable: the reads are too few or nearly frozen, so the "
    "qubits hardly ever go against their neighbours. Scale the problem down until beta times J is "
    "about 0.3."
)


def describe_response(kind: str, response: LinearResponse) -> str:
    """The line of a calibration's summary on the "fields" or the "couplers"."""
    if response.beta is None:
        return f"{kind.capitalize()}: beta and biases not identifiable."
    bias = root_mean_square(response.bias)
    bias_stderr = root_mean_square(response.bias_stderr)
    clauses = [
        f"beta {response.beta:.3f} ± {response.stderr:.3f}",
        f"biases of typical size {bias:.4f}, each ± {bias_stderr:.4f}",
    ]
    if not np.isnan(response.pooled.drift):
        clauses.append(f"drift between calls {response.pooled.drift / response.beta:.4f}")
    return f"{kind.capitalize()}: {'; '.join(clauses)}."


def calibration_caveats(
    wiring: Wiring, responses: Mapping[str, LinearResponse], runs: Sequence[Run], target: np.ndarray
) -> list[str]:
    """What the runs cannot tell, given that they tell something."""
    caveats = [
        _beta_unknown(kind, response)
        for kind, response in responses.items()
        if response.beta is None and len(response.bias)
    ]

    is_correctable = np.concatenate([_is_correctable(response) for response in responses.values()])
    if not is_correctable.all():
        terms = listing(wiring.terms[entry] for entry in np.flatnonzero(~is_correctable))
        caveats.append(
            f"Frozen or unresponsive, so not identifiable and left uncorrected: {terms}."
        )

    beta = responses["couplers"].beta
    distance = min(np.abs(run.input - target).max() for run in runs)
    if beta is not None and beta * distance > _FAR_FROM_TARGET:
        caveats.append(
            "The target lies far from every input that was run, so its correction is an "
            "extrapolation."
        )

    if all(np.isnan(response.pooled.drift) for response in responses.values()):
        caveats.append(
            "No input was repeated, so the errors hold shot noise alone, and no drift between "
            "calls."
        )
    return caveats


def _beta_unknown(kind: str, response: LinearResponse) -> str:
    fault = "differ too little" if response.pooled.slope_weight.any() else "do not differ"
    caveat = (
        f"Beta and the biases of the {kind} are not identifiable apart: their inputs {fault} "
        "between runs."
    )
    apparent = response.apparent_beta()
    if apparent.stderr < _WORTH_STATING * apparent.mean:
        caveat += (
            " If no bias lay along the input, beta would be "
            f"{apparent.mean:.2f} ± {apparent.stderr:.2f}."
        )
    return caveat


def _is_correctable(response: LinearResponse) -> np.ndarray:
    if response.beta is None:
        return response.pooled.is_measured
    return np.isfinite(response.bias)
