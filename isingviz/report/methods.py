"""What was done, in words for a paper."""

from collections.abc import Iterator
from importlib.metadata import version

from isingviz.base.wording import counted, finding_and_advice, with_options
from isingviz.core.fit import CUT_BY_THRESHOLD
from isingviz.core.resampling import N_FOLDS
from isingviz.inference.method import DEFAULT_METHOD
from isingviz.report.centralities import on_the_centralities
from isingviz.report.doubts import on_the_doubtful
from isingviz.report.estimator import on_the_estimator
from isingviz.report.readings import ON_GROUP_COUPLINGS
from isingviz.report.rows import on_the_rows
from isingviz.validation.analysis import Analysis
from isingviz.validation.edge_standing import unmeasured_caveats
from isingviz.validation.misses import sizes_of_misses
from isingviz.validation.refitting import given_structure
from isingviz.validation.stability import STABLE_SHARE, on_stability
from isingviz.validation.verdict import own_doubts

_ON_SIGN_FLIPS = (
    "The signs were those of the rows' scores under the pooled model, with any weights and "
    "covariates (Hemerik, Goeman and Finos, J. R. Statist. Soc. B 82, 841 (2020))."
)


def methods_paragraph(analysis: Analysis) -> str:
    """The rows, the estimator with its settings, and each check with its outcome."""
    sentences = [
        f"An Ising model was fitted to {analysis.fit.n_samples:,} samples of "
        f"{analysis.samples.n_spins:,} variables with isingviz {version('isingviz')}.",
        _on_the_model(analysis),
        *on_the_rows(analysis),
        *on_the_estimator(analysis),
        *_on_the_edges(analysis),
        *_on_what_cannot_be_measured(analysis),
        *_on_the_model_check(analysis),
        *on_the_centralities(analysis),
        *_on_the_comparison(analysis),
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
    yield from on_the_doubtful(analysis)


def _on_what_cannot_be_measured(analysis: Analysis) -> Iterator[str]:
    caveats = unmeasured_caveats(analysis.fit)
    if caveats:
        yield "Some terms could not be measured."
    yield from (finding_and_advice(caveat)[0] for caveat in caveats)


def _on_the_model_check(analysis: Analysis) -> Iterator[str]:
    if CUT_BY_THRESHOLD in analysis.fit.caveats:
        yield "The model was not fitted again after the threshold."
    if own_doubts(analysis.fit):
        yield "The method could not confirm that its model has the data's means and correlations."
    check = analysis.check
    if check is None:
        yield "No separate model check was done."
        return
    yield (
        "Simulations of the model were compared with the data's means, pair and triple "
        "correlations and number of active (+1) variables, at 5% shared equally among these kinds, "
        "with a Bonferroni correction within each. The "
        "same rows were fitted, so agreement in means and pairs shows only that the fit is "
        "adequate to them."
    )
    baseline = " without groups or covariates" if analysis.fit.shifts else ""
    yield from sizes_of_misses(check.table, subject="The model")
    if check.passed:
        yield "The model gave back all of them within sampling error."
    yield (
        "The held-out loss (the negative log pseudo-likelihood per cell, in nats, by "
        f"{N_FOLDS}-fold cross-validation of the method) was {check.loss:.4f}, against "
        f"{check.independent_loss:.4f} for independent variables{baseline}."
    )


def _on_the_comparison(analysis: Analysis) -> Iterator[str]:
    n_groups = len(analysis.samples.rows.group_sizes())
    if analysis.comparison is None:
        if n_groups > 1:
            yield "That the groups share their couplings was assumed, and not tested."
        return
    statistic = "" if n_groups == 2 else " of Cochran's Q"
    comparison = analysis.comparison
    yield (
        f"The couplings of the {n_groups} groups, each with its own fields, were compared by a "
        f"{comparison.noun} test{statistic}, with single pairs corrected by the largest statistic "
        "(Westfall and Young, Resampling-Based Multiple Testing, 1993)."
    )
    yield ON_GROUP_COUPLINGS
    yield from comparison.caveats
    if comparison.flips_signs:
        yield _ON_SIGN_FLIPS
    if comparison.is_paired:
        yield "The test was paired: each cluster had one sign in all the groups."
    outcome = "differed" if comparison.differ else "did not differ significantly"
    yield (
        f"Overall they {outcome} (p = {comparison.p_value:.2g}, "
        f"{comparison.permutations:,} {comparison.noun}s)."
    )
    pairs = comparison.listed_pairs()
    yield f"After correction, {pairs or 'no single pair'} differed."
    if comparison.global_strength.any() and comparison.strength_p_value is not None:
        yield (
            "Global strength (van Borkulo et al., Psychological Methods 28, 1273 (2023)), taken as "
            "the sum of a group's absolute couplings over the edges of the pooled fit, was "
            f"{comparison.listed_strengths()} (p = {comparison.strength_p_value:.2g})."
        )
