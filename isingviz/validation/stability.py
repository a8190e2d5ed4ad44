"""Keeping a fit's flags in agreement with its bootstrap."""

from dataclasses import replace

import numpy as np
import pandas as pd

from isingviz.base.wording import counted
from isingviz.core.fit import Fit
from isingviz.core.network import Z_95
from isingviz.inference.reliability import flagged

STABLE_SHARE = 0.8  # of resamples, in which a reliable coupling must come back; a convention
UNSTABLE = (
    f"These come back in under {STABLE_SHARE:.0%} of resamples, so they are not to be trusted: "
    "{terms}."
)


def is_stable(table: pd.DataFrame) -> np.ndarray:
    """For each row of a bootstrap's table."""
    return table.stability.to_numpy() >= STABLE_SHARE


def without_unstable_trust(table: pd.DataFrame) -> pd.DataFrame:
    """A bootstrap's table, in which only stable couplings are `reliable`."""
    if "reliable" not in table:
        return table
    return table.assign(reliable=table.reliable & is_stable(table))


def with_unstable_flagged(fit: Fit, table: pd.DataFrame) -> Fit:
    """The fit with a flag and a caveat for the couplings that its bootstrap often loses."""
    unstable = fit.network.strongest().take(~is_stable(table))
    marked = fit.model.orders > 1
    marked[marked] = unstable.find(fit.network.members) >= 0
    fit = flagged(fit, marked, UNSTABLE)
    return replace(fit, caveats=list(dict.fromkeys(fit.caveats)))  # it may be analysed twice


def on_stability(table: pd.DataFrame, repeats: int, noun: str) -> str:
    """Sentences on how many couplings were stable, and how far that count is down to chance."""
    n_stable = int(is_stable(table).sum())
    bar = f"at least {STABLE_SHARE:.0%} of {counted(repeats, 'resample')}"
    if len(table) == 1:
        sentences = f"The {noun} {'came' if n_stable else 'did not come'} back in {bar}."
    elif n_stable == len(table):
        sentences = f"Each of the {len(table):,} {noun}s came back in {bar}."
    else:
        sentences = f"Of the {len(table):,} {noun}s, {n_stable:,} came back in {bar}."
    noise = np.sqrt(STABLE_SHARE * (1 - STABLE_SHARE) / repeats)
    n_near = int((np.abs(table.stability - STABLE_SHARE) < Z_95 * noise).sum())
    if n_near:
        sentences += (
            f" The stability of {counted(n_near, noun)} was too close to {STABLE_SHARE:.0%} for so "
            "few resamples to settle."
        )
    return sentences
