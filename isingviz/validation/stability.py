"""Keeping a fit's flags in agreement with its bootstrap."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from isingviz.core.fit import Fit
from isingviz.inference.reliability import flagged

STABLE_SHARE = 0.8  # of endless resamples, in which a reliable coupling comes back; a convention
FALSE_FLAG_RATE = 0.01  # for a coupling that is just that stable; small, since a fit has dozens


def fewest_returns(repeats: int) -> int:
    """In how many of these resamples a coupling must come back, or else be flagged.

    A few resamples fall short of `STABLE_SHARE` by chance, so the shortfall must be significant, by
    a binomial test. However few they are, most must give the coupling.
    """
    chance_of_no_more = special.bdtr(np.arange(repeats + 1), repeats, STABLE_SHARE)
    return max(int(np.argmax(chance_of_no_more > FALSE_FLAG_RATE)), repeats // 2 + 1)


def is_unstable(table: pd.DataFrame, repeats: int) -> np.ndarray:
    """For each row of the table of a bootstrap with so many resamples."""
    return np.rint(table.stability.to_numpy() * repeats) < fewest_returns(repeats)


def without_unstable_trust(table: pd.DataFrame, repeats: int) -> pd.DataFrame:
    """A bootstrap's table, in which no unstable coupling is `reliable`."""
    if "reliable" not in table:
        return table
    return table.assign(reliable=table.reliable & ~is_unstable(table, repeats))


def with_unstable_flagged(fit: Fit, table: pd.DataFrame, repeats: int) -> Fit:
    """The fit with a flag and a caveat for the couplings that its bootstrap often loses."""
    unstable = fit.network.strongest().take(is_unstable(table, repeats))
    marked = fit.model.orders > 1
    marked[marked] = unstable.find(fit.network.members) >= 0
    template = (
        f"These come back in fewer than {fewest_returns(repeats):,} of {repeats:,} resamples, so "
        "they are not to be trusted: {terms}."
    )
    fit = flagged(fit, marked, template)
    return replace(fit, caveats=list(dict.fromkeys(fit.caveats)))  # it may be analysed twice


def on_stability(table: pd.DataFrame, repeats: int, noun: str) -> str:
    """Sentences on how many couplings were stable, how many were not, and how many undecided."""
    n_stable = int((table.stability >= STABLE_SHARE).sum())
    n_unstable = int(is_unstable(table, repeats).sum())
    n_undecided = len(table) - n_stable - n_unstable
    sentences = [
        f"{n_stable:,} of the {len(table):,} {noun}s come back in at least {STABLE_SHARE:.0%} of "
        f"{repeats:,} resamples."
    ]
    if n_undecided:
        sentences.append(
            f"For another {n_undecided:,} the shortfall may be chance, which more resamples would "
            "settle."
        )
    if n_unstable:
        sentences.append(f"For the other {n_unstable:,} the shortfall is large enough for a flag.")
    return " ".join(sentences)
