"""What the Reconstruct page says above and below its plots."""

import numpy as np

from isingviz.core.model import Model
from isingviz.core.network import Z_95
from isingviz.core.recovery import Recovery
from isingviz.plots import style
from isingviz.plots.networks import MAX_EDGES
from isingviz.views.framework import markup
from isingviz.views.pages.computing.reconstruct import Reconstruction


def score_of(result: Reconstruction) -> str:
    if result.model is None:
        items = markup.coupling_tiles(result.inferred.network)
        kind = "samples"
    else:
        items = _recovery_tiles(result.inferred)
        kind = "simulated samples"
    size = f"{result.samples.n_spins:,} spins, {result.samples.n_samples:,} {kind}"
    items.append(markup.quiet_remark(size))
    if result.fit.caveats:
        items.append(markup.remark("<strong>See the caveats below the plots.</strong>"))
    return markup.tiles(items)


def notes_on(result: Reconstruction) -> str:
    fit = result.fit
    notes = markup.caveat_notes(fit.caveats)
    if fit.stderr is not None and result.model is not None:
        notes.append(("Errors.", _coverage(fit.model, fit.stderr, result.model)))
    if result.inferred.kept.sum() > MAX_EDGES:
        notes.append(("Drawing.", f"The networks show only their {MAX_EDGES:,} strongest edges."))
    notes.append(markup.method_note(result.method))
    notes.extend(("Samples.", note) for note in result.samples.notes)
    return markup.notes(notes)


def _recovery_tiles(inferred: Recovery) -> list[str]:
    pairs = inferred.pairs()
    larger = inferred.larger()
    items = [
        markup.tile(
            f"{pairs.found.sum():,}", f"of {pairs.is_true.sum():,} edges found", style.FOUND
        ),
        markup.tile(f"{pairs.missed.sum():,}", "missed", style.MISSED),
        markup.tile(f"{pairs.false.sum():,}", "false", style.FALSE),
    ]
    if larger.is_true.any() or larger.kept.any():
        meaning = f"of {larger.is_true.sum():,} larger terms found, {larger.false.sum():,} false"
        items.append(markup.tile(f"{larger.found.sum():,}", meaning))
    else:
        items.append(markup.remark(_verdict(pairs)))
    return items


def _verdict(pairs: Recovery) -> str:
    if not pairs.missed.any() and not pairs.false.any():
        return "The graph is recovered exactly."
    if pairs.gap is None:
        return "No threshold recovers this graph."
    return f"A threshold of {np.mean(pairs.gap):.2g} would recover the graph."


def _coverage(estimates: Model, stderr: Model, truth: Model) -> str:
    """By term, since the fields have intervals too."""
    n_holding = sum(
        abs(estimate - truth[term]) <= Z_95 * stderr[term]
        for term, estimate in estimates.terms.items()
    )
    return f"Of the fit's {len(estimates.terms):,} intervals at 95%, {n_holding:,} hold the truth."
