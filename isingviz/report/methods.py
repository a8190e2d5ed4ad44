"""What was done, in words for a paper."""

from collections.abc import Iterator
from importlib.metadata import version

import numpy as np

from isingviz.base.wording import listing
from isingviz.core.network import Z_95
from isingviz.core.resampling import N_FOLDS
from isingviz.inference.method import method_named
from isingviz.validation.analysis import Analysis
from isingviz.validation.refitting import fitted_samples, given_structure


def methods_paragraph(analysis: Analysis) -> str:
    """The estimator, the treatment of the rows and each check that was done, with references."""
    sentences = [
        *_on_the_estimator(analysis),
        *_on_the_rows(analysis),
        *_on_the_errors(analysis),
        *_on_the_checks(analysis),
    ]
    return " ".join(sentences)


def _on_the_estimator(analysis: Analysis) -> Iterator[str]:
    fit = analysis.fit
    yield (
        f"An Ising model, with variables coded as -1 and +1, was fitted to {fit.n_samples:,} "
        f"samples of {analysis.samples.n_spins:,} variables with isingviz {version('isingviz')}."
    )
    method = method_named(fit.method)
    options = [f"{name} = {value}" for name, value in fit.options.items() if np.any(value)]
    settings = f" ({listing(options, most=len(options))})" if options else ""
    summary = _as_clause(method.summary)
    yield f"The method was {method.key}{settings}: {summary} ({method.citation})."
    if not _were_selected(analysis):
        yield "The terms to fit were given in advance, and not selected from the data."
    elif given_structure(fit) is not None:
        yield "The terms were selected from among candidates that were given in advance."


def _on_the_rows(analysis: Analysis) -> Iterator[str]:
    samples = analysis.samples
    used = fitted_samples(analysis.fit, samples)
    if used.n_missing:
        yield (
            f"The {used.n_missing:,} missing cells were taken as missing at random and imputed "
            "under the model by stochastic EM (Nielsen, Bernoulli 6, 457 (2000)), and standard "
            "errors include that uncertainty."
        )
    elif samples.n_missing:
        n_left_out = samples.n_samples - used.n_samples
        yield f"The {n_left_out:,} samples with a missing cell were left out."
    if used.dependence.is_series:
        yield (
            f"The rows were treated as a time series worth {used.n_effective:,.0f} independent "
            f"samples, and resampled in blocks of {used.dependence.block:,} (Carlstein, Annals of "
            "Statistics 14, 1171 (1986))."
        )


def _on_the_errors(analysis: Analysis) -> Iterator[str]:
    if analysis.couplings.stderr is not None:
        intervals = f"Intervals are {Z_95} standard errors each way"
        selected = "graph" if analysis.is_pairwise else "terms"
        if _were_selected(analysis):
            yield f"{intervals}, given the selected {selected}."
        else:
            yield f"{intervals}."
    if analysis.repeats:
        subject = "An edge's" if analysis.is_pairwise else "A coupling's"
        yield (
            f"{subject} stability is the share of {analysis.repeats:,} bootstrap fits that gave it "
            "with the same sign (Efron, Annals of Statistics 7, 1 (1979))."
        )


def _on_the_checks(analysis: Analysis) -> Iterator[str]:
    if analysis.check is not None:
        yield (
            "The fit was checked against the data's means, pair and triple correlations and number "
            "of active variables, with a Bonferroni correction, and by its pseudo-likelihood in "
            f"{N_FOLDS}-fold cross-validation."
        )
    if analysis.comparison is not None:
        yield (
            f"The two groups were compared over {analysis.comparison.permutations:,} permutations, "
            "with single pairs corrected by the largest statistic (Westfall and Young, "
            "Resampling-Based Multiple Testing, 1993)."
        )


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
