"""The estimator that gave a fit, in words for a paper.

`auto` runs one of two, so they are described here. The report imports no engine, and a test ties
the numbers in these sentences to the engines' own.
"""

from collections.abc import Iterator
from math import comb

from isingviz.base.wording import listing
from isingviz.core.network import Z_95
from isingviz.inference.method import DEFAULT_METHOD, method_named
from isingviz.inference.selection import FALSE_EDGE_RATE, ebic_penalty
from isingviz.validation.analysis import Analysis
from isingviz.validation.refitting import fitted_samples, given_structure


def on_the_estimator(analysis: Analysis) -> Iterator[str]:
    """The method with every setting, what it did, and how its intervals are to be read."""
    fit = analysis.fit
    method = method_named(fit.method)
    options = [f"{name} = {value}" for name, value in fit.options.items() if value is not None]
    settings = f" ({listing(options, most=len(options))})" if options else ""
    if fit.method == DEFAULT_METHOD:
        yield f"The method was {method.key}{settings}."
        yield from _on_auto(analysis, method.citation)
    else:
        summary = _as_clause(method.summary)
        yield f"The method was {method.key}{settings}: {summary} ({method.citation})."
    if fit.established is not None:
        yield from _on_every_pair(analysis)
    if fit.options.get("threshold"):
        yield f"Couplings of size {fit.options['threshold']:g} or less were then set to zero."
    if not _were_selected(analysis):
        yield "The terms to fit were given in advance, and not selected from the data."
    elif given_structure(fit) is not None:
        yield "The terms were selected from among candidates that were given in advance."
    if fit.stderr is not None:
        yield _on_the_intervals(analysis)
    else:
        yield "The method gives no standard errors."


def _on_auto(analysis: Analysis, citation: str) -> Iterator[str]:
    fit = analysis.fit
    if given_structure(fit) is not None:
        yield f"It maximised the joint pseudo-likelihood, with no search ({citation})."
    elif fit.established is None:
        yield (
            "Couplings were added and dropped stepwise to maximise the joint pseudo-likelihood "
            f"under the penalty of the extended BIC ({citation}). Each had to gain a χ² of "
            f"{_penalty(analysis):.1f}, the larger of that penalty and the Bonferroni level for "
            f"{FALSE_EDGE_RATE:.0%}, and all others were set to zero."
        )
    elif fit.options.get("background") != "always":
        yield (
            "A stepwise search by joint pseudo-likelihood, under the penalty of the extended BIC "
            f"({citation}), showed that a sparse graph was not enough."
        )


def _penalty(analysis: Analysis) -> float:
    samples = fitted_samples(analysis.fit, analysis.samples)
    sizes = range(2, analysis.fit.options.get("order", 2) + 1)
    return ebic_penalty(sum(comb(samples.n_spins, size) for size in sizes), samples.n_effective)


def _on_every_pair(analysis: Analysis) -> Iterator[str]:
    yield (
        "Every pair was fitted by joint pseudo-likelihood under a three-part prior (exactly zero, "
        "a normal background about a shared mean, or strong and normal about zero), which was "
        "learned from the data by empirical Bayes. The posterior was approximated by expectation "
        "propagation (Minka, Uncertainty in Artificial Intelligence 17, 362 (2001))."
    )
    if analysis.fit.options.get("match_moments", True):
        yield (
            "The estimates were finished by maximising the likelihood under the same approximate "
            "prior, to match the data's means and pair correlations."
        )
    yield (
        "A pair was reported as an edge if its posterior probability of being nonzero with the "
        f"reported sign exceeded 95%, and its estimate without its own prior lay over {Z_95} "
        "standard errors from zero on that side; the other pairs stay in the model."
    )


def _on_the_intervals(analysis: Analysis) -> str:
    if analysis.fit.established is not None:
        return (
            f"The 95% intervals are {Z_95} posterior standard deviations each way. To allow for "
            "selection, an edge's variance was doubled, but not beyond that of the data alone."
        )
    kind = "sandwich standard" if analysis.fit.method == DEFAULT_METHOD else "standard"
    intervals = f"The 95% intervals are {Z_95} {kind} errors each way"
    if not _were_selected(analysis):
        return f"{intervals}."
    return f"{intervals}, given the selected {'graph' if analysis.is_pairwise else 'terms'}."


def _were_selected(analysis: Analysis) -> bool:
    """Whether the data chose the terms. A search, threshold or penalty may thin a structure too."""
    fit = analysis.fit
    structure = given_structure(fit)
    if structure is None or method_named(fit.method).finds_structure:
        return True
    is_dropped = analysis.couplings.find(structure.network().members) < 0
    return bool(fit.options.get("threshold") or is_dropped.any())


def _as_clause(sentence: str) -> str:
    return sentence[:1].lower() + sentence[1:].removesuffix(".")
