"""The numbers that settle each lesson's question, and the sentence that follows from them.

Each function takes a result of the lesson's page, with the settings that only choose what to show.
"""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any, NamedTuple

import numpy as np

from isingviz.base.wording import counted, listing, term_label
from isingviz.core.recovery import Recovery
from isingviz.plots import style
from isingviz.views.framework import markup
from isingviz.views.pages import precision_text, screening
from isingviz.views.pages.computing.annealer import RoundsSoFar
from isingviz.views.pages.computing.precision import FROZEN, Variances
from isingviz.views.pages.computing.reconstruct import Reconstruction
from isingviz.views.pages.computing.screening import Screened

Shown = Mapping[str, Any]

_NEAR_THE_BEST = 1.05  # times the least error, which is printed to two digits
_MOST_NAMED = 2  # pairs in a sentence


class Finding(NamedTuple):
    """The `items` go above the plots, as for `markup.tiles`, and the plain `caveats` below."""

    items: list[str]
    caveats: Sequence[str] = ()


def of_correlation(result: Reconstruction, _shown: Shown) -> Finding:
    correlated = result.correlated.pairs()
    inferred = result.inferred.pairs()
    n_links = int(inferred.is_true.sum())
    if not n_links:
        return _of_fit(result, [markup.remark("Nothing is coupled, so there is no link to find.")])
    sentences = [_on_correlation(correlated), _on_the_fit(inferred, result.samples.n_samples)]
    items = [
        markup.tile(f"{correlated.found.sum()}", f"of {n_links} links by correlation"),
        markup.tile(f"{inferred.found.sum()}", f"of {n_links} by the fit", style.FOUND),
        markup.remark(" ".join(sentences)),
    ]
    return _of_fit(result, items)


def of_tree(result: Reconstruction, _shown: Shown) -> Finding:
    errors = _errors_of_edges(result)
    if not len(errors):
        return _of_fit(result, [markup.remark("Nothing is coupled, so there is no tree to fit.")])
    error = np.sqrt(np.mean(errors**2))
    n_samples = result.samples.n_samples
    items = [
        markup.tile(
            f"{error:#.3g}", f"is the typical error from {n_samples:,} samples", style.FOUND
        ),
        markup.tile(f"{error * np.sqrt(n_samples):.2f}", "is that times √samples"),
    ]
    if result.fit.unreliable:
        items.append(markup.remark("A count is too small here: see the caveat below the plots."))
    return _of_fit(result, items)


def of_temperature(result: Variances, _shown: Shown) -> Finding:
    best_beta, least_variance = result.best_beta()
    ratio = result.least_error() / np.sqrt(least_variance)
    if ratio < _NEAR_THE_BEST:
        sentence = "That is about as small as it gets."
    elif np.isinf(ratio):
        sentence = "Too cold: the model is all but frozen."
    else:
        side = "hot" if result.trial.beta < best_beta else "cold"
        decimals = 1 if ratio < 10 else 0
        sentence = f"Too {side}: that is {ratio:,.{decimals}f} times the bound at the best β."
    caveats = []
    if (result.here.unobserved > FROZEN).any():
        caveats.append(
            "Here most data sets miss some state of a coupled pair, and the formula for its "
            "coupling fails. The bound describes real fits only with more samples."
        )
    return Finding([*precision_text.bound_tiles(result, "J"), markup.remark(sentence)], caveats)


def of_screening(result: Screened, _shown: Shown) -> Finding:
    return Finding(screening.score_tiles(result))


def of_mean_field(result: Reconstruction, _shown: Shown) -> Finding:
    """The lattice's edges are all alike, so what their errors do not share is noise."""
    errors = _errors_of_edges(result)
    if not len(errors):
        return _of_fit(result, [markup.remark("Nothing is coupled, so there is no edge to find.")])
    items = [
        markup.tile(f"{errors.mean():+z.3f}", "is the edges' mean error", style.FALSE),
        markup.tile(f"±{errors.std():.3f}", "is their scatter about it", style.FOUND),
    ]
    if not result.method.needs_structure:
        pairs = result.inferred.pairs()
        graph = f"{pairs.found.sum()} of {len(errors)} edges found, and {pairs.false.sum()} false."
        items.append(markup.remark(graph))
    return _of_fit(result, items)


def of_annealer(result: RoundsSoFar, shown: Shown) -> Finding:
    calibration = result.calibration
    if calibration is None:
        return Finding([])
    history = calibration.history()[: shown["round"]]
    residuals = history.residual.to_numpy()
    kind = "residual seen"
    if shown["reveal"] and result.true_residuals is not None:
        residuals = np.sqrt(np.mean(result.true_residuals[: len(history)] ** 2, axis=1))
        kind = "true residual"
    items = [markup.tile(f"{residuals[0]:#.3g}", f"is the {kind} in round 1")]
    n_corrections = len(residuals) - 1
    if n_corrections:
        share = residuals[-1] / residuals[0]
        sentence = f"After {counted(n_corrections, 'correction')}, {share:.0%} of it is left."
        items.append(markup.tile(f"{residuals[-1]:#.3g}", f"in round {len(history)}", style.FOUND))
    else:
        sentence = "Nothing is corrected yet."
    return Finding([*items, markup.remark(sentence)], calibration.caveats)


def _of_fit(result: Reconstruction, items: list[str]) -> Finding:
    if result.is_draft:
        return Finding([*items, markup.provisional()])
    return Finding(items, result.fit.caveats)


def _errors_of_edges(result: Reconstruction) -> np.ndarray:
    pairs = result.inferred.pairs()
    if pairs.true is None:
        return np.empty(0)
    return (pairs.estimates - pairs.true)[pairs.is_true]


def _on_correlation(correlated: Recovery) -> str:
    if not correlated.missed.any():
        return "Here correlation happens to be right."
    if not correlated.false.any():
        return "Some spins never vary, so they have no correlation."
    network = correlated.network
    pairs = [term_label(pair, network.names) for pair in network.members[correlated.false, :2]]
    return f"Correlation picks {escape(listing(pairs, _MOST_NAMED))}, with no direct link."


def _on_the_fit(inferred: Recovery, n_samples: int) -> str:
    n_false = int(inferred.false.sum())
    if n_false:
        return f"From {n_samples:,} samples, the fit claims {counted(n_false, 'false link')}."
    if inferred.missed.any():
        return f"{n_samples:,} samples are too few for the fit to establish every link."
    return "The fit is right."
