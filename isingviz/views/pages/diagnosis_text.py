"""What each result of the Diagnosis page means. A sentence follows from that result alone."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from isingviz.annealer import Calibration
from isingviz.annealer.diagnosis.dates import DateComparison
from isingviz.annealer.diagnosis.fluctuation import Fluctuations
from isingviz.annealer.diagnosis.spurious import SpuriousTerms
from isingviz.annealer.diagnosis.temperature import RingTemperature
from isingviz.base.wording import counted, listing
from isingviz.plots import style
from isingviz.views.framework import markup

ON_THE_SCHEDULE = (
    "A shakes the qubits, and fades as B grows. Once they stop moving (shaded), the reads keep the "
    "β of that moment: this is freeze-out."
)
_CLEAR_STDERRS = 3  # a page makes several comparisons, and chance should seldom pass any


def score_of(ring: RingTemperature, spurious: SpuriousTerms | None) -> str:
    items = [
        markup.tile(
            f"{ring.beta:.2f}",
            f"± {ring.stderr:.2f}: β of a ring of {len(ring.qubits)} qubits, from +J and -J",
            style.FOUND,
        ),
        markup.tile(
            f"{ring.apparent_beta:.2f}",
            f"± {ring.apparent_stderr:.2f} from one input, biases mixed in",
        ),
    ]
    if spurious is not None:
        meaning = f"± {spurious.susceptibility_stderr:.3f}: the susceptibility χ"
        items.append(markup.tile(f"{spurious.susceptibility:.3f}", meaning))
    items.append(markup.remark(_ring(ring)))
    return markup.tiles(items)


def meaning_of(name: str, result: Any) -> str:
    """For a key of `MEANINGS`. The result is None until its experiment has ended."""
    return markup.quiet_remark("No result yet.") if result is None else MEANINGS[name](result)


def _is_clear(difference: float, *stderrs: float) -> bool:
    return bool(abs(difference) > _CLEAR_STDERRS * np.linalg.norm(stderrs))


def _reading(evidence: str, meaning: str) -> str:
    return f"{evidence} <strong>{meaning}</strong>"


def _ring(ring: RingTemperature) -> str:
    return f"So the ring acts as if each programmed coupling were multiplied by {ring.beta:.2g}."


def _freeze_out(table: pd.DataFrame) -> str:
    """The shortest anneal of the strongest coupling, against the longest of the weakest."""
    measured = table.dropna().sort_values(["annealing_time", "coupling"], ascending=[True, False])
    if len(measured) < 2:
        return _reading("The ring is frozen, or its reads are noise.", "Its β cannot be measured.")
    hurried = measured.iloc[0]
    gentle = measured.iloc[-1]
    evidence = f"β is {_beta_of_anneal(gentle)}, and {_beta_of_anneal(hurried)}."
    if not _is_clear(gentle.beta - hurried.beta, gentle.stderr, hurried.stderr):
        return _reading(evidence, "That is within noise, so these two show no freeze-out.")
    if hurried.beta < gentle.beta:
        return _reading(evidence, "The second looks hotter: it froze before its anneal ended.")
    return _reading(evidence, "So a β that is measured on one problem does not hold for another.")


def _beta_of_anneal(row: pd.Series) -> str:
    return f"{row.beta:.2f} for J = {row.coupling:g} after {row.annealing_time:g} sweeps"


def _fluctuations(tests: dict[str, Fluctuations]) -> str:
    outcomes = [
        f"{'passed' if test.passed else 'failed'} {name} (p = {test.p_value:.2g})"
        for name, test in tests.items()
    ]
    evidence = f"It {listing(outcomes)}, where p is the chance of so poor a fit at one temperature."
    failed = [name for name, test in tests.items() if not test.passed]
    if not failed:
        return _reading(evidence, "One β is enough to explain these reads.")
    return _reading(evidence, f"One β does not explain the reads {listing(failed)}.")


def _spurious(terms: SpuriousTerms) -> str:
    n_pairs = int(terms.pairs.significant.sum())
    n_triples = int(terms.triples.significant.sum())
    evidence = ""
    if n_pairs or n_triples:
        evidence = (
            f"Standing out alone, as the neighbours of an unread qubit would: "
            f"{counted(n_pairs, 'pair')} and {counted(n_triples, 'triple')}."
        )
    if terms.susceptibility is None or terms.susceptibility_stderr is None:
        return _reading(evidence, "These reads cannot measure χ.")
    evidence += f" χ is {terms.susceptibility:.3f} ± {terms.susceptibility_stderr:.3f}."
    if _is_clear(terms.susceptibility, terms.susceptibility_stderr):
        return _reading(evidence, "So the chip couples qubits that no coupler joins.")
    return _reading(evidence, "That is within noise of 0: no sign that qubits pass couplings on.")


def _betas(days: list[Calibration]) -> str:
    fields = days[0].responses["fields"]
    couplers = days[0].responses["couplers"]
    if not (fields.beta and fields.stderr and couplers.beta and couplers.stderr):
        return _reading("These reads do not measure both βs.", "They cannot be compared.")
    evidence = f"The mean β is {fields.beta:.2f} for fields, and {couplers.beta:.2f} for couplers."
    if not _is_clear(fields.beta - couplers.beta, fields.stderr, couplers.stderr):
        return _reading(evidence, "That is within noise, so one β can serve for both.")
    ratio = fields.beta / couplers.beta
    return _reading(evidence, f"So a field has {ratio:.3g} times the effect of a coupling.")


def _dates(dates: DateComparison) -> str:
    sizes = dates.sizes
    parts = [
        f"{kind}s keep {row.persistent:.4f} and change by {row.drifts:.4f}"
        for kind, row in sizes.iterrows()
    ]
    evidence = f"Of their biases, {'; '.join(parts)}."
    clear = sizes[sizes.apply(_has_clear_part, axis=1)]
    if clear.empty:
        return _reading(evidence, "That is within noise, so there is no typical bias to correct.")
    # An old correction takes away the part that persists, but adds its own day's drift.
    helps = clear.persistent > clear.drifts
    if helps.all():
        where = "" if len(clear) == len(sizes) else f" in the {clear.index[0]}s"
        meaning = f"More stays than changes{where}, so yesterday's correction still helps."
        return _reading(evidence, meaning)
    kinds = listing(f"{kind}s" for kind in clear.index[~helps])
    return _reading(evidence, f"For the {kinds}, yesterday's correction is no help today.")


def _has_clear_part(size: pd.Series) -> bool:
    return any(_is_clear(size[part], size[f"{part}_stderr"]) for part in ("persistent", "drifts"))


MEANINGS: dict[str, Callable[[Any], str]] = {
    "freeze_out": _freeze_out,
    "fluctuations": _fluctuations,
    "spurious": _spurious,
    "days": _betas,
    "dates": _dates,
}
