"""What was done, in words for a paper."""

from collections.abc import Iterator
from importlib.metadata import version

from isingviz.core.resampling import N_FOLDS
from isingviz.report.estimator import on_the_estimator
from isingviz.report.rows import on_the_rows
from isingviz.validation.analysis import Analysis
from isingviz.validation.misses import sizes_of_misses
from isingviz.validation.stability import STABLE_SHARE, is_stable
from isingviz.validation.verdict import counted, leading_caveats


def methods_paragraph(analysis: Analysis) -> str:
    """The rows, the estimator with its settings, and each check with its outcome."""
    sentences = [
        f"An Ising model, with variables coded as -1 and +1, was fitted to "
        f"{analysis.fit.n_samples:,} samples of {analysis.samples.n_spins:,} variables with "
        f"isingviz {version('isingviz')}.",
        *on_the_rows(analysis),
        *on_the_estimator(analysis),
        *_on_the_edges(analysis),
        *_on_the_model_check(analysis),
        *_on_the_comparison(analysis),
        *analysis.problems,
    ]
    return " ".join(sentences)


def _on_the_edges(analysis: Analysis) -> Iterator[str]:
    couplings = analysis.couplings
    yield f"This gave {counted(len(couplings.members), analysis.noun)}."
    if analysis.repeats:
        subject = "An edge's" if analysis.is_pairwise else "A coupling's"
        yield (
            f"{subject} stability is the share of {analysis.repeats:,} bootstrap fits that gave it "
            f"with the same sign (Efron, Annals of Statistics 7, 1 (1979)); "
            f"{is_stable(analysis.edges).sum():,} reached {STABLE_SHARE:.0%}, and any below that "
            "were marked as doubtful."
        )
    n_doubtful = int((~couplings.reliable).sum())
    if n_doubtful:
        yield (
            f"In all, {counted(n_doubtful, analysis.noun)} had a flag, for reasons that the fit's "
            "caveats list."
        )


def _on_the_model_check(analysis: Analysis) -> Iterator[str]:
    if leading_caveats(analysis.fit):
        yield "The method could not confirm that its model has the data's means and correlations."
    check = analysis.check
    if check is None:
        yield "No separate model check was done."
        return
    yield (
        "Simulations of the model were compared with the data's means, pair and triple "
        "correlations and number of active variables, at 5% with a Bonferroni correction, and its "
        f"negative log pseudo-likelihood per cell was measured by {N_FOLDS}-fold cross-validation."
    )
    yield str(check)
    yield from sizes_of_misses(check.table)


def _on_the_comparison(analysis: Analysis) -> Iterator[str]:
    if analysis.comparison is None:
        return
    yield (
        "The two groups were compared by a permutation test, with single pairs corrected by the "
        "largest statistic (Westfall and Young, Resampling-Based Multiple Testing, 1993)."
    )
    yield str(analysis.comparison)
