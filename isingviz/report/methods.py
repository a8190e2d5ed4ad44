"""What was done, in words for a paper."""

from collections.abc import Iterator
from importlib.metadata import version

from isingviz.base.wording import TermCaveat, counted, with_options
from isingviz.core.resampling import N_FOLDS
from isingviz.inference.method import DEFAULT_METHOD
from isingviz.report.estimator import on_the_estimator
from isingviz.report.rows import on_the_rows, without_advice
from isingviz.validation.analysis import Analysis
from isingviz.validation.misses import sizes_of_misses
from isingviz.validation.refitting import given_structure
from isingviz.validation.stability import STABLE_SHARE, on_stability
from isingviz.validation.verdict import leading_caveats, unmeasured_caveats


def methods_paragraph(analysis: Analysis) -> str:
    """The rows, the estimator with its settings, and each check with its outcome."""
    sentences = [
        f"An Ising model was fitted to {analysis.fit.n_samples:,} samples of "
        f"{analysis.samples.n_spins:,} variables with isingviz {version('isingviz')}.",
        _on_the_model(analysis),
        *on_the_rows(analysis),
        *on_the_estimator(analysis),
        *_on_the_edges(analysis),
        *map(without_advice, unmeasured_caveats(analysis.fit)),
        *_on_the_model_check(analysis),
        *_on_the_comparison(analysis),
        *(problem.partition(". ")[0].removesuffix(".") + "." for problem in analysis.problems),
    ]
    return with_options(" ".join(sentences), str)


def _on_the_model(analysis: Analysis) -> str:
    """The size and sign of a coupling mean nothing without this."""
    larger = "" if analysis.fit.model.order <= 2 else " + larger products"
    return (
        f"With variables s coded as -1 and +1, the model is P(s) ∝ exp(Σ h_i s_i + Σ J_ij s_i s_j"
        f"{larger}), with fields h and a coupling J for each pair i < j."
    )


def _on_the_edges(analysis: Analysis) -> Iterator[str]:
    couplings = analysis.couplings
    yield f"This gave {counted(len(couplings.members), analysis.noun)}."
    if analysis.repeats:
        subject = "An edge's" if analysis.is_pairwise else "A coupling's"
        yield (
            f"{subject} stability is the share of {analysis.repeats:,} bootstrap fits that gave it "
            "with the same sign (Efron, Annals of Statistics 7, 1 (1979)). It was marked as "
            f"doubtful if that share was under {STABLE_SHARE:.0%}."
        )
        yield on_stability(analysis.edges, analysis.repeats, analysis.noun)
        if analysis.fit.method == DEFAULT_METHOD and given_structure(analysis.fit) is None:
            yield "Resamples kept the choice between a sparse graph and a fit of every pair."
    n_doubtful = int((~couplings.reliable).sum())
    if n_doubtful:
        yield f"On all grounds together, {counted(n_doubtful, analysis.noun)} had a flag of doubt."
        caveats = (caveat for caveat in analysis.fit.caveats if isinstance(caveat, TermCaveat))
        yield from map(_up_to_its_terms, caveats)


def _up_to_its_terms(caveat: TermCaveat) -> str:
    """The ground for a flag and the terms that have it, without any advice after them."""
    ground, terms, _ = caveat.template.partition("{terms}.")
    return TermCaveat(ground + terms, caveat.terms)


def _on_the_model_check(analysis: Analysis) -> Iterator[str]:
    if leading_caveats(analysis.fit):
        yield "The method could not confirm that its model has the data's means and correlations."
    check = analysis.check
    if check is None:
        yield "No separate model check was done."
        return
    yield (
        "Simulations of the model were compared with the data's means, pair and triple "
        "correlations and number of active (+1) variables, at 5% with a Bonferroni correction. The "
        "same rows were fitted, so agreement in means and pairs shows only that the fit is "
        "adequate to them."
    )
    baseline = " The baseline has no groups or covariates." if analysis.fit.shifts else ""
    yield (
        "The held-out loss is the negative log pseudo-likelihood per cell, in nats, by "
        f"{N_FOLDS}-fold cross-validation of the method.{baseline}"
    )
    yield str(check)
    yield from sizes_of_misses(check.table)


def _on_the_comparison(analysis: Analysis) -> Iterator[str]:
    if analysis.comparison is None:
        return
    yield (
        "The couplings of the two groups, each with its own fields, were compared by a permutation "
        "test, with single pairs corrected by the largest statistic (Westfall and Young, "
        "Resampling-Based Multiple Testing, 1993)."
    )
    yield str(analysis.comparison)
