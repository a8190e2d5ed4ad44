"""What the Reconstruct page says above and below its plots."""

from collections.abc import Callable

import numpy as np

from isingviz.core.fit import Fit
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
    elif result.method.needs_structure:
        items = _given_graph_tiles(result.inferred)
        kind = "simulated samples"
    else:
        items = _recovery_tiles(result.inferred, result.candidates.gap)
        kind = "simulated samples"
    size = f"{result.samples.n_spins:,} spins, {result.samples.n_samples:,} {kind}"
    items.append(markup.quiet_remark(size))
    if result.is_draft:
        items.append(markup.provisional())
    elif result.fit.caveats:
        items.append(markup.remark("<strong>See the caveats below the plots.</strong>"))
    return markup.tiles(items)


def notes_on(result: Reconstruction, worded: Callable[[str], str]) -> str:
    """`worded` calls options by their controls' labels."""
    fit = result.fit
    notes = markup.caveat_notes(map(worded, fit.caveats)) + markup.fit_notes(fit.notes)
    if fit.stderr is not None and result.model is not None:
        notes.append(("Errors.", _coverage(fit, fit.stderr, result.model)))
    if result.inferred.kept.sum() > MAX_EDGES:
        notes.append(("Drawing.", f"The networks show only their {MAX_EDGES:,} strongest edges."))
    notes.append(markup.method_note(result.method))
    notes.extend(("Samples.", note) for note in result.samples.notes)
    return markup.notes(notes)


def _given_graph_tiles(inferred: Recovery) -> list[str]:
    """A method that is told the graph finds no edge. It is judged by the strengths alone."""
    errors = np.empty(0) if inferred.true is None else inferred.estimates - inferred.true
    errors = errors[inferred.is_true]
    if not len(errors):
        return [markup.remark("Nothing is coupled.")]
    return [
        markup.tile(f"{len(errors):,}", "couplings are given to this method"),
        markup.tile(f"{np.sqrt(np.mean(errors**2)):.2g}", "is their typical error", style.FOUND),
    ]


def _recovery_tiles(inferred: Recovery, gap: tuple[float, float] | None) -> list[str]:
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
        items.append(markup.remark(_verdict(pairs, gap)))
    return items


def _verdict(pairs: Recovery, gap: tuple[float, float] | None) -> str:
    if not pairs.missed.any() and not pairs.false.any():
        return "The graph is recovered exactly."
    if gap is None:
        return "No threshold recovers this graph."
    return f"A threshold of {np.mean(gap):.2g} would recover the graph."


def _coverage(fit: Fit, stderr: Model, truth: Model) -> str:
    """By term, since the fields have intervals too. Weak couplings are not counted."""
    estimates = fit.claimed_model
    n_holding = sum(
        abs(estimate - truth[term]) <= Z_95 * stderr[term]
        for term, estimate in estimates.terms.items()
    )
    which = "" if fit.established is None else " for fields and edges"
    return (
        f"Of the fit's {len(estimates.terms):,} intervals at 95%{which}, {n_holding:,} hold the "
        "truth."
    )
